//! Finding who is near each viewer, and making the views that they share.

use std::sync::Arc;

use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::{entity::EntityHashMap, prelude::*};
use bevy_platform::collections::HashMap;
use glam::{IVec2, Vec2};

use super::{
    UnitEvent, UnitView, Viewer, ZoneUpdate,
    unit_event::record_events,
    view::Shown,
    viewer::{Eye, InView, Round},
};
use crate::{
    index::Roster,
    site::Site,
    step::StepEnded,
    tables::Faction,
    unit::{Attacks, BattleMove, CombatState, MonAttrs, Unit},
    zone::{GroundFields, MonsterAiClock, SiteId, Sites},
};

/// Makes updates for each [`Viewer`]: after every step, and in `PostUpdate` if something has happened since. Add it after
/// [`MonsterAiPlugin`](crate::MonsterAiPlugin).
#[derive(Default)]
#[non_exhaustive]
pub struct MonsterServerPlugin;

impl Plugin for MonsterServerPlugin {
    fn build(&self, app: &mut App) {
        let in_a_frame = |world: &mut World| crate::scratch::run(world, make_updates, false);
        let after_a_step =
            |_: On<StepEnded>, mut commands: Commands| commands.run_system_cached_with(make_updates, true);
        app.init_resource::<Server>()
            .add_systems(PostUpdate, in_a_frame.in_set(MonsterServerFrame))
            .add_observer(after_a_step);
        record_events(app);
    }
}

impl MonsterServerPlugin {
    /// The plugin.
    pub fn new() -> Self {
        Self
    }
}

/// Where [`MonsterServerPlugin`] makes the last updates of a frame, in `PostUpdate`. Send them after it.
#[derive(SystemSet, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MonsterServerFrame;

#[derive(Resource, Default)]
pub(super) struct Server {
    /// Since the last updates were made.
    events: Vec<UnitEvent>,
    /// Of units that somebody sees, and that have not changed.
    views: EntityHashMap<Arc<UnitView>>,
}

impl Server {
    pub(super) fn record(&mut self, about: Entity, event: UnitEvent) {
        self.views.remove(&about);
        self.events.push(event);
    }
}

/// The viewers by the squares that they may see into. A square is as wide as the longest sight.
struct Eyes {
    side: f32,
    by_square: HashMap<(SiteId, IVec2), Vec<(usize, Eye)>>,
}

impl Eyes {
    fn new(eyes: &[Option<Eye>]) -> Self {
        let side = eyes.iter().flatten().map(Eye::furthest).fold(f32::MIN_POSITIVE, f32::max);
        let mut made = Self { side, by_square: HashMap::new() };
        for (index, eye) in eyes.iter().enumerate().filter_map(|(index, eye)| Some((index, (*eye)?))) {
            for offset in (-1..=1).flat_map(|x| (-1..=1).map(move |y| IVec2::new(x, y))) {
                let square = made.square(eye.at).wrapping_add(offset);
                made.by_square.entry((eye.site, square)).or_default().push((index, eye));
            }
        }
        made
    }

    fn square(&self, at: Vec2) -> IVec2 {
        (at / self.side).floor().as_ivec2()
    }

    fn near(&self, site: SiteId, at: Vec2) -> &[(usize, Eye)] {
        self.by_square.get(&(site, self.square(at))).map_or(&[], Vec::as_slice)
    }
}

type HasChanged = Or<(
    Changed<BattleMove>,
    Changed<MonAttrs>,
    Changed<CombatState>,
    Changed<Attacks>,
    Changed<Unit>,
    Changed<Faction>,
)>;

fn make_updates(
    In(is_after_a_step): In<bool>,
    server: Option<ResMut<Server>>,
    zone: Option<(Res<Roster>, Res<MonsterAiClock>, Res<GroundFields>, Res<Sites>)>,
    site_names: Query<&Site>,
    units: Query<Shown>,
    changed: Query<Entity, (With<Unit>, HasChanged)>,
    mut viewers: Query<&mut Viewer>,
) {
    let Some((server, (roster, clock, fields, sites))) = server.map(ResMut::into_inner).zip(zone) else { return };
    let mut has_news = is_after_a_step || !server.events.is_empty() || viewers.iter().any(Viewer::is_new);
    for entity in &changed {
        server.views.remove(&entity);
        has_news = true;
    }
    has_news = has_news || server.views.keys().any(|&seen| !units.contains(seen));
    let mut events = std::mem::take(&mut server.events);
    if !has_news || viewers.is_empty() {
        return server.views.retain(|_, view| Arc::strong_count(view) > 1);
    }

    let mut viewers = Vec::from_iter(&mut viewers);
    let eye_of = |viewer: &Mut<Viewer>| {
        let own = units.get(viewer.unit).ok()?;
        Some(Eye::new(roster.get(own.unit.id())?, own.movement.position(), viewer.range))
    };
    let eyes = Vec::from_iter(viewers.iter().map(eye_of));
    let (squares, mut in_view) = (Eyes::new(&eyes), vec![Vec::new(); eyes.len()]);
    for shown in &units {
        let (who, at) = (shown.unit.who, shown.movement.position());
        // The roster counts corpses as absent, like those who have no place yet.
        let Some(seen) = roster.get(who.id).filter(|seen| seen.is_present() || !shown.combat.is_alive()) else {
            continue;
        };
        let sees = |(index, eye): &&(usize, Eye)| eye.sees(seen, at, || viewers[*index].knows(who.id));
        let mut watchers = squares.near(seen.site, at).iter().filter(sees).peekable();
        if watchers.peek().is_some() {
            let view =
                server.views.entry(who.entity).or_insert_with(|| UnitView::of(&shown, seen.driven, &clock).into());
            watchers.for_each(|&(index, _)| in_view[index].push(InView { who, view: view.clone() }));
        }
    }

    // A stable sort, so that a viewer finds each unit's events together and can put them back in order.
    let mut numbered = Vec::from_iter(events.drain(..).enumerate());
    numbered.sort_by_key(|(_, event)| event.unit());
    let step_began = clock.now.saturating_sub(clock.length);
    let into_step = if is_after_a_step { 0 } else { clock.shown().saturating_sub(step_began) as u32 };
    let blank = ZoneUpdate { step_began, step_length: clock.length as u32, into_step, ..ZoneUpdate::default() };
    let round = Round { blank, is_after_a_step, events: &numbered, fields: &fields, roster: &roster };
    for ((viewer, eye), in_view) in viewers.iter_mut().zip(eyes).zip(in_view) {
        let site = eye.and_then(|eye| site_names.get(sites.states[eye.site].entity?).ok());
        viewer.tell(&round, eye, site.map(Site::name), in_view);
    }
    server.views.retain(|_, view| Arc::strong_count(view) > 1);
}
