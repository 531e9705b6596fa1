//! Units on the screen: their bodies, the marks under them and the bars over them.

use std::f32::consts::TAU;

use bevy::{ecs::query::QueryData, prelude::*};
use bevy_monster_ai::{AreaShape, Attacks, Footprint, Manual, MonsterAiClock, MonsterDebug, Status, prelude::*};

use super::{
    canvas::{Canvas, Layer},
    look::{Pose, color_of, draw_badge, draw_body},
    palette,
    sparks::{SceneTime, caption},
};

/// How long a flash or a lunge lasts, in seconds.
const TWITCH: f32 = 0.2;
/// With more units than this, names would only hide them.
const MOST_NAMED: usize = 60;
/// With more than this, so would full health bars.
const CROWD: usize = 200;

/// What the stage remembers of a unit. Times are [`SceneTime`]s.
#[derive(Component, Default)]
pub(crate) struct Figure {
    angle: f32,
    was_at: Option<Vec2>,
    tagged: bool,
    pub(super) hurt_at: Option<f32>,
    pub(super) struck_at: Option<f32>,
    pub(super) warning: Option<Warning>,
}

/// A plain attack that has been announced.
pub(super) struct Warning {
    pub(super) target: Entity,
    pub(super) began: f32,
    pub(super) lasts: f32,
}

impl Figure {
    pub(crate) fn facing(&self) -> Vec2 {
        Vec2::from_angle(self.angle)
    }

    pub(crate) fn face(&mut self, way: Vec2) {
        self.angle = way.to_angle();
    }
}

#[derive(QueryData)]
pub(super) struct Shown {
    pub(super) entity: Entity,
    pub(super) unit: &'static Unit,
    pub(super) faction: &'static Faction,
    pub(super) attrs: &'static MonAttrs,
    pub(super) state: &'static CombatState,
    name: Option<&'static Name>,
    transform: &'static Transform,
}

impl ShownItem<'_, '_> {
    pub(super) fn at(&self) -> Vec2 {
        self.transform.translation.truncate()
    }

    pub(super) fn color(&self) -> Color {
        color_of(self.unit, self.faction)
    }

    /// However far the camera is, a unit stays a few pixels wide.
    pub(super) fn radius(&self, canvas: &Canvas) -> f32 {
        self.unit.radius().max(3.0 * canvas.pixel)
    }

    /// The mark round the target of a blow that has no area.
    pub(super) fn halo(&self, canvas: &Canvas) -> Footprint {
        Footprint::new(AreaShape::Disc { radius: self.radius(canvas) + 12.0 * canvas.pixel }, self.at(), Vec2::X)
    }

    pub(super) fn warning_color(&self) -> Color {
        if *self.faction == Faction::HEROES { palette::HERO } else { palette::HARM }
    }

    pub(super) fn title(&self) -> String {
        self.name.map_or_else(|| format!("{}#{}", self.unit.name(), self.unit.id()), Name::to_string)
    }

    fn is_on(&self, canvas: &Canvas) -> bool {
        canvas.view.inflate(2.0 * self.unit.radius()).contains(self.at())
    }
}

/// The name under this unit.
#[derive(Component)]
struct Tag(Entity);

pub(super) fn plugin(app: &mut App) {
    app.register_required_components::<Unit, Figure>().add_systems(
        Update,
        (
            draw_warnings.in_set(Layer::Marks),
            (turn, draw_bodies, draw_bars, add_tags, move_tags).chain().in_set(Layer::Bodies),
        ),
    );
}

/// A unit faces the way that it moves. Standing, it takes the AI's heading, unless a person plays it.
fn turn(time: Res<Time>, mut units: Query<(&mut Figure, &Transform, &BattleMove, Has<Manual>, Has<Monster>)>) {
    let ease = if time.delta().is_zero() { 1.0 } else { 1.0 - (-14.0 * time.delta_secs()).exp() };
    for (mut figure, transform, movement, manual, monster) in &mut units {
        let at = transform.translation.truncate();
        let moved = figure.was_at.replace(at).and_then(|before| (at - before).try_normalize());
        if let Some(way) = moved.or((monster && !manual).then(|| movement.heading())) {
            let turned = figure.facing().rotate_towards(way, ease * figure.facing().angle_to(way).abs());
            figure.face(turned);
        }
    }
}

/// A ring closes round the victim of an attack that winds up.
fn draw_warnings(time: Res<SceneTime>, units: Query<(Shown, &Figure), Without<InSite>>, mut canvas: ResMut<Canvas>) {
    for (shown, figure) in &units {
        if let Some(Warning { target, began, lasts }) = figure.warning
            && let Ok((target, _)) = units.get(target)
        {
            let halo = target.halo(&canvas);
            canvas.warn(halo, ((time.0 - began) / lasts).clamp(0.0, 1.0), shown.warning_color());
        }
    }
}

