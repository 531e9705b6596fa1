//! Who is due for what. A pass of the step visits only the units on its list, in id order.
//!
//! A pass says of each unit that it visits when it next needs it: in the next step, at a time, or never. Until then the
//! unit is on no list of that pass, unless something wakes it:
//!
//! - an operation that changes it;
//! - a move by the game, or the end of a walk;
//! - a change of its target, its master or a summon of its;
//! - an alert or a call that may carry to it;
//! - if it watches for that, a move of its target, its master or an enemy in its view;
//! - a change of the map, the tables or the settings.
//!
//! A needless visit changes nothing, so waking is always safe. With `MonsterAiSettings::skipping` off every unit is always
//! due for everything, and tests check that the run is the same.

mod columns;
mod pass;

use bevy_ecs::{entity::EntityIndex, prelude::*};

pub(crate) use columns::Columns;
pub(crate) use pass::{Output, Pass};

use super::{Roster, bits};
use crate::base::{Millis, Moment, UnitId, UnitRef};

/// A list of the units that some pass is to visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Duty {
    // Those of `CHASE` come first.
    Timers,
    Targets,
    Steer,
    /// It has a leg, or has moved.
    Sense,
    /// An alert or a call may carry to it.
    Listen,
    /// A slot of its has fired.
    Slots,
    Casts,
    Retreats,
    Rules,
    Attacks,
    /// Its solid body may have moved, come or gone.
    Room,
    /// It has taken damage in this cycle.
    Ledger,
    Effects,
    /// It has an aura to spread.
    Auras,
    /// An effect of its may be over, or what auras hold on it has changed.
    Holds,
    /// It is a corpse or a summon.
    Leaving,
}

impl Duty {
    const COUNT: usize = Self::Leaving as usize + 1;

    /// Those that any change of a unit may concern. An operation that concerns another wakes the unit for that itself.
    pub(crate) const DECISIONS: [Self; 5] = [Self::Timers, Self::Targets, Self::Rules, Self::Attacks, Self::Steer];

    /// Those from which a fighter rests while its chase goes well.
    pub(crate) const CHASE: [Self; 3] = [Self::Timers, Self::Targets, Self::Steer];
}

/// When a pass next needs a unit that nothing wakes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wake {
    NextStep,
    /// For a duty of `Duty::CHASE`: as `At`, or once it, its target or its master has moved. For `Duty::Targets` those
    /// two count only as they set off, and any other enemy in its view counts too.
    Watching(Moment),
    /// In the first step at or after this time.
    At(Moment),
    Never,
}

impl Wake {
    pub(crate) const ON_A_MOVE: Self = Self::Watching(Moment::NEVER);

    pub(crate) fn next_step_if(busy: bool) -> Self {
        if busy { Self::NextStep } else { Self::Never }
    }

    /// Whichever of the two comes first.
    #[inline]
    pub(crate) fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::NextStep, _) | (_, Self::NextStep) => Self::NextStep,
            (Self::Never, only) | (only, Self::Never) => only,
            (Self::At(one), Self::At(other)) => Self::At(one.min(other)),
            (Self::At(one) | Self::Watching(one), Self::At(other) | Self::Watching(other)) => {
                Self::Watching(one.min(other))
            }
        }
    }
}

/// Timers are queued in spans of this many milliseconds, and need no sorting within one.
const SLOT: Millis = 256;
/// The queue is a ring of this many spans. A unit that asks for a later time is woken at its end, and asks again.
const SLOTS: Millis = 256;

/// It is never called off, since a needless visit does no harm.
#[derive(Clone, Copy)]
struct Timer {
    row: u32,
    duty: Duty,
    /// From the start of its span.
    after: u8,
}

/// A unit, as the agenda finds it.
#[derive(Clone, Copy)]
struct Enrolled {
    entity: EntityIndex,
    /// Its row in the roster, or [`Self::GONE`] once another unit has that.
    row: u32,
    /// The number of the table that its components were last found in, and their row there.
    found_at: [u32; 2],
}

impl Enrolled {
    const GONE: u32 = u32::MAX;
}

