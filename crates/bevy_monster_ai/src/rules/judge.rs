//! Which of a monster's rules fire in a step, and on whom. Judging changes nothing but the monster's `RuleMemory`.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use smallvec::SmallVec;

use super::{actions::flee::has_cause_to_flee, healing::IncomingHeals, registry::CustomAnswers, triggers};
use crate::{
    dice::{Dice, Purpose},
    events::SkillWithheld,
    index::{Actor, Scene, Seen, Wake},
    reason::Reason,
    tables::{Rule, RuleList, SkillDef, SkillEffect, Status},
    unit::{Attacks, CombatState, LifeState, MonAttrs, Occurrence, RuleMemory, Unit, Who},
    zone::{Millis, NEVER},
};

/// The zone as it was when the rule pass began.
#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    pub scene: Scene<'a>,
    pub others: &'a Query<'a, 'a, (&'static MonAttrs, &'static CombatState)>,

    pub answers: &'a CustomAnswers,
    pub incoming: &'a IncomingHeals,
    /// Whether to say why skills are not used.
    pub explains: bool,
}

/// The monster whose rules are judged.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub unit: &'a Unit,
    pub combat: &'a CombatState,
    pub attrs: &'a MonAttrs,
    pub attacks: &'a Attacks,
}

/// How the monster will stand once the rules that have fired so far are carried out. Its later rules go by this.
pub(crate) struct Outlook {
    pub phase: u8,
    pub mana: f64,
    pub casting: bool,
    pub used: SmallVec<[Arc<str>; 2]>,
    /// The dead and the homeward bound cannot stop to cast.
    pub may_cast: bool,
    pub fleeing: bool,
    /// Whether a flight would begin at once.
    pub may_flee: bool,
}

pub(crate) enum Verdict {
    Fired(Fired),
    Withheld(SkillWithheld),
}

/// A rule to carry out.
pub(crate) struct Fired {
    pub rule: Arc<Rule>,
    pub target: Who,
    /// For a death rule, the killer, who stands in for the target that a corpse cannot have.
    pub killer: Option<Who>,
    /// The monster's phase once the rule has run.
    pub phase: u8,
}

/// One rule being judged: what its conditions and its target can ask about.
pub(crate) struct Case<'a> {
    pub judge: &'a Judge<'a>,
    pub scene: &'a Scene<'a>,
    pub me: Actor<'a>,
    pub combat: &'a CombatState,
    pub attrs: &'a MonAttrs,
    /// The monster's target.
    pub current: Option<&'a Seen>,
    /// The unit that a condition has found.
    pub found: Option<&'a Seen>,
    /// The rule's target, once it has been picked.
    pub target: Option<&'a Seen>,
    pub dice: Dice,
    /// The range of the rule's skill, if the rule has to look for its target.
    range: Option<f32>,
    /// The rule's skill, if that heals.
    heal: Option<&'a SkillDef>,
}

impl<'a> Case<'a> {
    pub(crate) fn attrs_of(&self, seen: &Seen) -> Option<&'a MonAttrs> {
        self.judge.others.get(seen.who.entity).ok().map(|(attrs, _)| attrs)
    }

    /// A unit's health as a share of its full health. A rule that heals counts the healing that is on its way.
    pub(crate) fn health_of(&self, seen: &Seen, attrs: &MonAttrs) -> f64 {
        let expected = |skill| self.judge.incoming.expected_health(seen.who.id, attrs, skill);
        self.heal.map_or(attrs.hp, expected) / attrs.hp_max
    }

    /// The unit in sight with the lowest score, of those that the rule's skill can reach.
    pub(crate) fn best<S: PartialOrd>(
        &self,
        factions: u64,
        score: impl FnMut(&Seen, f32) -> Option<S>,
    ) -> Option<&'a Seen> {
        let reached = |seen: &Seen| self.range.is_none_or(|range| self.scene.in_range(&self.me, seen, range));
        self.scene.best_in_sight(&self.me, factions, self.me.kind.view, score, reached).map(|(_, seen)| seen)
    }

    fn all_hold(&mut self, rule: &Rule, about_target: bool) -> bool {
        rule.when
            .iter()
            .filter(|condition| condition.is_about_target() == about_target)
            .all(|condition| condition.holds(self))
    }
}

