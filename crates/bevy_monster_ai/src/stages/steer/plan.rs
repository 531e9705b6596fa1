//! What one unit's legs are for in this step.

use bevy_ecs::{prelude::*, query::QueryItem};
use glam::Vec2;

use super::{
    Ask, Finding, News, Plans,
    crowd::{Intent, Wish},
    formation::FormationRole,
    range::fighting_range,
    shelter::is_harmed,
    walker::{Planner, Progress, Shared, Walker},
    walks::Foresight,
};
use crate::{
    base::{Moment, UnitRef},
    events::Halted,
    index::{Actor, RosterEntry, Wake},
    tables::{Idle, Status},
    unit::{
        Attacks, Awareness, BattleMove, CombatState, DesiredVelocity, LegShape, LifeState, MonAttrs, Motion, Pursuit,
        RuleMemory, Stop, Summon, Unit, Walk,
    },
};

pub(super) type Mover = (
    &'static mut BattleMove,
    &'static CombatState,
    &'static MonAttrs,
    &'static Attacks,
    Option<&'static RuleMemory>,
    Option<&'static Summon>,
    Has<DesiredVelocity>,
);

/// What a plan reads of a unit.
struct PlanInputs<'a> {
    unit: &'a Unit,
    combat: &'a CombatState,
    attrs: &'a MonAttrs,
    attacks: &'a Attacks,
    memory: Option<&'a RuleMemory>,
    /// If it is a summon.
    master: Option<&'a RosterEntry>,
    /// If it is in a formation.
    role: Option<FormationRole>,
    physics: bool,
}

/// What a game sees of a unit's movement, besides its leg and its motion. Points are as bits, which compare at once.
#[derive(PartialEq)]
struct Shown {
    home: u64,
    heading: u64,
    /// Of its route. A unit that a cast holds passes them although it has no leg.
    corners_left: usize,
    marches: bool,
}

fn bits(point: Vec2) -> u64 {
    u64::from(point.y.to_bits()) << 32 | u64::from(point.x.to_bits())
}

impl Shown {
    #[inline(always)]
    fn of(moves: &BattleMove) -> Self {
        let route = moves.itinerary.as_ref().and_then(|itinerary| itinerary.path.route.as_ref());
        let corners_left = route.map_or(0, |(route, _)| route.points().len());
        let marches = moves.lane().is_some_and(|lane| lane.moving);
        Self { home: bits(moves.home), heading: bits(moves.heading), corners_left, marches }
    }
}

impl Shared<'_, '_> {
    /// A unit's plan, after the first of the step.
    #[inline(never)]
    pub(super) fn plan_again(&self, unit: &Unit, mover: QueryItem<Mover>, out: &mut Plans) {
        Planner { scene: &self.senses.scene(unit.site), shared: self, first: false }.plan(unit, mover, out);
    }
}