fn draw_bodies(time: Res<SceneTime>, units: Query<(Shown, &Figure), Without<InSite>>, mut canvas: ResMut<Canvas>) {
    let mut units: Vec<_> = units.iter().filter(|(shown, _)| shown.is_on(&canvas)).collect();
    units.sort_by_key(|(shown, _)| (shown.state.is_alive(), *shown.faction == Faction::HEROES, shown.unit.id()));
    let twitch = |since: Option<f32>| since.map_or(0.0, |since| (1.0 - (time.0 - since) / TWITCH).max(0.0));
    for (shown, figure) in units {
        let (radius, facing) = (shown.radius(&canvas), figure.facing());
        let color = match shown.state.state() {
            LifeState::Normal => shown.color().mix(&Color::WHITE, 0.7 * twitch(figure.hurt_at)),
            LifeState::Dead => {
                let bone = shown.color().mix(&palette::FLOOR[0], 0.7);
                for arm in [vec2(0.7, 0.7), vec2(0.7, -0.7)].map(|arm| arm * radius) {
                    canvas.line(shown.at() - arm, shown.at() + arm, 0.4 * radius, bone);
                }
                continue;
            }
            _ => shown.color().mix(&palette::FLOOR[0], 0.55),
        };
        let at = shown.at() + facing * 0.5 * radius * twitch(figure.struck_at);
        draw_body(&mut canvas, shown.unit, Pose { at, facing, radius }, color);
        if shown.attrs.has_status(Status::Stun) {
            for star in (0..3).map(|star| Vec2::from_angle(star as f32 * TAU / 3.0 + 5.0 * time.0)) {
                canvas.disc(at + star * radius, 0.2 * radius, palette::GOLD);
            }
        }
    }
}

/// Health, with any shield laid over it, and above that a bar for a cast.
fn draw_bars(clock: Res<MonsterAiClock>, units: Query<(Shown, &Attacks), Without<InSite>>, mut canvas: ResMut<Canvas>) {
    let (pixel, is_a_crowd) = (canvas.pixel, units.count() > CROWD);
    let part = |bar: Rect, share: f32| Rect { max: bar.max.with_x(bar.min.x + bar.width() * share.min(1.0)), ..bar };
    for (shown, attacks) in units.iter().filter(|(shown, _)| shown.state.is_alive()) {
        let (radius, health) = (shown.radius(&canvas), shown.attrs.hp_fraction() as f32);
        if !shown.is_on(&canvas) || radius < 4.0 * pixel {
            continue;
        }
        let foot = shown.at() + Vec2::Y * (1.2 * radius + 6.0 * pixel);
        let bar = Rect::from_center_size(foot, vec2(2.4 * radius, 3.5 * pixel));
        if health < 1.0 || shown.state.is_in_combat() && !is_a_crowd {
            let color = if *shown.faction == Faction::HEROES { palette::HEAL } else { palette::HARM };
            canvas.rect(bar.inflate(pixel), palette::INK);
            canvas.rect(part(bar, health), color);
            let shield: f64 = shown.attrs.effects_in_full().map(|effect| effect.shield).sum();
            canvas.rect(part(bar, (shield / shown.attrs.hp_max()) as f32), palette::TEXT);
        }
        let mut top = foot + Vec2::Y * 4.0 * pixel;
        if let Some(cast) = attacks.cast(&clock) {
            let bar =
                Rect::from_center_size(top + Vec2::Y * 3.0 * pixel, vec2(bar.width().max(36.0 * pixel), 4.0 * pixel));
            canvas.rect(bar.inflate(pixel), palette::INK);
            canvas.rect(bar, palette::WALL_FACE);
            canvas.rect(part(bar, cast.fraction), palette::GOLD);
            top.y += 8.0 * pixel;
        }
        for (index, _) in shown.attrs.effects_in_full().enumerate() {
            canvas.disc(vec2(bar.max.x + (5.0 + 6.0 * index as f32) * pixel, foot.y), 2.5 * pixel, palette::MAGIC);
        }
        draw_badge(&mut canvas, shown.unit.rank(), top);
    }
}

fn add_tags(mut units: Query<(Shown, &mut Figure), Without<InSite>>, mut commands: Commands) {
    if units.count() > MOST_NAMED {
        return;
    }
    for (shown, mut figure) in &mut units {
        // A scenario numbers the units that it has not named.
        let name = shown.name.map(Name::as_str).filter(|name| !name.contains('#'));
        let name = name.or((*shown.unit.rank() != Rank::Normal).then(|| shown.unit.title()));
        if let Some(name) = name.filter(|_| !figure.tagged) {
            figure.tagged = true;
            commands.spawn((Tag(shown.entity), caption(name, shown.color(), 11.0)));
        }
    }
}

fn move_tags(
    canvas: Res<Canvas>,
    debug: Res<MonsterDebug>,
    units: Query<Shown, Without<InSite>>,
    mut tags: Query<(Entity, &Tag, &mut Transform), Without<Unit>>,
    mut commands: Commands,
) {
    for (entity, tag, mut transform) in &mut tags {
        match units.get(tag.0) {
            Ok(shown) => {
                // The debug overlay writes just under a unit too.
                let gap = if debug.labels { 42.0 } else { 13.0 };
                let at = shown.at() - Vec2::Y * (shown.radius(&canvas) + gap * canvas.pixel);
                *transform = canvas.pin(at);
            }
            Err(_) => commands.entity(entity).despawn(),
        }
    }
}
