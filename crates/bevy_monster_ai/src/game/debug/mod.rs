//! An overlay that shows what the AI sees and intends.

mod cells;
mod lens;
mod sketch;

use std::time::Duration;

use bevy_app::{App, Plugin, PostUpdate};
use bevy_camera::{Camera, CameraUpdateSystems};
use bevy_color::{Alpha, Color};
use bevy_ecs::{entity::EntityHashMap, prelude::*, query::QueryData, system::SystemParam};
use bevy_gizmos::{config::GizmoConfigStore, gizmos::Gizmos};
use bevy_transform::{TransformSystems, components::GlobalTransform};
use glam::Vec2;

use self::{
    cells::outline,
    lens::Lens,
    sketch::{Sketch, trace},
};
use crate::{
    base::{MonsterAiClock, MonsterAiSettings},
    events::{Answered, Called},
    tables::{AreaShape, Footprint},
    unit::{Attacks, BattleMove, CombatState, MonAttrs, Unit},
    world::{GroundFields, InSite, Map, SiteMap},
};

const AREA: Color = Color::srgb(1.0, 0.35, 0.9);

/// The height of a capital letter, and the length of an arrow's tip, in pixels.
const LETTER: f32 = 8.0;
/// How long a call or an answer is shown, on the plugin's clock.
const ECHO: Duration = Duration::from_millis(1500);

/// Draws the layers of [`MonsterDebug`] with Bevy's default gizmo group, on either [`Plane`](crate::Plane) and at any scale.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{MonsterAiPlugin, Tables};

    #[test]
    fn an_app_with_no_gizmos_runs_and_keeps_the_layers_that_it_chose() {
        let mut app = App::new();
        app.insert_resource(MonsterDebug::all(false))
            .add_plugins((MonsterDebugPlugin, MonsterAiPlugin::new(Tables::default())))
            .update();
        assert_eq!(*app.world().resource::<MonsterDebug>(), MonsterDebug::all(false));
    }
}
