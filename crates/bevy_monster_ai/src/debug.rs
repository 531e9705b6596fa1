//! An overlay that shows what the AI sees and intends.

use std::time::Duration;

use bevy_app::{App, Plugin, PostUpdate};
use bevy_camera::{Camera, CameraUpdateSystems};
use bevy_color::{Alpha, Color};
use bevy_ecs::{entity::EntityHashMap, prelude::*, system::SystemParam};
use bevy_gizmos::{config::GizmoConfigStore, gizmos::Gizmos};
use bevy_math::Isometry3d;
use bevy_transform::{TransformSystems, components::GlobalTransform};
use glam::{IVec2, Quat, Vec2, Vec3};
use monster_nav::{Cell, Grid};

use crate::{
    events::{Answered, Called},
    map::Map,
    reason::Reason,
    settings::{MonsterAiSettings, Plane},
    site::{InSite, SiteMap},
    tables::{AreaShape, Footprint},
    unit::{Attacks, BattleMove, CombatState, LifeState, MonAttrs, Motion, Unit},
    zone::{GroundFields, MonsterAiClock},
};

const WALL: Color = Color::srgb(0.85, 0.85, 0.9);
const WATER: Color = Color::srgb(0.25, 0.6, 1.0);
const SMOKE: Color = Color::srgb(0.6, 0.5, 0.7);
const VIEW: Color = Color::srgb(0.4, 0.8, 1.0);
const LEASH: Color = Color::srgb(1.0, 0.55, 0.15);
const ROUTE: Color = Color::srgb(0.35, 0.9, 0.5);
const TARGET: Color = Color::srgba(1.0, 0.25, 0.25, 0.8);
const AREA: Color = Color::srgb(1.0, 0.35, 0.9);
const CALL: Color = Color::srgb(1.0, 0.85, 0.25);

/// The height of a capital letter, and the length of an arrow's tip, in pixels.
const LETTER: f32 = 8.0;
/// How many cells are drawn on each side of the middle of the screen.
const CELL_REACH: i32 = 48;
/// How long a call or an answer is shown, on the plugin's clock.
const ECHO: Duration = Duration::from_millis(1500);

/// Draws the layers of [`MonsterDebug`] with Bevy's default gizmo group, on either [`Plane`] and at any scale.
///
/// It draws what is near the middle of the screen, as seen by the active camera with the lowest order. In an app with no
/// camera or no gizmos it does nothing.
#[derive(Clone, Debug, Default)]
pub struct MonsterDebugPlugin;

impl Plugin for MonsterDebugPlugin {
    fn build(&self, app: &mut App) {
        #[cfg(feature = "reflect")]
        app.init_resource::<bevy_ecs::reflect::AppTypeRegistry>().register_type::<MonsterDebug>();
        let can_draw = resource_exists::<GizmoConfigStore>.and_then(resource_exists::<MonsterAiSettings>);
        app.init_resource::<MonsterDebug>()
            .init_resource::<Echoes>()
            .add_observer(|call: On<Called>, clock: Res<MonsterAiClock>, mut echoes: ResMut<Echoes>| {
                echoes.0.insert(call.entity, (None, clock.time()));
            })
            .add_observer(|answer: On<Answered>, clock: Res<MonsterAiClock>, mut echoes: ResMut<Echoes>| {
                echoes.0.insert(answer.entity, (Some(answer.caller), clock.time()));
            })
            .add_systems(
                PostUpdate,
                (forget_echoes, draw.run_if(can_draw))
                    .chain()
                    .after(TransformSystems::Propagate)
                    .after(CameraUpdateSystems),
            );
    }
}

/// What [`MonsterDebugPlugin`] draws. Insert it before the plugin, or change it while running. By default every layer
/// is on.
///
/// ```
/// # use bevy_monster_ai::MonsterDebug;
/// let mut only_routes = MonsterDebug::all(false);
/// only_routes.routes = true;
/// ```
#[derive(Resource, Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Resource))]
#[non_exhaustive]
pub struct MonsterDebug {
    /// The outlines of walls (white), water and pits (blue) and smoke (mauve), on the ground and within 48 cells of the middle of
    /// the screen.
    pub cells: bool,
    /// Each monster's view range (light blue), faint while it is at peace; its cone of sight, if it has one; and the last
    /// sighting or the noise that it is searching at.
    pub view: bool,
    /// Each monster's home, and its leash round that (orange), faint while it is at peace.
    pub leash: bool,
    /// The leg that each monster walks, and the route beyond it (green).
    pub routes: bool,
    /// An arrow from each unit to its target (red).
    pub targets: bool,
    /// Rings round each caller, and an arrow to it from each ally that answered (yellow), for 1.5 s.
    pub calls: bool,
    /// The outline of each area that is being cast, each field and each aura (pink).
    pub areas: bool,
    /// Each monster's state and last reason, and why it stands still.
    pub labels: bool,
    /// Draws this unit alone, even off the screen. Default `None`.
    pub only: Option<Entity>,
    /// The [`Site`](crate::Site) whose cells and units are drawn. Default `None`, which is the main one.
    pub site: Option<Entity>,
    /// The most units that are drawn; the nearest to the middle of the screen come first. Default 200.
    pub max_units: usize,
    /// The most of those that get a label. A label that would cover another is left out. Default 24.
    pub max_labels: usize,
}

