//! A camera that keeps the action in the part of the window that the panels leave free.

use bevy::{input::mouse::AccumulatedMouseScroll, prelude::*};
use bevy_monster_ai::prelude::*;

use super::{
    canvas::{Canvas, Layer},
    controls::Selected,
    hud::{BAR_HEIGHT, SIDEBAR_WIDTH},
    terrain,
};

/// What is shown round a unit that is followed, and the least that is ever framed.
const CLOSE_UP: Vec2 = vec2(20.0, 13.0);
/// The widest frame in which single units can be told apart.
const LEGIBLE: f32 = 90.0;

/// What the camera shows. By default it finds the action itself.
#[derive(Resource, Default)]
pub(crate) struct Viewpoint {
    pub(crate) follow: Option<Entity>,
    pub(crate) frame: Option<Rect>,
    /// How often the wheel has doubled the size of things.
    pub(crate) zoom: f32,
}

pub(super) fn plugin(app: &mut App) {
    app.world_mut().spawn(Camera2d);
    app.init_resource::<Viewpoint>().add_systems(Update, (zoom, aim).chain().before(Layer::Backdrop));
}

fn zoom(wheel: Res<AccumulatedMouseScroll>, mut viewpoint: ResMut<Viewpoint>) {
    viewpoint.zoom = (viewpoint.zoom + 0.25 * wheel.delta.y.clamp(-2.0, 2.0)).clamp(-3.0, 6.0);
}

fn aim(
    viewpoint: Res<Viewpoint>,
    selected: Res<Selected>,
    real: Res<Time<Real>>,
    map: Option<Res<Map>>,
    window: Single<&Window>,
    units: Query<(&Transform, &CombatState)>,
    camera: Single<(&mut Transform, &mut Projection), (With<Camera>, Without<CombatState>)>,
    mut canvas: ResMut<Canvas>,
    mut shown: Local<Option<(Vec2, f32)>>,
) {
    let place = |unit| units.get(unit).ok().map(|(at, _)| at.translation.truncate());
    let followed = viewpoint.follow.and_then(place).map(|at| Rect::from_center_size(at, CLOSE_UP));
    let frame = followed.or(viewpoint.frame).or_else(|| find_the_action(map.as_deref(), &units));

    let free = (window.size() - vec2(SIDEBAR_WIDTH, BAR_HEIGHT)).max(Vec2::ONE);
    let size = frame.map_or(CLOSE_UP, |frame| frame.size().max(CLOSE_UP)) + 4.0;
    let pixel = (size / free).max_element() / viewpoint.zoom.exp2();
    let magnified = selected.0.filter(|_| viewpoint.zoom > 0.0).and_then(place);
    let mut centre = magnified.or(frame.map(|frame| frame.center())).unwrap_or_default();
    if let Some(bounds) = map.as_deref().map(terrain::bounds).filter(|_| followed.is_some()) {
        let room = (bounds.half_size() + 1.0 - free / 2.0 * pixel).max(Vec2::ZERO);
        centre = centre.clamp(bounds.center() - room, bounds.center() + room);
    }

    let (from_centre, from_pixel) = shown.unwrap_or((centre, pixel));
    let ease = 1.0 - (-6.0 * real.delta_secs()).exp();
    let (centre, pixel) = (from_centre.lerp(centre, ease), from_pixel * (pixel / from_pixel).powf(ease));
    *shown = frame.map(|_| (centre, pixel)).or(*shown);

    let (mut transform, mut projection) = camera.into_inner();
    let middle = centre + vec2(SIDEBAR_WIDTH, -BAR_HEIGHT) / 2.0 * pixel;
    transform.translation = middle.extend(0.0);
    if let Projection::Orthographic(projection) = &mut *projection {
        projection.scale = pixel;
    }
    (canvas.view, canvas.pixel) = (Rect::from_center_size(middle, window.size() * pixel), pixel);
}

/// The whole map, or else every unit, or else those that fight: the first of these that is small enough to read.
fn find_the_action(map: Option<&Map>, units: &Query<(&Transform, &CombatState)>) -> Option<Rect> {
    let round = |keep: fn(&CombatState) -> bool| {
        let places = units.iter().filter(|(_, state)| keep(state)).map(|(at, _)| at.translation.truncate());
        let bounds = places.map(|at| Rect::from_corners(at, at)).reduce(|all, one| all.union(one));
        bounds.map(|bounds| Rect::from_center_size(bounds.center(), bounds.size() * 1.1))
    };
    let frames = [map.map(terrain::bounds), round(|_| true), round(CombatState::is_in_combat)].into_iter().flatten();
    frames.clone().find(|frame| frame.size().max_element() <= LEGIBLE).or(frames.last())
}
