//! An overlay that shows what the AI sees and intends.

use std::time::Duration;

use bevy_app::{App, Plugin, PostUpdate};
use bevy_camera::{Camera, CameraUpdateSystems};
use bevy_color::{Alpha, Color};
use bevy_ecs::{entity::EntityHashMap, prelude::*, query::QueryData, system::SystemParam};
use bevy_gizmos::{config::GizmoConfigStore, gizmos::Gizmos};
use bevy_math::Isometry3d;
use bevy_transform::{TransformSystems, components::GlobalTransform};
use glam::{IVec2, Quat, Vec2, Vec3};
use monster_nav::{Cell, Grid};

use crate::{
    base::{MonsterAiClock, MonsterAiSettings, Plane, Reason},
    events::{Answered, Called},
    tables::{AreaShape, Footprint},
    unit::{Attacks, BattleMove, CombatState, LifeState, MonAttrs, Motion, Unit},
    world::{GroundFields, InSite, Map, SiteMap},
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
struct Lens<'a> {
    camera: &'a Camera,
    transform: &'a GlobalTransform,
    plane: Plane,
}

impl Lens<'_> {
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

#[derive(QueryData)]
struct Drawn {
    entity: Entity,
    unit: &'static Unit,
    combat: &'static CombatState,
    movement: &'static BattleMove,
    transform: &'static GlobalTransform,
    site: Option<&'static InSite>,
}

fn trace(gizmos: &mut Gizmos, footprint: Footprint, lift: impl Fn(Vec2) -> Vec3, color: Color) {
    for edge in footprint.outline() {
        gizmos.linestrip(edge.into_iter().map(&lift), color);
    }
}

fn draw(
    debug: Res<MonsterDebug>,
    settings: Res<MonsterAiSettings>,
    echoes: Res<Echoes>,
    main_map: Option<Res<Map>>,
    maps: Query<&SiteMap>,
    cameras: Query<(&Camera, &GlobalTransform)>,
    units: Query<Drawn>,
    areas: Areas,
    mut gizmos: Gizmos,
) {
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    let Some((camera, transform)) = active.min_by_key(|(camera, _)| camera.order) else { return };
    let (lens, plane) = (Lens { camera, transform, plane: settings.plane }, settings.plane);
    let map = debug.site.map_or(main_map.as_deref(), |site| maps.get(site).ok().map(|map| &map.0));
    if let Some(map) = map.filter(|_| debug.cells) {
        let lift = |point| plane.lift(point, map.height_at(point).unwrap_or(0.0));
        outline(map, lens.focus(), |from, to, color| gizmos.line(lift(from), lift(to), color));
    }
    if !debug.draws_units() {
        return;
    }

    let place_of = |entity| units.get(entity).ok().map(|unit| unit.transform.translation());
    if debug.areas {
        let fields = areas.fields.iter().flat_map(|fields| fields.iter()).filter(|field| field.site() == debug.site);
        for field in fields.filter(|field| debug.only.is_none_or(|only| only == field.owner())).take(debug.max_units) {
            let height = place_of(field.owner()).map_or(0.0, |place| plane.height(place));
            trace(&mut gizmos, field.footprint(), |point| plane.lift(point, height), AREA.with_alpha(0.6));
        }
    }

    let mut labelled: Vec<Vec2> = Vec::new();
    for drawn in chosen(&debug, &lens, &units) {
        let at = drawn.transform.translation();
        let Some((pixel, pixel_size)) = lens.locate(at) else { continue };
        let sketch = Sketch { debug: &debug, lens: &lens, map, drawn: &drawn, at, letter: LETTER * pixel_size };
        let is_monster = drawn.unit.entry().is_some();
        if is_monster && drawn.combat.is_alive() {
            sketch.view(&mut gizmos);
            sketch.leash(&mut gizmos, &settings);
        }
        sketch.route(&mut gizmos);
        sketch.target_and_call(&mut gizmos, &echoes, place_of);
        if debug.areas {
            let where_is = |unit| place_of(unit).map(|place| plane.project(place));
            for (footprint, alpha) in areas.of(drawn.entity, drawn.movement, settings.valid_scale(), where_is) {
                trace(&mut gizmos, footprint, |point| sketch.lift(point), AREA.with_alpha(alpha));
            }
        }
        let covers = |other: &Vec2| (*other - pixel).abs().cmplt(Vec2::new(20.0, 4.0) * LETTER).all();
        if debug.labels && is_monster && labelled.len() < debug.max_labels && !labelled.iter().any(covers) {
            labelled.push(pixel);
            sketch.label(&mut gizmos);
        }
    }
}

/// The units to draw, from the middle of the screen outwards.
fn chosen<'a, 's>(debug: &MonsterDebug, lens: &Lens, units: &'a Query<'_, 's, Drawn>) -> Vec<DrawnItem<'a, 's>> {
    let mut shown: Vec<_> = match debug.only {
        Some(only) => units.get(only).into_iter().map(|unit| (0.0, unit)).collect(),
        None => units
            .iter()
            .filter(|unit| unit.site.map(|site| site.0) == debug.site)
            .filter_map(|unit| Some((lens.off_centre(unit.transform.translation())?, unit)))
            .collect(),
    };
    shown.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    shown.into_iter().take(debug.max_units).map(|(_, unit)| unit).collect()
}

/// Draws the layers of one unit.
struct Sketch<'a, 'w, 's> {
    debug: &'a MonsterDebug,
    lens: &'a Lens<'a>,
    map: Option<&'a Map>,
    drawn: &'a DrawnItem<'w, 's>,
    at: Vec3,
    /// The height of a letter there, in world units.
    letter: f32,
}

impl Sketch<'_, '_, '_> {
    /// Onto the ground or, where the map has no heights, level with the unit.
    fn lift(&self, point: Vec2) -> Vec3 {
        let ground = self.map.and_then(|map| map.height_at(point));
        self.lens.plane.lift(point, ground.unwrap_or(self.lens.plane.height(self.at)))
    }

    /// The ranges of a whole zone at peace would hide those that matter, so they are faint.
    fn range(&self, gizmos: &mut Gizmos, centre: Vec3, radius: f32, color: Color) {
        let matters = self.drawn.combat.is_in_combat() || self.debug.only.is_some();
        self.lens.circle(gizmos, centre, radius, color.with_alpha(if matters { 0.5 } else { 0.08 }));
    }

    fn view(&self, gizmos: &mut Gizmos) {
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

    fn leash(&self, gizmos: &mut Gizmos, settings: &MonsterAiSettings) {
        if self.debug.leash && settings.leash && self.drawn.movement.lane().is_none() {
            let home = self.lift(self.drawn.movement.home());
            self.range(gizmos, home, self.drawn.unit.track_range(), LEASH);
            self.lens.circle(gizmos, home, self.letter / 2.0, LEASH);
            gizmos.line(self.at, home, LEASH);
        }
    }

    fn route(&self, gizmos: &mut Gizmos) {
        let movement = self.drawn.movement;
        if self.debug.routes && !movement.leg().is_empty() {
            let points = [movement.position()].into_iter().chain(movement.leg().iter().copied());
            gizmos.linestrip(points.chain(movement.route()).map(|point| self.lift(point)), ROUTE);
        }
    }

    fn target_and_call(&self, gizmos: &mut Gizmos, echoes: &Echoes, place_of: impl Fn(Entity) -> Option<Vec3>) {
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

    fn label(&self, gizmos: &mut Gizmos) {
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
