//! What happened, with labels in place of entities. Serialised, an event is one line of `--trace`.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use bevy_monster_ai::{AreaShape, Footprint, Reason};
use glam::Vec2;
use serde::{Serialize, Serializer};

pub(crate) use super::told::EventData;
use crate::stage::cast::Member;

pub(crate) fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

/// Adding zero turns -0 into 0.
pub(super) fn pair(point: Vec2) -> [f32; 2] {
    (point + 0.0).into()
}

pub(super) fn displayed<S: Serializer>(value: &impl std::fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Event {
    pub t: f64,
    pub event: &'static str,
    /// Only a fault can have none.
    pub unit: Option<Member>,
    #[serde(flatten)]
    pub what: EventData,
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

impl Event {
    /// The trace is the same with and without `--explain`.
    pub(crate) fn is_in_trace(&self) -> bool {
        !matches!(self.what, EventData::SkillWithheld { .. })
    }
    pub(crate) fn is_of(&self, label: &str) -> bool {
        self.unit.as_ref().is_some_and(|unit| *unit.label == *label)
    }
}