impl Subject<'_> {
    /// Whether any of its rules could fire in this step.
    pub(crate) fn may_run(&self, memory: &RuleMemory) -> bool {
        let lists = self.unit.def().map_or(&[][..], |def| &def.rules);
        !memory.waiting.is_empty() || lists.iter().any(|list| self.runs(list))
    }

    fn runs(&self, list: &RuleList) -> bool {
        self.combat.state == LifeState::Normal && list.during.includes(self.combat.in_combat)
    }
}

impl Judge<'_> {
    /// A dead master's summons are about to go, and do not count.
    pub(crate) fn summon_count(&self, master: &Seen) -> u32 {
        let combat = |entity| self.others.get(entity).ok().map(|(_, combat)| combat);
        if master.is_present() { self.scene.groups.summon_count(master.who.id, combat) } else { 0 }
    }

    /// Runs a monster's lists in order, and says when they next need to.
    pub(crate) fn run_lists(
        &self,
        subject: Subject,
        memory: &mut RuleMemory,
        verdicts: &mut Vec<(Who, Verdict)>,
    ) -> Wake {
        let Subject { unit, combat, attrs, attacks } = subject;
        let (Some(def), Some(me)) = (unit.def(), self.scene.standing(unit)) else { return Wake::Never };
        let stunned = attrs.has_status(Status::Stun) && combat.is_alive();
        let is_going = attacks.leaves_after_cast() && !attacks.is_casting();
        if !me.seen.driven || combat.state == LifeState::Reborn || stunned || is_going || !subject.may_run(memory) {
            return Wake::Never;
        }
        memory.lists_ready_at.resize(def.rules.len(), 0);
        memory.rules_ready_at.resize(def.rule_ids.len(), 0);
        // A cast would make a trigger's skill wait, and with it the trigger's other rules.
        let occurrences = if attacks.is_casting() { Vec::new() } else { std::mem::take(&mut memory.waiting) };
        let outlook = Outlook {
            phase: combat.phase(),
            mana: attrs.mp,
            casting: attacks.is_casting(),
            used: SmallVec::new(),
            may_cast: combat.state == LifeState::Normal,
            fleeing: attacks.running_flight(attrs).is_some(),
            may_flee: !attrs.is_held_fast() && has_cause_to_flee(&self.scene, &me, combat.target),
        };
        let mut turn = Turn { judge: self, subject, me, outlook, rules_ready_at: &mut memory.rules_ready_at, verdicts };

        let (clock, mut first, mut wake) = (self.scene.clock, 0, Wake::next_step_if(!memory.waiting.is_empty()));
        for (list, ready_at) in def.rules.iter().zip(&mut memory.lists_ready_at) {
            for (number, occurrence) in (0..).zip(&occurrences) {
                if triggers::is_posthumous(occurrence.trigger) != combat.is_alive() {
                    turn.fire_first(list, first, Some((number, occurrence)));
                }
            }
            if subject.runs(list) {
                let mut next = *ready_at;
                if clock.take(&mut next, Millis::from(list.every).max(clock.length))
                    && turn.fire_first(list, first, None)
                {
                    *ready_at = next;
                }
                wake =
                    wake.min(if *ready_at <= clock.now + clock.length { Wake::NextStep } else { Wake::At(*ready_at) });
            }
            first += list.rules.len();
        }
        wake
    }
}

/// One monster's run through its lists.
struct Turn<'a> {
    judge: &'a Judge<'a>,
    subject: Subject<'a>,
    me: Actor<'a>,
    outlook: Outlook,
    rules_ready_at: &'a mut [Millis],
    verdicts: &'a mut Vec<(Who, Verdict)>,
}

