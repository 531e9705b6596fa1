//! Finding who is near each viewer, and making the views that they share.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use bevy_time::{Time, Virtual};
use bevy_transform::components::Transform;
use glam::Vec2;

use super::{
    UnitEvent, UnitView, Viewer, ZoneUpdate,
    unit_event::record_events,
    view::{Shown, ShownItem, ViewChange},
    viewer::{Eye, InView, Round, Told},
};
use crate::{
    game::step::StepEnded,
    index::{Cells, Senses},
    tables::Faction,
    unit::{Attacks, BattleMove, CombatState, MonAttrs, Unit},
    world::{GroundFields, Site, SiteId},
};

/// Makes updates for each [`Viewer`]: after every step, and in `PostUpdate` if something has happened since. Add it after
/// [`MonsterAiPlugin`](crate::MonsterAiPlugin).
#[derive(Default)]
#[non_exhaustive]
pub struct MonsterServerPlugin;

impl Plugin for MonsterServerPlugin {
    fn build(&self, app: &mut App) {
        let in_a_frame = |world: &mut World| crate::events::run(world, make_updates, false);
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
    pub events: Vec<UnitEvent>,
    /// By roster row, what the viewers were last told of a unit. So its changes are found only once for all of them.
    views: Vec<Option<Told>>,
    /// Those of the latest round. It is kept only for its room.
    changes: Vec<ViewChange>,
    /// How often it has made updates.
    rounds: u64,
    /// As the last updates had it.
    pace: u32,
}

/// The viewers, each with its number, in every cell that it may see into. A cell is as wide as the longest sight.
struct Eyes(Cells<(usize, Eye)>);

impl Eyes {
    fn new(eyes: &[Option<Eye>]) -> Self {
        let side = eyes.iter().flatten().map(Eye::furthest).fold(1e-6, f32::max).min(f32::MAX);
        let mut cells = Cells::new(side);
        for (index, eye) in eyes.iter().enumerate().filter_map(|(index, eye)| Some((index, (*eye)?))) {
            for key in cells.key(eye.site.into(), eye.at).with_neighbours() {
                let cell = cells.open(key);
                cells[cell].push((index, eye));
            }
        }
        Self(cells)
    }

