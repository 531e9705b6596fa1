//! What the page shows of a unit. Only the fields that have changed are recorded.

use std::collections::BTreeMap;

use bevy_monster_ai::LifeState;
use glam::Vec2;
use serde::Serialize;
use serde_json::{Map, Value};

use super::Records;
use crate::fight::{Fight, event::Ground, view::View};

#[derive(Serialize)]
struct Look<'a> {
    label: &'a str,
    kind: &'a str,
    /// Its level and rank.
    grade: Option<&'a (u32, smol_str::SmolStr)>,
    faction: &'a str,
    site: Option<&'a str>,
    radius: f64,
    /// Where it stands, and then the points of its leg.
    way: Vec<[f64; 2]>,
    hp: f64,
    hp_max: f64,
    state: String,
    dead: bool,
    combat: bool,
    target: Option<usize>,
    cast: Option<&'a str>,
    effects: Vec<(&'a str, u32)>,
    /// Round the origin.
    auras: Vec<Ground>,
}

fn hundredths(number: impl Into<f64>) -> f64 {
    (number.into() * 100.0).round() / 100.0
}

impl<'a> Look<'a> {
    fn of(view: &View<'a>) -> Self {
        let aura = |(_, shape)| Ground::new(shape, Vec2::ZERO, view.movement.heading());
        let way = [view.position()].into_iter().chain(view.leg());
        Self {
            label: &view.member.label,
            kind: &view.member.kind.name,
            grade: view.member.kind.grade.as_ref(),
            faction: view.member.faction.name(),
            site: view.site(),
            radius: hundredths(view.unit.radius()),
            way: way.map(|point| point.to_array().map(hundredths)).collect(),
            hp: view.attrs.hp().ceil(),
            hp_max: view.attrs.hp_max().ceil(),
            state: view.combat.state().to_string(),
            dead: view.combat.state() == LifeState::Dead,
            combat: view.combat.is_in_combat(),
            target: view.target().map(|target| target.index),
            cast: view.casting(),
            effects: view.attrs.effects_in_full().map(|it| (it.name, it.stacks)).collect(),
            auras: view.attrs.aura_shapes().map(aura).collect(),
        }
    }
}

/// The last look of each unit that is there, by its place in the cast.
#[derive(Default)]
pub(super) struct Looks(BTreeMap<usize, Value>);

impl Looks {
    pub(super) fn record(&mut self, fight: &Fight, records: &mut Records) -> Result<(), String> {
        let mut old = std::mem::take(&mut self.0);
        for view in fight.units() {
            let (index, look) = (view.member.index, serde_json::json!(Look::of(&view)));
            let last = old.remove(&index).unwrap_or_default();
            let changed = look.as_object().into_iter().flatten().filter(|&(field, now)| last.get(field) != Some(now));
            let changes: Map<_, _> = changed.map(|(field, now)| (field.clone(), now.clone())).collect();
            if !changes.is_empty() {
                records.add(("look", index, changes))?;
            }
            self.0.insert(index, look);
        }
        old.into_keys().try_for_each(|index| records.add(("gone", index)))
    }
}