impl MonsterDebug {
    /// Every layer on, or every layer off.
    pub fn all(on: bool) -> Self {
        Self {
            cells: on,
            view: on,
            leash: on,
            routes: on,
            targets: on,
            calls: on,
            areas: on,
            labels: on,
            only: None,
            site: None,
            max_units: 200,
            max_labels: 24,
        }
    }

    fn draws_units(&self) -> bool {
        self.view || self.leash || self.routes || self.targets || self.calls || self.areas || self.labels
    }
}

impl Default for MonsterDebug {
    fn default() -> Self {
        Self::all(true)
    }
}

/// Who has lately called, or answered which caller, and when.
#[derive(Resource, Default)]
struct Echoes(EntityHashMap<(Option<Entity>, Duration)>);

fn forget_echoes(clock: Option<Res<MonsterAiClock>>, mut echoes: ResMut<Echoes>) {
    if let Some(clock) = clock {
        echoes.0.retain(|_, (_, time)| clock.time().saturating_sub(*time) <= ECHO);
    }
}

/// A camera, looking at the plane.
struct Eye<'a> {
    camera: &'a Camera,
    transform: &'a GlobalTransform,
    plane: Plane,
}

impl Eye<'_> {
    /// The way out of the plane.
    fn normal(&self) -> Vec3 {
        self.plane.lift(Vec2::ZERO, 1.0)
    }

    /// The point of the plane in the middle of the screen or, if the camera looks past the plane, below the camera.
    fn focus(&self) -> Vec2 {
        let (from, forward) = (self.transform.translation(), *self.transform.forward());
        let far = -from.dot(self.normal()) / forward.dot(self.normal());
        self.plane.project(if far.is_finite() && far > 0.0 { from + forward * far } else { from })
    }

    /// How far from the middle of the screen a point is, if it is on the screen or just off it.
    fn off_centre(&self, point: Vec3) -> Option<f32> {
        let ndc = self.camera.world_to_ndc(self.transform, point)?;
        (ndc.truncate().abs().max_element() <= 1.2 && (0.0..=1.0).contains(&ndc.z)).then(|| ndc.truncate().length())
    }

    /// Where a point is on the screen, and how many world units a pixel covers there.
    fn locate(&self, point: Vec3) -> Option<(Vec2, f32)> {
        let on_screen = |point| self.camera.world_to_viewport(self.transform, point).ok();
        let (pixel, beside) = (on_screen(point)?, on_screen(point + *self.transform.right())?);
        Some((pixel, pixel.distance(beside).recip())).filter(|(_, size)| size.is_finite())
    }

    fn circle(&self, gizmos: &mut Gizmos, centre: Vec3, radius: f32, color: Color) {
        let flat = Isometry3d::new(centre, Quat::from_rotation_arc(Vec3::Z, self.normal()));
        gizmos.circle(flat, radius, color).resolution(48);
    }
}

#[derive(SystemParam)]
struct Areas<'w, 's> {
    clock: Option<Res<'w, MonsterAiClock>>,
    fields: Option<Res<'w, GroundFields>>,
    units: Query<'w, 's, (&'static Attacks, &'static MonAttrs)>,
}

impl Areas<'_, '_> {
    /// The area of a unit's cast and those of its auras, each with how strongly it is drawn.
    fn of(
        &self,
        unit: Entity,
        movement: &BattleMove,
        scale: f32,
        where_is: impl Fn(Entity) -> Option<Vec2>,
    ) -> Vec<(Footprint, f32)> {
        let (Ok((attacks, attrs)), Some(clock), Some(at)) = (self.units.get(unit), &self.clock, where_is(unit)) else {
            return Vec::new();
        };
        let cast = attacks.cast(clock).and_then(|cast| {
            let (footprint, moved) = (cast.footprint?, where_is(cast.target).filter(|_| cast.follows_target));
            Some((Footprint { at: moved.unwrap_or(footprint.at), ..footprint }, 1.0))
        });
        let aura = |(_, shape): (_, AreaShape)| (Footprint::new(shape.scaled(scale), at, movement.heading()), 0.3);
        attrs.aura_shapes().map(aura).chain(cast).collect()
    }
}