impl Planner<'_> {
    #[inline(always)]
    pub(super) fn plan(&self, unit: &Unit, mover: QueryItem<Mover>, out: &mut Plans) -> Wake {
        let (scene, (mut movement, combat, attrs, attacks, memory, summon, physics)) = (self.scene, mover);
        let master = summon.and_then(|summon| scene.roster.present(summon.master.id));
        let formations = &self.shared.formations.0;
        let role = if formations.is_empty() { None } else { formations.get(&unit.who).copied() };
        if let Some(FormationRole::Follows { .. }) = role {
            return Wake::NextStep;
        }
        let inputs = &PlanInputs { unit, combat, attrs, attacks, memory, master, role, physics };
        let me = scene.standing(unit);
        let driven = me.is_some_and(|me| me.seen.driven);
        let target = combat.target.filter(|_| driven).and_then(|target| scene.roster.present(target.id));

        let moves = movement.bypass_change_detection();
        let (mut changed, before) = (moves.has_leg(), Shown::of(moves));
        let (was_settled, waits_for_a_master) = (moves.unsettle(scene.clock), summon.is_some() && master.is_none());
        let old_walk = moves.walk.take().map(|walk| (walk, moves.shape));
        moves.clear_leg();
        let was_asking = moves.itinerary.as_mut().and_then(|itinerary| itinerary.path.asked.take()).is_some();
        let carries_home = carry_home(driven, summon.is_some(), moves, inputs);
        let is_able = |me: &Actor| me.seen.is_present() && combat.state != LifeState::Reborn;
        let progress = match me.filter(|me| is_able(me) && (driven || moves.errand().is_some())) {
            Some(me) => self.walk(scene.leashed(me, moves), moves, inputs, old_walk, target, out),
            None => Progress::resting(Wake::Never),
        };
        moves.walk.iter_mut().for_each(|walk| walk.carries_home = carries_home);
        if was_asking && moves.itinerary.as_ref().is_none_or(|itinerary| itinerary.path.asked.is_none()) {
            out.asks.push((unit.who, Ask::NoRoute));
        }
        moves.pursuit = progress.pursuit;
        changed = changed || Shown::of(moves) != before;
        if !progress.deferred {
            if !(moves.has_leg() && self.keeps_apart(moves, inputs)) {
                changed |= show(unit.who, moves, progress.stop, faced(attacks, target), out);
            }
            if combat.in_combat
                && matches!(progress.pursuit, Pursuit::Reachable | Pursuit::Waiting)
                && scene.settings.pursuit_holds_combat
                && !attacks.pauses_timers(attrs)
                // Its own rules may keep it from ever ending an errand.
                && (combat.has_enemies() || moves.errand().is_none())
            {
                moves.is_settled = progress.wake != Wake::NextStep && target.is_some() && !waits_for_a_master;
                moves.pursued_at = if moves.is_settled { Moment::START } else { scene.clock.now };
            }
        }
        if moves.has_leg() {
            out.news.push((unit.who.id, News::ToBeSensed));
        }
        // One that has asked for a place plans again in this step.
        if combat.in_combat && !progress.deferred && self.is_off_track(moves, inputs, target.is_some()) {
            out.news.push((unit.who.id, News::OffTrack));
        } else if bits(moves.home) != before.home {
            out.news.push((unit.who.id, News::Rehomed));
        } else if was_settled && !moves.is_settled {
            out.news.push((unit.who.id, News::Unsettled));
        }
        let wake = match progress.wake {
            _ if waits_for_a_master || target.is_some() && !moves.is_settled => Wake::NextStep,
            // A field that changes none of its effects wakes nobody.
            _ if target.is_none() && driven && is_harmed(attrs) => Wake::NextStep,
            // A summon's home goes with its master.
            wake if summon.is_some() => wake.or(Wake::ON_A_MOVE),
            wake => wake,
        };
        if changed {
            movement.set_changed();
        }
        wake
    }

    /// Plans the leg of a unit that the AI drives, or that the game has sent somewhere.
    #[inline(always)]
    fn walk(
        &self,
        me: Actor,
        moves: &mut BattleMove,
        inputs: &PlanInputs,
        old_walk: Option<(Walk, LegShape)>,
        target: Option<&RosterEntry>,
        out: &mut Plans,
    ) -> Progress {
        let (scene, &PlanInputs { unit, combat, attrs, attacks, physics, .. }) = (self.scene, inputs);
        let is_immobile = attrs.is_immobile();
        let speed = if is_immobile { me.kind.speed } else { me.kind.speed * attrs.pace() };
        let length = speed * scene.clock.seconds();
        let steps = steps_per_leg(me.position, length);
        let mut walker = Walker::new(scene, me, moves, length * steps as f32, physics, out);
        walker.in_combat = combat.in_combat;
        let forced_stop =
            if is_immobile { Some(Stop::Immobile) } else { attacks.is_busy(scene.clock.now).then_some(Stop::Busy) };
        let is_left_alone = !combat.in_combat
            && !me.marches
            && !physics
            && inputs.role.is_none()
            && inputs.master.is_none()
            && walker.movement.jam.is_none();
        if is_left_alone && forced_stop.is_none() && steps == 1 && length > 0.0 {
            walker.foresight = match old_walk.filter(|(walk, _)| walk.full_stride == length) {
                Some((walk, shape)) => Foresight::Continues(walk, shape),
                None => Foresight::WholeWay { has_a_new_route: !self.first },
            };
        }
        let (progress, intent) = self.choose_way(&mut walker, inputs, target, steps);
        let progress = walker.finish(progress, target, forced_stop);
        let moves = &mut *walker.movement;
        if steps > 1 && !scene.clock.step().get().is_multiple_of(steps.into()) {
            moves.clear_leg();
        }
        if let Some(walk) = &mut moves.walk {
            walk.full_stride = length;

            return Progress { wake: Wake::Never, ..progress };
        }
        if moves.has_leg() && self.keeps_apart(moves, inputs) {
            let (heads_for, stride, leash) = (walker.heads_for, walker.length, walker.me.leash);
            let (stop, faces) = (progress.stop, faced(attacks, target).map(|target| target.who.id));
            let straight_to = moves.leg_end().filter(|_| moves.leg().len() == 1);
            let (from, jam, way) =
                (moves.position, moves.jam.as_deref().copied(), (heads_for - moves.position).normalize_or_zero());
            walker.out.wishes.push((
                unit.who,
                Some(Wish { from, straight_to, jam, heads_for, way, stride, leash, intent, stop, faces }),
            ));
        } else if scene.settings.solid && !self.first {
            walker.out.wishes.push((unit.who, None));
        }
        progress
    }

    /// Sends the walker after the first of these that applies. A leg lasts for `steps` steps.
    #[inline(always)]
    fn choose_way(
        &self,
        walker: &mut Walker,
        inputs: &PlanInputs,
        target: Option<&RosterEntry>,
        steps: u32,
    ) -> (Progress, Intent) {
        let (scene, &PlanInputs { unit, combat, attrs, attacks, memory, master, role, .. }) = (self.scene, inputs);
        let (fields, mut intent) = (&*self.shared.senses.fields, Intent::Other);
        let progress = if attrs.is_helpless() && !attrs.has_status(Status::Stun) && combat.state != LifeState::Back {
            walker.walk_in_fear(attrs, target)
        } else if let Some(errand) = walker.movement.errand() {
            walker.run_errand(errand)
        } else if combat.state == LifeState::Back {
            walker.go_home(fields, combat.since < scene.clock.step())
        } else if let Some(master) = master.filter(|master| walker.has_fallen_behind(master)) {
            walker.catch_up(master)
        } else if let Some(retreat) = attacks.running_retreat(attrs) {
            intent = Intent::Flee;
            walker.flee(retreat, target)
        } else if walker.me.marches && combat.search.is_none() {
            walker.march(target)
        } else if let Some(target) = target {
            let keep_distance = attacks.tactics.as_ref().map_or(0.0, |tactics| tactics.stance.keep_distance);
            walker.me.range = fighting_range(scene, unit, combat, attrs, memory, attacks);
            intent = Intent::Chase(target.who.id, walker.me.reach(target));
            let progress = walker.chase(target, keep_distance, self);
            if progress.is_hopeless() && walker.take_shelter(fields, attrs, master).is_some() {
                intent = Intent::Other;
            }
            // The range that it keeps with a skill changes with time.
            if keep_distance > unit.kind.range { Progress { wake: Wake::NextStep, ..progress } } else { progress }
        } else if let Some(progress) = walker.take_shelter(fields, attrs, master) {
            // Fields that are laid on it again and again must not keep its search from running out.
            if combat.search.as_ref().is_some_and(|search| search.is_on_the_way) {
                walker.out.findings.push((unit.who, Finding::AtTheClue));
            }
            progress
        } else if let Some(search) = &combat.search {
            walker.search(search)
        } else if let Some(master) = master {
            walker.follow(master)
        } else if combat.in_combat {
            Progress::resting(Wake::Never)
        } else if walker.movement.has_strayed() {
            walker.come_back()
        } else if let Some(FormationRole::HeadsFor(place)) = role {
            walker.keep_place(place)
        } else {
            if let Some(FormationRole::Leads(speed)) = role {
                walker.length = walker.length.min(speed * scene.clock.seconds() * steps as f32);
            }
            walker.pass_time()
        };
        (progress, intent)
    }

    /// Whether a fighter's timers and choice of target need a look in the next step, now that it has planned.
    #[inline(always)]
    fn is_off_track(&self, moves: &BattleMove, inputs: &PlanInputs, has_a_target: bool) -> bool {
        let holds_combat = moves.is_settled || moves.pursued_at == self.scene.clock.now;
        if !has_a_target {
            return holds_combat;
        }
        // Whether it goes on waiting among solid bodies shows only once its leg has been fitted.
        let waits = moves.waits() && !(moves.has_leg() && self.keeps_apart(moves, inputs));
        moves.pursuit != Pursuit::Reachable || waits || !holds_combat
    }

    /// Whether its leg has yet to be fitted between solid bodies. A marcher keeps to its lane, physics has its own
    /// ways, and the crowd finds those on a walk by itself.
    fn keeps_apart(&self, moves: &BattleMove, inputs: &PlanInputs) -> bool {
        self.scene.settings.solid && !inputs.physics && moves.lane().is_none() && moves.walk.is_none()
    }
}

