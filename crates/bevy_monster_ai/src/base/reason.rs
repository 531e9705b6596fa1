//! Why a unit did what it did.

use std::fmt;

use bevy_ecs::entity::Entity;

/// A value that a reason can hold.
trait Part {
    fn of(unit: Entity, slot: u8) -> Self;
}

impl Part for Entity {
    fn of(unit: Entity, _: u8) -> Self {
        unit
    }
}

impl Part for u8 {
    fn of(_: Entity, slot: u8) -> Self {
        slot
    }
}

macro_rules! reasons {
    ($($(#[$meta:meta])* $name:ident $(($($field:ty),*))? = $phrase:literal,)*) => {
        /// The cause of a change of state, combat or target, or of an interruption. `Display` gives a short phrase.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
        #[non_exhaustive]
        pub enum Reason {
            $($(#[$meta])* $name $(($($field),*))?,)*
        }

        impl Reason {
            /// Every phrase that `Display` can give, for a tool that reads them back.
            pub const PHRASES: &[&str] = &[$($phrase),*];

            /// Undoes [`Self::to_parts`]. An unknown kind gives the default.
            pub(crate) fn from_parts(kind: u8, unit: Entity, slot: u8) -> Self {
                let all = [$(Self::$name $(($(<$field as Part>::of(unit, slot)),*))?),*];
                all.get(usize::from(kind)).copied().unwrap_or_default()
            }

            /// Its place in the list of reasons, and the unit and the slot that it names.
            pub(crate) fn to_parts(self) -> (u8, Option<Entity>, u8) {
                let kind = [$(matches!(self, Self::$name { .. })),*].iter().position(|&is_it| is_it).unwrap_or(0) as u8;
                match self {
                    Self::Answered(unit, slot) => (kind, Some(unit), slot),
                    Self::Alerted(unit) | Self::Helped(unit) | Self::Pushed(unit) => (kind, Some(unit), 0),
                    _ => (kind, None, 0),
                }
            }
        }

        impl fmt::Display for Reason {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(match self {
                    $(Self::$name { .. } => $phrase,)*
                })
            }
        }
    };
}

reasons! {
    /// Nothing has happened to it yet.
    #[default]
    Spawned = "spawned",
    /// Its spawn point brought it back.
    Respawned = "respawned",
    /// Its time as `reborn` is over.
    GraceEnded = "grace ended",
    /// An enemy attacked it.
    Attacked = "attacked",
    /// This ally was attacked nearby.
    Alerted(Entity) = "alerted",
    /// It saw the enemy.
    Saw = "saw",
    /// The enemy dealt it the most damage.
    MostDamage = "most damage",
    /// It was the enemy's turn.
    InTurn = "in turn",
    /// The enemy is the nearest.
    Nearest = "nearest",
    /// The enemy has the lowest health.
    LowestHealth = "lowest health",
    /// The enemy has the most threat.
    Threat = "threat",
    /// The enemy taunted it.
    Taunted = "taunted",
    /// It answered this ally's call with this slot, counted from 0.
    Answered(Entity, u8) = "answered",
    /// A rule of this ally called for help.
    Helped(Entity) = "helped",
    /// It does as its pack does.
    Pack = "pack",
    /// It does as its summoner does.
    Master = "master",
    /// The game said so.
    Ordered = "ordered",
    /// It could not reach its last target, and can reach this one.
    Reachable = "reachable",
    /// The target died, vanished or can no longer be attacked.
    TargetGone = "target gone",
    /// Nothing kept it in combat.
    TimedOut = "timed out",
    /// It could reach none of its enemies, and gave up.
    Leashed = "leashed",
    /// It walked home.
    ArrivedHome = "arrived home",
    /// It could not walk home.
    NoWayHome = "no way home",
    /// It died.
    Killed = "killed",
    /// The game revived it.
    Revived = "revived",
    /// The game reset the zone.
    ZoneReset = "zone reset",
    /// It is stunned.
    Stunned = "stunned",
    /// It is silenced.
    Silenced = "silenced",
    /// The target is out of range or behind a wall.
    OutOfReach = "out of reach",
    /// The skill is on cooldown, or another is being cast.
    NotReady = "not ready",
    /// It lacks the mana.
    NoMana = "no mana",
    /// New tables do not have the skill.
    SkillGone = "skill gone",
    /// It has as many summons as the skill allows.
    EnoughSummons = "enough summons",
    /// It does as its summons do.
    Summon = "summon",
    /// It is running away.
    Fleeing = "fleeing",
    /// A `Retarget` chose the enemy.
    Retargeted = "retargeted",
    /// It has the status `Fear`.
    Afraid = "afraid",
    /// It has the status `Confuse`.
    Confused = "confused",
    /// It has the status `Disarm`.
    Disarmed = "disarmed",
    /// It cannot move, and the skill has a `Dash`.
    Rooted = "rooted",
    /// This unit pushed or pulled it.
    Pushed(Entity) = "pushed",
    /// It dashed.
    Dashed = "dashed",
    /// It blinked.
    Blinked = "blinked",
    /// Its master recalled it.
    Recalled = "recalled",
    /// Its `lifetime` as a summon is over.
    Expired = "expired",
    /// It can no longer see its target.
    LostSight = "lost sight",
    /// It heard a [`Noise`](crate::Noise).
    Heard = "heard",
    /// It has searched for its `search_time`.
    FoundNothing = "found nothing",
    /// The game has moved it to another site.
    ChangedSite = "changed site",
    /// The unit is one of its enemies, though it has dealt it no damage: the master of an attacker, for instance.
    Enemy = "enemy",
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reason_is_whole_in_its_parts() {
        for kind in 0..Reason::PHRASES.len() as u8 {
            let reason = Reason::from_parts(kind, Entity::from_raw_u32(7).unwrap(), 3);
            let (kind, unit, slot) = reason.to_parts();
            assert_eq!(Reason::from_parts(kind, unit.unwrap_or(Entity::PLACEHOLDER), slot), reason);
        }
    }
}
