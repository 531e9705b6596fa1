//! Why a unit did what it did.

use std::fmt;

use bevy_ecs::entity::Entity;

/// The cause of a change of state, combat or target, or of an interruption. `Display` gives a short phrase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Reason {
    /// Nothing has happened to it yet.
    #[default]
    Spawned,
    /// Its spawn point brought it back.
    Respawned,
    /// Its time as `reborn` is over.
    GraceEnded,
    /// An enemy attacked it.
    Attacked,
    /// This ally was attacked nearby.
    Alerted(Entity),
    /// It saw the enemy.
    Saw,
    /// The enemy dealt it the most damage.
    MostDamage,
    /// It was the enemy's turn.
    InTurn,
    /// The enemy is the nearest.
    Nearest,
    /// The enemy has the lowest health.
    LowestHealth,
    /// The enemy has the most threat.
    Threat,
    /// The enemy taunted it.
    Taunted,
    /// It answered this ally's call with this slot, counted from 0.
    Answered(Entity, u8),
    /// A rule of this ally called for help.
    Helped(Entity),
    /// It does as its pack does.
    Pack,
    /// It does as its summoner does.
    Master,
    /// The game said so.
    Ordered,
    /// It could not reach its last target, and can reach this one.
    Reachable,
    /// The target died, vanished or can no longer be attacked.
    TargetGone,
    /// Nothing kept it in combat.
    TimedOut,
    /// It could reach none of its enemies, and gave up.
    Leashed,
    /// It walked home.
    ArrivedHome,
    /// It could not walk home.
    NoWayHome,
    /// It died.
    Killed,
    /// The game revived it.
    Revived,
    /// The game reset the zone.
    ZoneReset,
    /// It is stunned.
    Stunned,
    /// It is silenced.
    Silenced,
    /// The target is out of range or behind a wall.
    OutOfReach,
    /// The skill is on cooldown, or another is being cast.
    NotReady,
    /// It lacks the mana.
    NoMana,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Spawned => "spawned",
            Self::Respawned => "respawned",
            Self::GraceEnded => "grace ended",
            Self::Attacked => "attacked",
            Self::Alerted(_) => "alerted",
            Self::Saw => "saw",
            Self::MostDamage => "most damage",
            Self::InTurn => "in turn",
            Self::Nearest => "nearest",
            Self::LowestHealth => "lowest health",
            Self::Threat => "threat",
            Self::Taunted => "taunted",
            Self::Answered(..) => "answered",
            Self::Helped(_) => "helped",
            Self::Pack => "pack",
            Self::Master => "master",
            Self::Ordered => "ordered",
            Self::Reachable => "reachable",
            Self::TargetGone => "target gone",
            Self::TimedOut => "timed out",
            Self::Leashed => "leashed",
            Self::ArrivedHome => "arrived home",
            Self::NoWayHome => "no way home",
            Self::Killed => "killed",
            Self::Revived => "revived",
            Self::ZoneReset => "zone reset",
            Self::Stunned => "stunned",
            Self::Silenced => "silenced",
            Self::OutOfReach => "out of reach",
            Self::NotReady => "not ready",
            Self::NoMana => "no mana",
        })
    }
}
