//! What is marked on the ground: cones of sight, auras, fields, and the areas of skills that are about to land.
//!
//! All of it is read from the plugin in each frame, so it is right after a load too.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_monster_ai::{AreaShape, Attacks, Footprint, GroundFields, MonsterAiClock, Moves, prelude::*};

use super::{
    canvas::{Canvas, Layer},
    figures::Shown,
    palette,
    sparks::SceneTime,
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (draw_cones, draw_auras, draw_fields, draw_casts).chain().in_set(Layer::Marks));
}

impl Canvas {
    /// The share `part` of a shape, from its start outwards.
    pub(super) fn fill(&mut self, area: Footprint, part: f32, color: Color) {
        let shape = match area.shape {
            AreaShape::Ring { radius, inner } => {
                let width = (radius - inner) * part;
                return self.ring(area.at, inner + width / 2.0, width, color);
            }
            AreaShape::Line { length, width } => AreaShape::Line { length: length * part, width },
            other => other.scaled(part),
        };
        Footprint::new(shape, area.at, area.direction).outline().into_iter().for_each(|edge| self.polygon(edge, color));
    }

    /// Marks where a blow is going to land, and how soon.
    pub(super) fn warn(&mut self, area: Footprint, done: f32, color: Color) {
        self.fill(area, 1.0, color.with_alpha(0.05));
        self.fill(area, done, color.with_alpha(0.1));
        self.edges(area, 1.5, color.with_alpha(0.8));
    }

    pub(super) fn edges(&mut self, area: Footprint, pixels: f32, color: Color) {
        for edge in area.outline() {
            edge.windows(2).for_each(|ends| self.line(ends[0], ends[1], pixels * self.pixel, color));
        }
    }
}

fn draw_auras(time: Res<SceneTime>, units: Query<(Shown, &BattleMove), Without<InSite>>, mut canvas: ResMut<Canvas>) {
    for (shown, movement) in units.iter().filter(|(shown, _)| shown.state.is_alive()) {
        for (_, shape) in shown.attrs.aura_shapes() {
            let area = Footprint::new(shape, shown.at(), movement.heading());
            canvas.fill(area, 1.0, shown.color().with_alpha(0.012));
            canvas.edges(area, 1.5, shown.color().with_alpha(0.3 + 0.1 * (2.0 * time.0).sin()));
        }
    }
}

/// A field glows, and embers flicker in it.
fn draw_fields(time: Res<SceneTime>, fields: Res<GroundFields>, mut canvas: ResMut<Canvas>) {
    for area in fields.iter().filter(|field| field.site().is_none()).map(|field| field.footprint()) {
        canvas.fill(area, 1.0, palette::EMBER.with_alpha(0.1));
        canvas.edges(area, 1.5, palette::EMBER.with_alpha(0.8));
        for ember in (0..40).map(|ember| ember as f32) {
            let at = area.at + Vec2::from_angle(ember * 0.382 * TAU) * area.shape.reach() * (ember / 42.0).sqrt();
            if area.contains(at) {
                canvas.disc(at, 0.06 + 0.04 * (6.0 * time.0 + 2.0 * ember).sin(), palette::EMBER.with_alpha(0.6));
            }
        }
    }
}

/// An area fills until it lands. A skill on one enemy marks that one.
fn draw_casts(
    clock: Res<MonsterAiClock>,
    units: Query<(Shown, &Attacks), Without<InSite>>,
    mut canvas: ResMut<Canvas>,
) {
    for (shown, attacks) in &units {
        let Some(cast) = attacks.cast(&clock) else { continue };
        let target = units.get(cast.target).ok().map(|(target, _)| target);
        let area = match (cast.footprint, target) {
            (Some(area), _) if !cast.follows_target => area,
            (Some(area), Some(target)) if !matches!(area.shape, AreaShape::Chain { .. }) => {
                Footprint::new(area.shape, target.at(), area.direction)
            }
            (_, Some(target)) if target.faction != shown.faction => target.halo(&canvas),
            _ => continue,
        };
        canvas.warn(area, cast.fraction, shown.warning_color());
    }
}

/// What a monster with a cone of sight sees of the ground, while it is at peace.
fn draw_cones(map: Option<Res<Map>>, units: Query<(Shown, &BattleMove), Without<InSite>>, mut canvas: ResMut<Canvas>) {
    const RAYS: u8 = 24;
    for (shown, movement) in &units {
        let (at, range, angle) = (shown.at(), shown.unit.view_range(), shown.unit.view_angle());
        if angle == 360.0 || !shown.state.is_alive() || shown.state.is_in_combat() {
            continue;
        }
        let end = |ray: u8| {
            let way = Vec2::from_angle((f32::from(ray) / f32::from(RAYS) - 0.5) * angle.to_radians());
            let end = at + way.rotate(movement.heading()) * range;
            map.as_ref().map_or(end, |map| map.body(0.0, Moves::Fly).walk_until_blocked(at, end))
        };
        let color = if shown.state.awareness() == Awareness::Searching { palette::EMBER } else { palette::GOLD };
        canvas.polygon([at].into_iter().chain((0..=RAYS).map(end)), color.with_alpha(0.06));
    }
}