fn trace(gizmos: &mut Gizmos, footprint: Footprint, lift: impl Fn(Vec2) -> Vec3, color: Color) {
    footprint.outline().into_iter().for_each(|edge| gizmos.linestrip(edge.into_iter().map(&lift), color));
}

fn draw(
    debug: Res<MonsterDebug>,
    settings: Res<MonsterAiSettings>,
    echoes: Res<Echoes>,
    main_map: Option<Res<Map>>,
    (maps, in_sites): (Query<&SiteMap>, Query<&InSite>),
    cameras: Query<(&Camera, &GlobalTransform)>,
    units: Query<(Entity, &Unit, &CombatState, &BattleMove, &GlobalTransform)>,
    areas: Areas,
    mut gizmos: Gizmos,
) {
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    let Some((camera, transform)) = active.min_by_key(|(camera, _)| camera.order) else { return };
    let (eye, plane) = (Eye { camera, transform, plane: settings.plane }, settings.plane);
    let map = debug.site.map_or(main_map.as_deref(), |site| maps.get(site).ok().map(|map| &map.0));
    let ground = |point| map.and_then(|map| map.height_at(point));
    let is_here = |unit| in_sites.get(unit).ok().map(|site| site.0) == debug.site;
    if let Some(map) = map.filter(|_| debug.cells) {
        let lift = |point| plane.lift(point, ground(point).unwrap_or(0.0));
        outline(map, eye.focus(), |from, to, color| gizmos.line(lift(from), lift(to), color));
    }
    if !debug.draws_units() {
        return;
    }

    if debug.areas {
        let fields = areas.fields.iter().flat_map(|fields| fields.iter()).filter(|field| field.site() == debug.site);
        for field in fields.filter(|field| debug.only.is_none_or(|only| only == field.owner())).take(debug.max_units) {
            let height = units.get(field.owner()).map_or(0.0, |owner| plane.height(owner.4.translation()));
            trace(&mut gizmos, field.footprint(), |point| plane.lift(point, height), AREA.with_alpha(0.6));
        }
    }

    let mut shown: Vec<_> = match debug.only {
        Some(only) => vec![(0.0, only)],
        None => units
            .iter()
            .filter(|unit| is_here(unit.0))
            .filter_map(|unit| Some((eye.off_centre(unit.4.translation())?, unit.0)))
            .collect(),
    };
    shown.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    let place_of = |entity| units.get(entity).ok().map(|unit| unit.4.translation());
    let mut labelled: Vec<Vec2> = Vec::new();
    for (entity, unit, combat, movement, transform) in
        shown.iter().take(debug.max_units).filter_map(|&(_, entity)| units.get(entity).ok())
    {
        let at = transform.translation();
        let Some((pixel, pixel_size)) = eye.locate(at) else { continue };
        let (letter, level) =
            (LETTER * pixel_size, |point| plane.lift(point, ground(point).unwrap_or(plane.height(at))));
        let (is_monster, alive) = (unit.entry().is_some(), combat.is_alive());
        // The ranges of a whole zone at peace would hide those that matter.
        let matters = combat.is_in_combat() || debug.only.is_some();
        let range_color = |color: Color| color.with_alpha(if matters { 0.5 } else { 0.08 });

        if debug.view && is_monster && alive {
            if unit.view_angle() < 360.0 && !combat.is_in_combat() {
                let cone = AreaShape::Cone { radius: unit.view_range(), angle: unit.view_angle() };
                trace(
                    &mut gizmos,
                    Footprint::new(cone, plane.project(at), movement.heading()),
                    level,
                    VIEW.with_alpha(0.5),
                );
            } else {
                eye.circle(&mut gizmos, at, unit.view_range(), range_color(VIEW));
            }
            if let Some(sighting) = combat.last_sighting().map(level) {
                gizmos.line(at, sighting, VIEW);
                [0.5, 1.5].into_iter().for_each(|size| eye.circle(&mut gizmos, sighting, size * letter, VIEW));
            }
        }
        if debug.leash && is_monster && alive && settings.leash && movement.lane().is_none() {
            let home = level(movement.home());
            eye.circle(&mut gizmos, home, unit.track_range(), range_color(LEASH));
            eye.circle(&mut gizmos, home, letter / 2.0, LEASH);
            gizmos.line(at, home, LEASH);
        }
        if debug.routes && !movement.leg().is_empty() {
            let points = [movement.position()].into_iter().chain(movement.leg().iter().copied());
            gizmos.linestrip(points.chain(movement.route()).map(level), ROUTE);
        }
        if let Some(target) = combat.target().filter(|_| debug.targets).and_then(place_of) {
            arrow(&mut gizmos, at, target, letter, TARGET);
        }
        if debug.areas {
            let where_is = |unit| place_of(unit).map(|place| plane.project(place));
            for (footprint, alpha) in areas.of(entity, movement, settings.valid_scale(), where_is) {
                trace(&mut gizmos, footprint, level, AREA.with_alpha(alpha));
            }
        }
        match echoes.0.get(&entity).filter(|_| debug.calls) {
            Some((None, _)) => {
                (1..=2u8).for_each(|ring| eye.circle(&mut gizmos, at, unit.radius() + f32::from(ring) * letter, CALL))
            }
            Some(&(Some(caller), _)) => {
                place_of(caller).into_iter().for_each(|to| arrow(&mut gizmos, at, to, letter, CALL))
            }
            None => {}
        }

        let covers = |other: &Vec2| (*other - pixel).abs().cmplt(Vec2::new(20.0, 4.0) * LETTER).all();
        if debug.labels && is_monster && labelled.len() < debug.max_labels && !labelled.iter().any(covers) {
            labelled.push(pixel);
            let below = at + eye.transform.down() * (unit.radius() + letter / 2.0);
            let facing = Isometry3d::new(below, eye.transform.rotation());
            gizmos.text(facing, &label(combat, movement.motion()), letter, Vec2::new(0.0, 0.5), Color::WHITE);
        }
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

/// Gives `line` each side that a blocked cell near `focus` shares with a cell of another kind.
fn outline(grid: &Grid, focus: Vec2, mut line: impl FnMut(Vec2, Vec2, Color)) {
    let (middle, reach) = (grid.cell_at(focus), IVec2::splat(CELL_REACH));
    // The ring outside the map is blocked too.
    let least = middle.saturating_sub(reach).max(IVec2::NEG_ONE);
    let most = middle.saturating_add(reach).min(grid.size().as_ivec2());
    for cell in (least.y..=most.y).flat_map(|y| (least.x..=most.x).map(move |x| IVec2::new(x, y))) {
        let kind = grid.get(cell);
        let color = match kind {
            Cell::Free => continue,
            Cell::Water | Cell::Pit => WATER,
            Cell::Smoke => SMOKE,
            _ => WALL,
        };
        for side in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            if grid.get(cell + side) != kind {
                let (centre, out) = (grid.center(cell), side.as_vec2() * grid.cell_size() / 2.0);
                line(centre + out - out.perp(), centre + out + out.perp(), color);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{MonsterAiPlugin, Tables};

    fn sides(grid: &Grid, focus: Vec2, of: Color) -> Vec<(Vec2, Vec2)> {
        let mut found = Vec::new();
        outline(grid, focus, |from, to, color| found.extend((color == of).then_some((from, to))));
        found
    }

    #[test]
    fn a_pool_is_outlined_at_the_scale_of_its_map_and_not_ruled_inside() {
        let map = Map::from_rows(["....", ".~~.", "...."], Plane::Xy).unwrap().placed(Vec2::ZERO, 32.0).unwrap();
        let shore = sides(&map, Vec2::ZERO, WATER);
        assert_eq!(shore.len(), 6);
        assert!(shore.contains(&(Vec2::new(96.0, 32.0), Vec2::new(96.0, 64.0))));
        assert_eq!(sides(&map, Vec2::ZERO, WALL).len(), 14);
    }

    #[test]
    fn cells_far_from_the_middle_of_the_screen_are_not_drawn() {
        let pool = |cell: IVec2| if cell == IVec2::splat(200) { Cell::Water } else { Cell::Free };
        let grid = Grid::from_fn(300, 300, pool).unwrap();
        assert_eq!(sides(&grid, Vec2::splat(190.0), WATER).len(), 4);
        for focus in [Vec2::ZERO, Vec2::INFINITY, Vec2::NEG_INFINITY, Vec2::NAN] {
            assert!(sides(&grid, focus, WATER).is_empty());
        }
    }

    #[test]
    fn an_app_with_no_gizmos_runs_and_keeps_the_layers_that_it_chose() {
        let mut app = App::new();
        app.insert_resource(MonsterDebug::all(false))
            .add_plugins((MonsterDebugPlugin, MonsterAiPlugin::new(Tables::default())))
            .update();
        assert_eq!(*app.world().resource::<MonsterDebug>(), MonsterDebug::all(false));
    }
}
