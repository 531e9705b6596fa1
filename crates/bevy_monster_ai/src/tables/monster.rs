//! A monster entry. Distances are in table units, times in milliseconds.

use std::{fmt, sync::Arc};

use monster_nav::Moves;
use monster_ron::{Diagnostic, LoadError};
use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

use super::{effect::EffectDef, names::Faction, rule::RuleBook, status::Immunities};
use crate::rules::{Action, Actions};

#[derive(Clone, Debug)]
pub(crate) struct MonsterDef {
    pub id: u32,
    pub name: String,
    /// The game's own value, as it is written.
    pub extra: Option<Arc<str>>,
    pub tags: Vec<Arc<str>>,
    pub immune: Immunities,
    pub faction: Faction,
    pub profession: Profession,
    /// The assist class.
    pub class: u8,
    pub aggressive: bool,
    /// Level 1, unranked; one for each attribute.
    pub attrs: Vec<f64>,
    pub body: BodyDef,
    pub senses: SensesDef,
    pub attack: AttackDef,
    pub track_range: f32,
    pub leash: OwnLeash,
    /// As a summon, how far from its master it may be before it is put beside it.
    pub catch_up: Option<f32>,
    /// As a summon, whether it stays for as long as its master is a unit, dead or alive.
    pub pet: bool,
    /// At most [`Slot::MAX`].
    pub slots: Vec<Slot>,
    pub talents: Vec<Arc<EffectDef>>,
    /// Includes a list for the entry's `skills` that no written rule uses.
    pub rules: RuleBook,
    pub looks: LooksDef,
}

#[derive(Clone, Debug)]
pub(crate) struct BodyDef {
    pub radius: f32,
    pub moves: Moves,
    /// Per second.
    pub move_speed: f32,
    pub steer_only: bool,
    /// Whether it passes an ally that has stopped in its lane.
    pub overtakes: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct SensesDef {
    pub view_range: f32,
    /// In degrees, up to 360.
    pub view_angle: f32,
    pub detect_range: f32,
    /// 0 if it always knows where its target is.
    pub search_time: u32,
    pub alert_range: f32,
}

/// Its plain attack.
#[derive(Clone, Debug)]
pub(crate) struct AttackDef {
    /// Whether it makes any.
    pub is_made: bool,
    pub range: f32,
    /// At least 10.
    pub cooldown: u32,
    pub wind_up: u32,
    /// What it does, if not the usual damage.
    pub actions: Option<Actions>,
    pub whom: TargetRule,
    pub how: PowerRule,
}

/// What only the game uses.
#[derive(Clone, Debug)]
pub(crate) struct LooksDef {
    pub title: Option<String>,
    pub prefab: Option<String>,
    pub scale: f32,
    pub collision_group: u32,
}

/// The parts of the leash that an entry does not leave to the settings, or to its way of passing the time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OwnLeash {
    /// `Some(None)` is never.
    pub give_up_after: Option<Option<u32>>,
    pub heal: Option<bool>,
    pub immune: Option<bool>,
    pub go_home: Option<bool>,
}

impl MonsterDef {
    pub(super) const MAX_RADIUS: f32 = 1000.0;
    /// The default `view_range`, which is also how far the rules of a player's effects see.
    pub(crate) const USUAL_VIEW: f32 = 8.0;

    /// How far from its target an attacker with this reach likes to stand: a little inside it. `scale` is the length
    /// of a table unit.
    pub(crate) fn stand_off(reach: f32, scale: f32) -> f32 {
        let (share, most) = (0.2 * reach, 0.6 * scale);
        reach - if share < most { share } else { most }
    }

    /// Whether its numbers are ones that a table could have given.
    pub(crate) fn is_within_limits(&self) -> bool {
        let distances = [
            self.body.move_speed,
            self.senses.view_range,
            self.senses.alert_range,
            self.attack.range,
            self.track_range,
            self.senses.detect_range,
        ];
        distances.iter().all(|distance| (0.0..=1e6).contains(distance))
            && (0.0..=Self::MAX_RADIUS).contains(&self.body.radius)
            && (0.0..=360.0).contains(&self.senses.view_angle)
            && self.attack.cooldown >= 10
    }

    pub(crate) fn extra<T: DeserializeOwned>(&self) -> Result<Option<T>, LoadError> {
        let Some(text) = self.extra.as_deref() else { return Ok(None) };
        let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        options.from_str(text).map(Some).map_err(|error| {
            let (name, why, at) = (&self.name, error.code, error.span.start);
            let line = text.lines().nth(at.line.saturating_sub(1)).unwrap_or_default();
            let near: String = line.chars().skip(at.col.saturating_sub(20)).take(40).collect();
            let message = format!("the `extra` of monster {name:?} is not what the game expects, near `{near}`: {why}");
            LoadError::new(Diagnostic::error("", message))
        })
    }

    /// The actions of its attack and its rules, with those inside them.
    pub(crate) fn actions(&self) -> impl Iterator<Item = &dyn Action> {
        self.attack.actions.iter().flat_map(Actions::all).chain(self.rules.actions())
    }
}

/// A monster's way of fighting, which presets its `attack_range` and `attack_type`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Profession {
    /// Range 1.5; strikes whoever hurt it most.
    #[default]
    Warrior,
    /// Range 7; shoots the nearest enemy.
    Remote,
    /// Range 6; strikes whoever hurt it most, at their weakest defence.
    Mage,
    /// Range 5; strikes each enemy in turn.
    Support,
    /// Range 1.5; strikes the enemy with the lowest health.
    Assassin,
}

/// How a monster chooses its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TargetRule {
    MostDamage,
    InTurn,
    Nearest,
    LowestHealth,
    Threat,
}

/// How a monster chooses between physical and magic attacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PowerRule {
    Strongest,
    WeakestDefence,
}

/// One of a monster's call-and-respond slots. The number is an assist class; 0 means any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Slot {
    /// Code `10X`: if it was damaged this cycle, call allies of this class.
    Call(u8),
    /// Code `11X`: if it was not, take the target of the nearest caller of this class.
    Answer(u8),
}

impl Slot {
    /// How many slots a monster can have.
    pub const MAX: usize = 4;
}

/// As tables write it: `call any`, `answer 2`.
impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (verb, class) = match *self {
            Self::Call(class) => ("call", class),
            Self::Answer(class) => ("answer", class),
        };
        if class == 0 { write!(f, "{verb} any") } else { write!(f, "{verb} {class}") }
    }
}
