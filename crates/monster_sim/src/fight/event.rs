//! What happened, with labels in place of entities. Serialised, an event is one line of `--trace`.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use bevy_monster_ai::{AreaShape, Awareness, Footprint, LifeState, Reason};
use glam::Vec2;
use serde::{Serialize, Serializer};

use crate::stage::cast::Member;

pub(crate) fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

/// Adding zero turns -0 into 0.
pub(super) fn pair(point: Vec2) -> [f32; 2] {
    (point + 0.0).into()
}

fn displayed<S: Serializer>(value: &impl std::fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Event {
    pub t: f64,
    pub event: &'static str,
    /// Only a fault can have none.
    pub unit: Option<Member>,
    #[serde(flatten)]
    pub what: What,
    #[serde(flatten)]
    pub why: Why,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Why {
    #[serde(serialize_with = "displayed")]
    pub reason: Cause,
    /// The ally that alerted or called it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ally: Option<Member>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<u8>,
}

#[derive(Clone, Debug)]
pub(crate) enum Cause {
    Reason(Reason),
    /// For events to which the plugin gives no [`Reason`].
    Word(&'static str),
    Text(Name),
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Reason(reason) => reason.fmt(f),
            Self::Word(word) => word.fmt(f),
            Self::Text(text) => text.0.fmt(f),
        }
    }
}

/// The name of a skill, an effect, a rule or the like.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Name(#[serde(serialize_with = "displayed")] pub Arc<str>);

/// An area on the ground. It has the fields that its shape has in the tables.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Ground {
    pub shape: &'static str,
    pub at: [f32; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<[f32; 2]>,
    #[serde(flatten)]
    sizes: BTreeMap<&'static str, f32>,
}

impl From<Footprint> for Ground {
    fn from(footprint: Footprint) -> Self {
        Self::new(footprint.shape, footprint.at, footprint.direction)
    }
}

impl Ground {
    pub(crate) fn new(form: AreaShape, at: Vec2, direction: Vec2) -> Self {
        let (shape, sizes): (_, &[_]) = match form {
            AreaShape::Ring { radius, inner } => ("ring", &[("radius", radius), ("inner", inner)]),
            AreaShape::Cone { radius, angle } => ("cone", &[("radius", radius), ("angle", angle)]),
            AreaShape::Line { length, width } => ("line", &[("length", length), ("width", width)]),
            AreaShape::Chain { radius, jumps } => ("chain", &[("radius", radius), ("chain", jumps as f32)]),
            _ => ("disc", &[("radius", form.reach())]),
        };
        let direction = form.is_directed().then(|| pair(direction));
        Self { shape, at: pair(at), direction, sizes: sizes.iter().copied().collect() }
    }
}

fn is_zero(amount: &f64) -> bool {
    *amount == 0.0
}

type Other = Option<Member>;

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum What {
    Spawned {
        monster: String,
        level: u32,
        rank: String,
        faction: String,
        pos: [f32; 2],
        summoner: Other,
        origin: Option<Name>,
        #[serde(skip_serializing_if = "Option::is_none")]
        site: Option<Name>,
    },
    Died {
        killer: Other,
        damage: Vec<(Other, f64)>,
    },
    Despawned {},
    StateChanged {
        #[serde(serialize_with = "displayed")]
        state: LifeState,
    },
    CombatChanged {
        combat: bool,
    },
    AwarenessChanged {
        #[serde(serialize_with = "displayed")]
        awareness: Awareness,
        /// Where it goes to search.
        #[serde(skip_serializing_if = "Option::is_none")]
        pos: Option<[f32; 2]>,
    },
    TargetChanged {
        target: Other,
    },
    Called {
        target: Other,
        class: u8,
    },
    Answered {
        caller: Other,
        target: Other,
    },
    WindingUp {
        target: Other,
        skill: Option<Name>,
        duration: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        area: Option<Ground>,
        /// The time of the step in which that area lands.
        #[serde(skip_serializing_if = "Option::is_none")]
        lands_at: Option<f64>,
        #[serde(skip)]
        footprint: Option<Footprint>,
    },
    Interrupted {
        skill: Option<Name>,
    },
    /// Only for `--explain` and the replay page.
    SkillWithheld {
        skill: Name,
    },
    Attacked {
        target: Other,
        kind: &'static str,
        power: f64,
    },
    SkillUsed {
        target: Other,
        skill: Name,
        #[serde(skip_serializing_if = "Option::is_none")]
        area: Option<Ground>,
        /// Those that the area caught.
        #[serde(skip_serializing_if = "Option::is_none")]
        victims: Option<Vec<Other>>,
    },
    Damaged {
        by: Other,
        amount: f64,
        outcome: &'static str,
        cause: Option<Name>,
        #[serde(skip_serializing_if = "Option::is_none")]
        element: Option<Name>,
        #[serde(skip_serializing_if = "is_zero")]
        absorbed: f64,
    },
    Healed {
        by: Other,
        amount: f64,
        cause: Option<Name>,
    },
    EffectChanged {
        by: Other,
        effect: Name,
        stacks: u32,
    },
    RuleFired {
        target: Other,
        rule: Name,
        phase: u8,
        #[serde(skip_serializing_if = "Option::is_none")]
        effect: Option<Name>,
    },
    Emitted {
        target: Other,
        name: Name,
    },
    Arrived {
        pos: [f32; 2],
    },
    Halted {},
    Displaced {
        from: [f32; 2],
        pos: [f32; 2],
        /// Who pushed it.
        #[serde(skip_serializing_if = "Option::is_none")]
        by: Other,
    },
    Refused {
        by: Other,
        effect: Option<Name>,
    },
    SiteChanged {
        site: Name,
    },
    FactionChanged {
        faction: Name,
    },
    Transformed {
        monster: Name,
        level: u32,
        rank: String,
    },
    FieldChanged {
        effect: Name,
        area: Ground,
        /// `None` once it has ended.
        until: Option<f64>,
    },
    Fault {},
}

impl What {
    /// Its name in the trace, the other unit that it concerns, and the thing that it names.
    pub(super) fn facets(&self) -> (&'static str, &Other, Option<&Name>) {
        match self {
            Self::Spawned { summoner, origin, .. } => ("spawned", summoner, origin.as_ref()),
            Self::Died { killer, .. } => ("died", killer, None),
            Self::Despawned {} => ("despawned", &None, None),
            Self::StateChanged { .. } => ("state_changed", &None, None),
            Self::CombatChanged { .. } => ("combat_changed", &None, None),
            Self::AwarenessChanged { .. } => ("awareness_changed", &None, None),
            Self::TargetChanged { target } => ("target_changed", target, None),
            Self::Called { target, .. } => ("called", target, None),
            Self::Answered { caller, .. } => ("answered", caller, None),
            Self::WindingUp { target, skill, .. } => ("winding_up", target, skill.as_ref()),
            Self::Interrupted { skill } => ("interrupted", &None, skill.as_ref()),
            Self::SkillWithheld { skill } => ("skill_withheld", &None, Some(skill)),
            Self::Attacked { target, .. } => ("attacked", target, None),
            Self::SkillUsed { target, skill, .. } => ("skill_used", target, Some(skill)),
            Self::Damaged { by, cause, .. } => ("damaged", by, cause.as_ref()),
            Self::Healed { by, cause, .. } => ("healed", by, cause.as_ref()),
            Self::EffectChanged { by, effect, .. } => ("effect_changed", by, Some(effect)),
            Self::RuleFired { target, rule, .. } => ("rule_fired", target, Some(rule)),
            Self::Emitted { target, name } => ("emitted", target, Some(name)),
            Self::Arrived { .. } => ("arrived", &None, None),
            Self::Halted {} => ("halted", &None, None),
            Self::Displaced { by, .. } => ("displaced", by, None),
            Self::Refused { by, effect } => ("refused", by, effect.as_ref()),
            Self::SiteChanged { site } => ("site_changed", &None, Some(site)),
            Self::FactionChanged { faction } => ("faction_changed", &None, Some(faction)),
            Self::Transformed { monster, .. } => ("transformed", &None, Some(monster)),
            Self::FieldChanged { effect, .. } => ("field_changed", &None, Some(effect)),
            Self::Fault {} => ("fault", &None, None),
        }
    }
}

impl Event {
    /// The trace is the same with and without `--explain`.
    pub(crate) fn is_in_trace(&self) -> bool {
        !matches!(self.what, What::SkillWithheld { .. })
    }
    pub(crate) fn is_of(&self, label: &str) -> bool {
        self.unit.as_ref().is_some_and(|unit| *unit.label == *label)
    }
}