/// Every list's bits for 64 units.
#[derive(Clone, Copy, Default)]
struct Page {
    /// By duty.
    due: [u64; Duty::COUNT],
    /// For the duties of a chase, those that a move would make due.
    watching: [u64; Duty::CHASE.len()],
}

#[derive(Resource, Default)]
pub(crate) struct Agenda {
    /// In id order. Some may have gone.
    units: Vec<Enrolled>,
    /// By roster row, a unit's place among those.
    places: Vec<u32>,
    pages: Vec<Page>,
    /// A bit for each duty that anyone may be due for.
    busy: u32,
    /// The one queue of timers: by span.
    timers: Vec<Vec<Timer>>,
    /// The time up to which they have run.
    now: Millis,
    /// How many units all passes have visited.
    #[cfg(test)]
    visits: u64,
}

impl Agenda {
    /// An agenda in which every unit of the roster is due for everything.
    pub(super) fn of(roster: &Roster) -> Self {
        let mut agenda = Self { timers: vec![Vec::new(); SLOTS as usize], ..Self::default() };
        roster.units().for_each(|who| agenda.enrol(who));
        agenda.wake_everyone();
        agenda
    }

    /// Adds a unit whose id is higher than any so far.
    pub(crate) fn enrol(&mut self, who: UnitRef) {
        if self.units.len() > 2 * self.places.len() {
            self.drop_the_gone();
        }
        self.places.resize(self.places.len().max(who.id.row() + 1), u32::MAX);
        let old_place = std::mem::replace(&mut self.places[who.id.row()], self.units.len() as u32);
        self.units.get_mut(old_place as usize).into_iter().for_each(|old| old.row = Enrolled::GONE);
        if self.units.len().is_multiple_of(64) {
            self.pages.push(Page::default());
        }
        self.units.push(Enrolled { entity: who.entity.index(), row: who.id.row() as u32, found_at: [0; 2] });
    }

    /// Drops the units whose rows others have taken.
    fn drop_the_gone(&mut self) {
        let (units, pages) = (std::mem::take(&mut self.units), std::mem::take(&mut self.pages));
        for (old, unit) in units.into_iter().enumerate().filter(|(_, unit)| unit.row != Enrolled::GONE) {
            let new = self.units.len();
            self.pages.resize(new / 64 + 1, Page::default());
            let (from, to) = (&pages[old / 64], &mut self.pages[new / 64]);
            for (from, to) in from.due.iter().zip(&mut to.due).chain(from.watching.iter().zip(&mut to.watching)) {
                *to |= (from >> (old % 64) & 1) << (new % 64);
            }
            self.places[unit.row as usize] = new as u32;
            self.units.push(unit);
        }
    }

    /// The page of the unit in a row, and its bit there.
    #[inline]
    fn page_of(&mut self, row: usize) -> Option<(&mut Page, u64)> {
        let place = *self.places.get(row)? as usize;
        Some((self.pages.get_mut(place / 64)?, 1 << (place % 64)))
    }

    #[inline]
    pub(crate) fn wake<const N: usize>(&mut self, id: UnitId, duties: [Duty; N]) {
        self.wake_row(id.row(), duties);
    }

    #[inline(always)]
    pub(super) fn wake_row<const N: usize>(&mut self, row: usize, duties: [Duty; N]) {
        duties.iter().for_each(|&duty| self.busy |= 1 << duty as u32);
        if let Some((page, bit)) = self.page_of(row) {
            duties.iter().for_each(|&duty| page.due[duty as usize] |= bit);
        }
    }

    /// Wakes the unit in a row for those of some duties for which it watches.
    #[inline(always)]
    pub(crate) fn wake_watcher<const N: usize>(&mut self, row: usize, duties: [Duty; N]) {
        duties.iter().for_each(|&duty| self.busy |= 1 << duty as u32);
        if let Some((page, bit)) = self.page_of(row) {
            duties.iter().for_each(|&duty| page.wake_watchers(duty, bit));
        }
    }

