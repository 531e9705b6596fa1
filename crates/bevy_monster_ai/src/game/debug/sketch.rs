//! The layers of one unit.

use bevy_color::{Alpha, Color};
use bevy_ecs::prelude::*;
use bevy_gizmos::gizmos::Gizmos;
use bevy_math::Isometry3d;
use glam::{Vec2, Vec3};

use super::{DrawnItem, Echoes, MonsterDebug, lens::Lens};
use crate::{
    base::{MonsterAiSettings, Reason},
    tables::{AreaShape, Footprint},
    unit::{CombatState, LifeState, Motion},
    world::Map,
};

const VIEW: Color = Color::srgb(0.4, 0.8, 1.0);
const LEASH: Color = Color::srgb(1.0, 0.55, 0.15);
const ROUTE: Color = Color::srgb(0.35, 0.9, 0.5);
const TARGET: Color = Color::srgba(1.0, 0.25, 0.25, 0.8);
const CALL: Color = Color::srgb(1.0, 0.85, 0.25);

/// Draws the layers of one unit.
pub(super) struct Sketch<'a, 'w, 's> {
    pub debug: &'a MonsterDebug,
    pub lens: &'a Lens<'a>,
    pub map: Option<&'a Map>,
    pub drawn: &'a DrawnItem<'w, 's>,
    pub at: Vec3,
    /// The height of a letter there, in world units.
    pub letter: f32,
}

impl Sketch<'_, '_, '_> {
    /// Onto the ground or, where the map has no heights, level with the unit.
    pub(super) fn lift(&self, point: Vec2) -> Vec3 {
        let ground = self.map.and_then(|map| map.height_at(point));
        self.lens.plane.lift(point, ground.unwrap_or(self.lens.plane.height(self.at)))
    }

    /// The ranges of a whole zone at peace would hide those that matter, so they are faint.
    fn range(&self, gizmos: &mut Gizmos, centre: Vec3, radius: f32, color: Color) {
        let matters = self.drawn.combat.is_in_combat() || self.debug.only.is_some();
        self.lens.circle(gizmos, centre, radius, color.with_alpha(if matters { 0.5 } else { 0.08 }));
    }

    pub(super) fn view(&self, gizmos: &mut Gizmos) {
        let DrawnItem { unit, combat, movement, .. } = self.drawn;
        if !self.debug.view {
            return;
        }
        if unit.view_angle() < 360.0 && !combat.is_in_combat() {
            let cone = AreaShape::Cone { radius: unit.view_range(), angle: unit.view_angle() };
            let cone = Footprint::new(cone, self.lens.plane.project(self.at), movement.heading());
            trace(gizmos, cone, |point| self.lift(point), VIEW.with_alpha(0.5));
        } else {
            self.range(gizmos, self.at, unit.view_range(), VIEW);
        }
        if let Some(sighting) = combat.last_sighting().map(|point| self.lift(point)) {
            gizmos.line(self.at, sighting, VIEW);
            for size in [0.5, 1.5] {
                self.lens.circle(gizmos, sighting, size * self.letter, VIEW);
            }
        }
    }

    pub(super) fn leash(&self, gizmos: &mut Gizmos, settings: &MonsterAiSettings) {
        if self.debug.leash && settings.leash && self.drawn.movement.lane().is_none() {
            let home = self.lift(self.drawn.movement.home());
            self.range(gizmos, home, self.drawn.unit.track_range(), LEASH);
            self.lens.circle(gizmos, home, self.letter / 2.0, LEASH);
            gizmos.line(self.at, home, LEASH);
        }
    }

    pub(super) fn route(&self, gizmos: &mut Gizmos) {
        let movement = self.drawn.movement;
        if self.debug.routes && !movement.leg().is_empty() {
            let points = [movement.position()].into_iter().chain(movement.leg().iter().copied());
            gizmos.linestrip(points.chain(movement.route()).map(|point| self.lift(point)), ROUTE);
        }
    }

    pub(super) fn target_and_call(
        &self,
        gizmos: &mut Gizmos,
        echoes: &Echoes,
        place_of: impl Fn(Entity) -> Option<Vec3>,
    ) {
        if self.debug.targets
            && let Some(target) = self.drawn.combat.target().and_then(&place_of)
        {
            arrow(gizmos, self.at, target, self.letter, TARGET);
        }
        let Some(&(answers, _)) = echoes.0.get(&self.drawn.entity).filter(|_| self.debug.calls) else { return };
        if answers.is_none() {
            for ring in [1.0, 2.0] {
                self.lens.circle(gizmos, self.at, self.drawn.unit.radius() + ring * self.letter, CALL);
            }
        } else if let Some(caller) = answers.and_then(place_of) {
            arrow(gizmos, self.at, caller, self.letter, CALL);
        }
    }

    pub(super) fn label(&self, gizmos: &mut Gizmos) {
        let below = self.at + self.lens.transform.down() * (self.drawn.unit.radius() + self.letter / 2.0);
        let facing = Isometry3d::new(below, self.lens.transform.rotation());
        let text = label(self.drawn.combat, self.drawn.movement.motion());
        gizmos.text(facing, &text, self.letter, Vec2::new(0.0, 0.5), Color::WHITE);
    }
}

/// It stops short, so that the tip is not lost under whatever it points at.
fn arrow(gizmos: &mut Gizmos, from: Vec3, to: Vec3, tip: f32, color: Color) {
    if from.distance(to) > 2.0 * tip {
        gizmos.arrow(from, to.move_towards(from, 1.5 * tip), color).with_tip_length(tip);
    }
}

fn label(combat: &CombatState, motion: Motion) -> String {
    let mut text = match combat.state() {
        LifeState::Normal if combat.last_sighting().is_some() => "searching".into(),
        LifeState::Normal if combat.is_in_combat() => format!("combat: {}", combat.reason()),
        state => format!("{state}: {}", combat.reason()),
    };
    if let Reason::Answered(_, slot) = combat.reason() {
        text += &format!(", slot {slot}");
    }
    if let Motion::Stopped(stop) = motion {
        text += &format!("\n{stop}");
    }
    text
}

pub(super) fn trace(gizmos: &mut Gizmos, footprint: Footprint, lift: impl Fn(Vec2) -> Vec3, color: Color) {
    for edge in footprint.outline() {
        gizmos.linestrip(edge.into_iter().map(&lift), color);
    }
}