/// Far from the origin a short leg would be lost in the rounding of positions. The unit then saves up the length of
/// this many steps, and walks it in one.
fn steps_per_leg(position: Vec2, length: f32) -> u32 {
    let shortest = 8.0 * f32::EPSILON * position.abs().max_element();
    if length > 0.0 && length < shortest {
        std::hint::cold_path();
        return (shortest / length) as u32;
    }
    1
}

/// Those with no fixed home carry their home along. Says whether it is now where the unit stands for that reason.
#[inline(always)]
fn carry_home(
    driven: bool,
    is_a_summon: bool,
    moves: &mut BattleMove,
    &PlanInputs { unit, combat, master, role, .. }: &PlanInputs,
) -> bool {
    let patrols = combat.awareness == Awareness::Unaware
        && (role.is_some() || matches!(moves.idle(), Idle::Patrol(_)))
        && !moves.has_strayed()
        && combat.state == LifeState::Normal;
    let waits_for_its_master = is_a_summon && unit.is_a_pet() && !combat.in_combat;
    let carries_it = master.is_none() && (patrols || waits_for_its_master || !driven || moves.lane().is_some());
    moves.home = master.map(RosterEntry::position).unwrap_or(if carries_it { moves.position } else { moves.home });
    carries_it
}

/// Whom it faces while it stands. It keeps to the aim of a cast.
#[inline(always)]
fn faced<'a>(attacks: &Attacks, target: Option<&'a RosterEntry>) -> Option<&'a RosterEntry> {
    target.filter(|_| attacks.casts().iter().all(|cast| cast.aim.is_none()))
}