    /// Wakes all that watch for a duty, if they are fewer than `limit`, and says whether they are.
    pub(super) fn wake_few_watchers(&mut self, duty: Duty, limit: usize) -> bool {
        let mut watchers = self.pages.iter().flat_map(|page| bits(page.watching[duty as usize]));
        let are_few = limit > 0 && watchers.nth(limit - 1).is_none();
        if are_few {
            self.busy |= 1 << duty as u32;
            self.pages.iter_mut().for_each(|page| page.wake_watchers(duty, u64::MAX));
        }
        are_few
    }

    /// Makes a unit due for everything.
    pub(crate) fn wake_fully(&mut self, id: UnitId) {
        self.busy = u32::MAX;
        if let Some((page, bit)) = self.page_of(id.row()) {
            page.due.iter_mut().for_each(|due| *due |= bit);
        }
    }

    pub(crate) fn wake_everyone(&mut self) {
        let spare = self.units.len().next_multiple_of(64) - self.units.len();
        self.busy = u32::MAX;
        self.pages.iter_mut().for_each(|page| page.due.fill(u64::MAX));
        self.pages.last_mut().into_iter().for_each(|last| last.due.fill(u64::MAX >> spare));
    }

    /// Wakes the units whose timers have run out.
    pub(crate) fn advance_to(&mut self, Moment(now): Moment) {
        for slot in (self.now / SLOT..=now / SLOT).take(SLOTS as usize) {
            let Some(span) = self.timers.get_mut((slot % SLOTS) as usize) else { break };
            let (mut timers, passed) = (std::mem::take(span), now - slot * SLOT);
            timers.retain(|&Timer { row, duty, after }| {
                let waits = Millis::from(after) > passed;
                if !waits {
                    self.wake_row(row as usize, [duty]);
                }
                waits
            });
            // Or each span of the ring would in time be as large as the busiest.
            timers.shrink_to(2 * timers.len());
            self.timers[(slot % SLOTS) as usize] = timers;
        }
        self.now = now;
    }

    /// Takes a visited unit off a list until it is next needed there.
    #[inline]
    fn put_off(&mut self, duty: Duty, place: usize, wake: Wake) {
        let (page, bit) = (&mut self.pages[place / 64], 1 << (place % 64));
        page.due[duty as usize] &= !bit;
        if let Wake::At(time) | Wake::Watching(time) = wake {
            let row = self.units[place].row;
            if let (Wake::Watching(_), Some(watching)) = (wake, page.watching.get_mut(duty as usize)) {
                *watching |= bit;
            }
            if time < Moment::NEVER {
                let time = time.0.max(self.now).min(self.now + (SLOTS - 1) * SLOT);
                let timers = &mut self.timers[(time / SLOT % SLOTS) as usize];
                if timers.capacity() == 0 {
                    timers.reserve(64);
                }
                timers.push(Timer { row, duty, after: (time % SLOT) as u8 });
            }
        }
    }

    #[inline]
    pub(crate) fn is_due(&self, id: UnitId, duty: Duty) -> bool {
        self.has_bit(id, |page| page.due[duty as usize])
    }

    /// How many are due for any of some duties.
    pub(crate) fn count<const N: usize>(&self, duties: [Duty; N]) -> usize {
        let due = |page: &Page| duties.iter().fold(0, |due, &duty| due | page.due[duty as usize]);
        self.pages.iter().map(|page| due(page).count_ones() as usize).sum()
    }

    /// False only if nobody is due for a duty.
    pub(crate) fn may_have_any(&self, duty: Duty) -> bool {
        self.busy >> duty as u32 & 1 == 1
    }

    #[inline]
    pub(super) fn watches(&self, id: UnitId, duty: Duty) -> bool {
        self.has_bit(id, |page| page.watching[duty as usize])
    }

    #[inline(always)]
    fn has_bit(&self, id: UnitId, word: impl Fn(&Page) -> u64) -> bool {
        let is_set = |&place: &u32| Some(word(self.pages.get(place as usize / 64)?) >> (place % 64) & 1 == 1);
        self.places.get(id.row()).and_then(is_set).unwrap_or(false)
    }
}

impl Page {
    #[inline(always)]
    fn wake_watchers(&mut self, duty: Duty, among: u64) {
        let woken = self.watching[duty as usize] & among;
        self.watching[duty as usize] ^= woken;
        self.due[duty as usize] |= woken;
    }
}