impl<'a> Turn<'a> {
    /// Fires the first rule that applies, of those for a numbered occurrence or else of those with no trigger. `first`
    /// is the index of the list's first rule. Returns false if that rule has to wait for a cast to end: the list then
    /// keeps its turn, or two lists with one period would starve each other.
    fn fire_first(&mut self, list: &'a RuleList, first: usize, occurrence: Option<(u64, &Occurrence)>) -> bool {
        let (scene, who) = (&self.judge.scene, self.me.seen.who);
        let killer = occurrence.and_then(|(_, occurrence)| occurrence.by).filter(|_| !self.subject.combat.is_alive());
        for (index, rule) in (first..).zip(&list.rules) {
            if rule.on.map(|on| on.name) != occurrence.map(|(_, occurrence)| occurrence.trigger)
                || !self.is_ready(index, rule)
            {
                continue;
            }
            let hindrance = rule.skill().and_then(|skill| self.hindrance(skill, rule));
            if hindrance.is_some_and(|reason| reason == Reason::NotReady || !self.judge.explains) {
                continue;
            }
            // Each occurrence rolls afresh.
            let salt = index as u64 | occurrence.map_or(0, |(number, _)| number << 32);
            let Some(target) = self.find_target(rule, killer, scene.dice(who.id, Purpose::Rule).fork(salt)) else {
                continue;
            };
            if let Some(skill) = rule.skill()
                && let Some(reason) =
                    hindrance.or_else(|| self.is_out_of_range(skill, target).then_some(Reason::OutOfReach))
            {
                if self.judge.explains {
                    let withheld = SkillWithheld { entity: who.entity, skill: skill.name.clone(), reason };
                    self.verdicts.push((who, Verdict::Withheld(withheld)));
                }
                continue;
            }
            let busy = self.outlook.casting || self.subject.attacks.is_busy(scene.clock.now);
            if busy && rule.on.is_none() && rule.skill().is_some() {
                return false;
            }
            let cooldown = scene.dice(who.id, Purpose::Cooldown).fork(salt).between(rule.cooldown);
            self.rules_ready_at[index] = if rule.once { NEVER } else { scene.clock.now + cooldown };
            rule.actions.iter().for_each(|action| action.foresee(&mut self.outlook));
            let fired = Fired { rule: rule.clone(), target: target.who, killer, phase: self.outlook.phase };
            self.verdicts.push((who, Verdict::Fired(fired)));
            break;
        }
        true
    }

    /// Whether the rule's phase, its cooldown and the monster's legs allow it.
    fn is_ready(&self, index: usize, rule: &Rule) -> bool {
        // A trigger cannot wait for the root to end, so there it is the flight itself that is put off.
        let is_put_off =
            self.subject.attrs.is_held_fast() && rule.on.is_none() && rule.actions.iter().any(|action| action.moves());
        rule.runs_in(self.outlook.phase) && self.rules_ready_at[index] <= self.judge.scene.clock.now && !is_put_off
    }

    /// Why the rule cannot use its skill, whatever its target.
    fn hindrance(&self, skill: &SkillDef, rule: &Rule) -> Option<Reason> {
        let Subject { combat, attrs, attacks, .. } = self.subject;
        let cap = |effect: &SkillEffect| if let SkillEffect::Summon { cap, .. } = effect { Some(*cap) } else { None };
        // For a skill that does nothing but summon, its highest cap.
        let most =
            skill.effects.iter().try_fold(0, |most, effect| Some(cap(effect)?.max(most))).filter(|&most| most > 0);
        // A mere alert ends with no reset, which would leave its summons standing.
        let merely_alerted = combat.in_combat && !combat.aggroed && rule.on.is_none();
        if let Some(fault) = attacks.skill_fault(attrs, skill, self.judge.scene.clock.now) {
            Some(fault)
        } else if self.outlook.used.contains(&skill.name) || most.is_some() && merely_alerted {
            Some(Reason::NotReady)
        } else if self.outlook.fleeing {
            Some(Reason::Fleeing)
        } else if self.outlook.mana < skill.mana {
            Some(Reason::NoMana)
        } else if most.is_some_and(|most| self.judge.summon_count(self.me.seen) >= most) {
            Some(Reason::EnoughSummons)
        } else {
            None
        }
    }

    fn is_out_of_range(&self, skill: &SkillDef, target: &Seen) -> bool {
        let scene = &self.judge.scene;
        target.who != self.me.seen.who && !scene.in_range(&self.me, target, skill.range * scene.scale)
    }

    /// The rule's target, if it has one, its conditions hold and its chance comes up.
    fn find_target(&self, rule: &'a Rule, killer: Option<Who>, dice: Dice) -> Option<&'a Seen> {
        let (scene, Subject { combat, attrs, .. }) = (&self.judge.scene, self.subject);
        let range = rule.skill().map(|skill| skill.range * scene.scale);
        let mut case = Case {
            judge: self.judge,
            scene,
            me: self.me,
            combat,
            attrs,
            current: combat.target.or(killer).and_then(|target| scene.roster.present(target.id)),
            found: None,
            target: None,
            dice,
            range: range.filter(|_| rule.target.is_searched_for),
            heal: rule.skill().map(|skill| &**skill).filter(|skill| skill.heals()),
        };
        // The conditions that find a unit come before the target, and those about the target after it.
        if !case.all_hold(rule, false) {
            return None;
        }
        let target = (rule.target.pick)(&case)?;
        case.target = Some(target);
        (case.all_hold(rule, true) && case.dice.chance(rule.chance.into())).then_some(target)
    }
}