/// Sets the motion and heading that go with a unit's new leg, and says whether anything that a game sees is new.
#[inline(always)]
pub(super) fn show(
    who: UnitRef,
    moves: &mut BattleMove,
    stop: Option<Stop>,
    target: Option<&RosterEntry>,
    out: &mut Plans,
) -> bool {
    if let Some(&first) = moves.leg().first() {
        moves.face(first);
        if stop != Some(Stop::Held) {
            moves.motion = Motion::Moving;
            return true;
        }
    }
    let motion = stop.map_or(Motion::Idle, Motion::Stopped);
    let new = std::mem::replace(&mut moves.motion, motion) != motion;
    if new
        && let Some(stop @ (Stop::Ally | Stop::Block | Stop::Stuck | Stop::Unreachable | Stop::Held | Stop::Crowd)) =
            stop
    {
        out.findings.push((who, Finding::Report(Halted { entity: who.entity, stop }.into())));
    }
    (moves.has_leg() || target.is_some_and(|target| moves.face(target.position()))) | new
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leg_too_short_for_the_rounding_of_its_place_lasts_several_steps() {
        assert_eq!(steps_per_leg(Vec2::splat(100.0), 0.01), 1);
        assert_eq!(steps_per_leg(Vec2::new(1e6, 0.0), 0.1), 9);
    }
}