#[cfg(test)]
mod tests {
    use bevy_app::App;
    use bevy_transform::components::Transform;

    use super::*;
    use crate::{Monster, MonsterAiPlugin, MonsterAiWorld, Player, Tables, game::trial::Trial};

    /// The visits of twenty steps of a small fight and a stroll, with a field of monsters at rest near by.
    fn visits_beside(resting: u32) -> u64 {
        let tables = Tables::parse(
            r#"(monsters: [(id: 1, name: "wolf", attrs: {"ap": 1}, ai: ["call any", "answer any"],
                rules: [(list: [(when: HealthBelow(0.5), do: Emit("yelp"))])])])"#,
        );
        let mut app = App::new();
        app.add_plugins(MonsterAiPlugin::new(tables.unwrap()));
        let world = app.world_mut();
        world.spawn((Player::new(), Transform::from_xyz(3.0, 0.0, 0.0)));
        world.spawn((Monster::new(1), Transform::default()));
        world.spawn((Monster::new(1).wander(4.0), Transform::from_xyz(-40.0, 0.0, 0.0)));
        for number in 0..resting {
            world.spawn((Monster::new(1), Transform::from_xyz((40 + number % 50) as f32, (number / 50) as f32, 0.0)));
        }
        let mut visits_after = |steps| {
            (0..steps).for_each(|_| app.step_monster_ai());
            app.world().resource::<Agenda>().visits
        };
        let before = visits_after(5);
        visits_after(20) - before
    }

    #[test]
    fn a_fighter_with_one_enemy_in_view_and_no_wound_neither_looks_round_nor_judges_its_rules() {
        let tables = Tables::parse(
            r#"(monsters: [(id: 1, name: "wolf", attrs: {"ap": 0}, attack_type: "nearest",
                rules: [(list: [(when: HealthBelow(0.5), do: Emit("yelp"))])])])"#,
        );
        let mut app = App::new();
        app.add_plugins(MonsterAiPlugin::new(tables.unwrap()));
        let player = app.world_mut().spawn((Player::new(), Transform::from_xyz(3.0, 0.0, 0.0))).id();
        let wolf = app.world_mut().spawn((Monster::new(1), Transform::default())).id();
        for _ in 0..6 {
            app.world_mut().get_mut::<Transform>(player).unwrap().translation.x += 1.0;
            app.step_monster_ai();
        }
        let (agenda, id) = (app.world().resource::<Agenda>(), app.world().get::<crate::Unit>(wolf).unwrap().id());
        assert_eq!([Duty::Steer, Duty::Targets, Duty::Rules].map(|duty| agenda.is_due(id, duty)), [true, false, false]);
    }

    #[test]
    fn a_fighter_between_two_enemies_that_stand_rests_until_its_target_sets_off() {
        let mut trial = Trial::plain(r#"attack_type: "nearest", move_speed: 0"#);
        let other = trial.spawn(Player::new(), -1.2, 0.0);
        trial.put(trial.player, 1.0, 0.0);
        trial.run(6);
        let id = trial.get::<crate::Unit>(trial.monster).id();
        assert!(!trial.app.world().resource::<Agenda>().is_due(id, Duty::Targets));
        trial.put(trial.player, 1.4, 0.0);
        trial.run(1);
        assert_eq!(trial.combat(trial.monster).target(), Some(other));
    }

    #[test]
    fn the_sooner_of_two_wakes_keeps_the_timer_and_the_watch() {
        assert_eq!(Wake::ON_A_MOVE.or(Wake::At(Moment(700))), Wake::Watching(Moment(700)));
        assert_eq!(Wake::At(Moment(900)).or(Wake::At(Moment(700))), Wake::At(Moment(700)));
        assert_eq!(Wake::Never.or(Wake::At(Moment(700))).or(Wake::NextStep), Wake::NextStep);
    }

    #[test]
    fn monsters_at_rest_add_no_visits() {
        assert!(visits_beside(0) > 0);
        assert_eq!(visits_beside(2000), visits_beside(0));
    }
}