    fn near(&self, site: SiteId, at: Vec2) -> &[(usize, Eye)] {
        self.0.at(site.into(), at)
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

/// Whether the game has moved a monster that stands.
fn is_thrown(senses: &Senses, shown: ShownItem) -> bool {
    let seen = senses.roster.get(shown.unit.id()).filter(|_| !shown.movement.has_leg());
    seen.is_some_and(|seen| shown.position(seen, &senses.scene(seen.site)) != shown.movement.position())
}

impl Server {
    /// Whether events wait, or a unit that was in view has gone.
    fn has_news(&self, units: &Query<Shown>) -> bool {
        let has_gone = |told: &Told| told.round == self.rounds && !units.contains(told.who.entity);
        !self.events.is_empty() || self.views.iter().flatten().any(has_gone)
    }

    /// Lists the units in view of each eye, and brings their views up to date. `known` is how many each saw before.
    fn look_round(
        &mut self,
        senses: &Senses,
        units: &Query<Shown>,
        eyes: &[Option<Eye>],
        known: impl Iterator<Item = usize>,
    ) -> Vec<Vec<InView>> {
        let mut in_view = Vec::from_iter(known.map(|units| Vec::with_capacity(units * 5 / 4)));
        let (roster, squares, changes) = (&*senses.roster, Eyes::new(eyes), &mut self.changes);
        changes.clear();
        for shown in units {
            let who = shown.unit.who;
            // The roster counts corpses as absent, like those who have no place yet.
            let Some(seen) = roster.get(who.id).filter(|seen| seen.is_present() || !shown.combat.is_alive()) else {
                continue;
            };
            let scene = senses.scene(seen.site);
            let at = shown.position(seen, &scene);
            let mut watchers = squares.near(seen.site, at).iter().filter(|(_, eye)| eye.may_see(seen, at)).peekable();
            if watchers.peek().is_none() {
                continue;
            }
            // After a restore, an id may be another unit's.
            let slot = &mut self.views[who.id.row()];
            slot.take_if(|told| told.who != who || told.round + 1 != self.rounds);
            let (is_fresh, first) = (slot.is_none(), changes.len());
            let told = slot.get_or_insert_with(|| Told { who, round: 0, view: UnitView::blank(&shown, seen) });
            told.round = self.rounds;
            told.view.catch_up(&shown, seen, &scene, changes);
            let (named, changes) = (told.view.named(), (!is_fresh).then_some([first as u32, changes.len() as u32]));
            for &(index, eye) in watchers {
                in_view[index].push(InView { who, named, changes, is_in_the_margin: !eye.has_in_range(at) });
            }
        }
        in_view
    }
}

fn make_updates(
    In(is_after_a_step): In<bool>,
    server: Option<ResMut<Server>>,
    zone: Option<(Senses, Res<GroundFields>)>,
    time: Option<Res<Time<Virtual>>>,
    site_names: Query<&Site>,
    units: Query<Shown>,
    changed: Query<(), (With<Unit>, HasChanged)>,
    moved: Query<Shown, Changed<Transform>>,
    mut viewers: Query<&mut Viewer>,
) {
    let Some((server, (senses, fields))) = server.map(ResMut::into_inner).zip(zone) else { return };
    let (roster, clock) = (&*senses.roster, &*senses.clock);
    let speed = time.map_or(1.0, |time| if time.is_paused() { 0.0 } else { time.relative_speed_f64() });
    let pace = (speed * 1000.0).ceil() as u32;
    let tells_the_time = std::mem::replace(&mut server.pace, pace) != pace || is_after_a_step;
    let has_news = tells_the_time
        || viewers.iter().any(Viewer::is_new)
        || !changed.is_empty()
        || moved.iter().any(|shown| is_thrown(&senses, shown))
        || server.has_news(&units);
    if !has_news {
        return;
    }
    server.rounds += 1;
    if viewers.is_empty() {
        server.events.clear();
        return server.views.clear();
    }
    server.views.resize_with(roster.row_count(), || None);

    let mut viewers = Vec::from_iter(&mut viewers);
    let eye_of = |viewer: &Mut<Viewer>| {
        let own = units.get(viewer.unit).ok()?;
        let seen = roster.get(own.unit.id())?;
        Some(Eye::new(seen, own.position(seen, &senses.scene(seen.site)), viewer.range))
    };
    let eyes = Vec::from_iter(viewers.iter().map(eye_of));
    let in_view = server.look_round(&senses, &units, &eyes, viewers.iter().map(|viewer| viewer.units().count()));

    let step_began = (clock.now - clock.length).0;
    let into_step = if is_after_a_step { 0 } else { clock.shown().0.saturating_sub(step_began) as u32 };
    let mut round = Round {
        number: server.rounds,
        blank: ZoneUpdate { step_began, step_length: clock.length as u32, into_step, pace, ..ZoneUpdate::default() },
        tells_the_time,
        views: &server.views,
        changes: &server.changes,
        events: &server.events,
        events_by_unit: HashMap::with_capacity(server.events.len()),
        fields: &fields,
        roster,
    };
    for (index, event) in server.events.iter().enumerate() {
        round.events_by_unit.entry(event.unit()).or_default().push(index);
    }
    for ((viewer, eye), in_view) in viewers.iter_mut().zip(eyes).zip(in_view) {
        let site = eye.and_then(|eye| site_names.get(senses.sites.states[eye.site].entity?).ok());
        viewer.tell(&round, eye, site.map(Site::name), in_view);
    }
    server.events.clear();
}
