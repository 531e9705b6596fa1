//! What words have at hand. A word begins with `use super::*`, which gives it these and what its folder defines.

pub(super) use std::sync::Arc;

pub(super) use glam::Vec2;
pub(super) use monster_ron::Node;

pub(super) use super::{
    Act, Activation, Case, Condition, Custom, Healing, Others, Outlook, Target, Word, bare, only, targets,
};
pub(super) use crate::{
    base::{Millis, Reason, UnitRef},
    events::Report,
    index::{RosterEntry, Scene},
    ops::Units,
    tables::{Amount, Author, DamageKind, EffectDef, SkillDef, TableSet, read_amount, shared_name},
    unit::LifeState,
};
