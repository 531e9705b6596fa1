//! Which of a unit's rules fire in a step, and on whom. Judging changes nothing but the unit's `RuleMemory`.

use std::{cell::OnceCell, sync::Arc};

use smallvec::SmallVec;

use super::{
    Actions, Activation, Case, CustomAnswers, IncomingHeals, Onlookers, Others, Stimulus, SummonCount,
    actions::flee::has_cause_to_flee, targets::Picked,
};
use crate::{
    base::{Dice, Millis, Moment, MonsterAiClock, Purpose, Reason, UnitRef},
    events::SkillWithheld,
    index::{Actor, RosterEntry, Scene, Wake},
    tables::{Author, Rule, RuleBook, RuleList, SkillDef},
    unit::{Attacks, BookMemory, CombatState, LifeState, MonAttrs, Occurrence, RuleMemory, Unit},
};

/// The zone as it was when the rule pass began.
#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    pub scene: &'a Scene<'a>,
    pub others: &'a Onlookers<'a, 'a>,
    pub answers: &'a CustomAnswers,
    pub incoming: &'a IncomingHeals,
    /// Whether to say why skills are not used.
    pub explains: bool,
}

/// The unit whose rules are judged.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub unit: &'a Unit,
    pub combat: &'a CombatState,
    pub attrs: &'a MonAttrs,
    pub attacks: &'a Attacks,
}

/// How the unit will stand once the rules that have fired so far are carried out. Its later rules go by this.
pub(crate) struct Outlook {
    pub phase: u8,
    pub mana: f64,
    pub casting: bool,
    pub used: SmallVec<[Arc<str>; 2]>,
    /// The dead and the homeward bound cannot stop to cast.
    pub may_cast: bool,
    pub fleeing: bool,
    /// Whether a retreat would begin at once.
    pub may_flee: bool,
}

#[allow(clippy::large_enum_variant, reason = "nearly all are the large one")]
pub(crate) enum Verdict {
    Fired(Fired),
    Withheld(SkillWithheld),
}

/// A rule to carry out.
pub(crate) struct Fired {
    pub rule: Arc<Rule>,
    pub activation: Activation,
    /// The unit's phase once the rule has run.
    pub phase: u8,
}

impl<'a> Subject<'a> {
    /// Whether any rule of a book could fire in this step.
    pub(crate) fn may_run(&self, book: &RuleBook, book_memory: &BookMemory) -> bool {
        !book_memory.waiting.is_empty() || book.lists.iter().any(|list| self.runs(list))
    }

    /// The rules of its entry, if they may run.
    pub(crate) fn own_book(&self, memory: &RuleMemory) -> Option<&'a RuleBook> {
        self.unit.def().map(|def| &def.rules).filter(|book| self.may_run(book, &memory.own))
    }

    /// If no rule can fire now and no list's clock needs to be moved on, until when that holds.
    #[inline]
    pub(crate) fn rests_until(&self, book: &RuleBook, memory: &RuleMemory, clock: &MonsterAiClock) -> Option<Moment> {
        if !memory.own.waiting.is_empty() || !memory.effects.is_empty() {
            return None;
        }
        let memory = &memory.own;
        let time = |times: &[Moment], index: usize| times.get(index).copied().unwrap_or_default();
        let (mut earliest, mut first) = (Moment::NEVER, 0);
        for (number, list) in book.lists.iter().enumerate() {
            if self.runs(list) && Millis::from(list.every) > clock.length {
                earliest = earliest.min(time(&memory.lists_ready_at, number));
            } else if self.runs(list) {
                for (index, rule) in (first..).zip(&list.rules).filter(|(_, rule)| rule.on.is_none()) {
                    let skill_ready_at = rule.skill().map_or(Moment::START, |skill| self.attacks.ready_at_of(skill));
                    earliest = earliest.min(time(&memory.rules_ready_at, index).max(skill_ready_at));
                }
            }
            first += list.rules.len();
        }
        (earliest > clock.now).then_some(earliest)
    }

    fn runs(&self, list: &RuleList) -> bool {
        self.combat.state == LifeState::Normal && list.during.includes(self.combat.in_combat, self.unit.def().is_some())
    }

    /// Whether it decides for itself. The rules of its effects run whether or not it does.
    fn has_a_will(&self, me: &RosterEntry) -> bool {
        let is_going = self.attacks.leaves_after_cast() && !self.attacks.is_casting();
        me.driven && !(self.attrs.is_helpless() && self.combat.is_alive()) && !is_going
    }
}

impl Judge<'_> {
    /// Runs a unit's own lists in order and then those of its effects, and says when they next need to.
    pub(crate) fn run_lists(
        &self,
        subject: Subject,
        memory: &mut RuleMemory,
        verdicts: &mut Vec<(UnitRef, Verdict)>,
    ) -> Wake {
        let Subject { unit, combat, attrs, attacks } = subject;
        let own = subject.own_book(memory);
        if own.is_none() && memory.effects.is_empty() || combat.state == LifeState::Reborn {
            return Wake::Never;
        }
        let Some(me) = self.scene.standing(unit) else { return Wake::Never };
        let outlook = Outlook {
            phase: combat.phase(),
            mana: attrs.mp,
            casting: attacks.is_casting(),
            used: SmallVec::new(),
            may_cast: combat.state == LifeState::Normal,
            fleeing: attacks.running_retreat(attrs).is_some(),
            may_flee: !attrs.is_immobile() && has_cause_to_flee(self.scene, &me, combat.target),
        };
        let mut turn =
            Judging { judge: self, subject, me, outlook, summons: OnceCell::new(), verdicts, wake: Wake::Never };
        if let Some(book) = own.filter(|_| subject.has_a_will(me.seen)) {
            // A cast would make a trigger's skill wait, and with it the trigger's other rules.
            turn.run(book, &mut memory.own, !attacks.is_casting(), true);
        }
        if !memory.effects.is_empty() {
            memory.effects.retain_mut(|effect| {
                turn.run(&effect.book, &mut effect.book_memory, true, !effect.has_ended);
                !effect.has_ended
            });
        }
        turn.wake
    }
}

/// One unit's run through its lists.
struct Judging<'a> {
    judge: &'a Judge<'a>,
    subject: Subject<'a>,
    me: Actor<'a>,
    outlook: Outlook,
    /// Counted when a rule first asks.
    summons: OnceCell<SummonCount>,
    verdicts: &'a mut Vec<(UnitRef, Verdict)>,
    /// When the lists so far next need to be run.
    wake: Wake,
}

/// One list, as it is gone through once.
#[derive(Clone, Copy)]
struct Reading<'a> {
    book: &'a RuleBook,
    list: &'a RuleList,
    /// The place of its first rule in the book.
    first: usize,
    /// With its number in this step. With none, the rules that have no trigger are judged.
    occurrence: Option<(u64, &'a Occurrence)>,
}

impl Reading<'_> {
    fn is_of_an_effect(&self) -> bool {
        matches!(self.book.author, Author::Effect(_))
    }

    fn suits(&self, rule: &Rule) -> bool {
        match (&rule.on, self.occurrence) {
            (Some(on), Some((_, occurrence))) => on.is_for(occurrence),
            (on, occurrence) => on.is_none() && occurrence.is_none(),
        }
    }

    /// Sets apart the rolls of each rule, book and occurrence.
    fn salt(&self, index: usize) -> u64 {
        let salt = index as u64 | self.occurrence.map_or(0, |(number, _)| number << 32);
        match &self.book.author {
            Author::Effect(name) => salt ^ u64::from(crc32fast::hash(name.as_bytes())) << 12,
            Author::Monster(_) | Author::Skill(_) => salt,
        }
    }
}

impl Judging<'_> {
    fn run(&mut self, book: &RuleBook, book_memory: &mut BookMemory, takes_triggers: bool, runs_by_itself: bool) {
        if (book_memory.lists_ready_at.len(), book_memory.rules_ready_at.len()) != (book.lists.len(), book.ids.len()) {
            book_memory.lists_ready_at.resize(book.lists.len(), Moment::START);
            book_memory.rules_ready_at.resize(book.ids.len(), Moment::START);
        }
        let occurrences = if takes_triggers { std::mem::take(&mut book_memory.waiting) } else { Vec::new() };
        let (clock, mut first) = (self.judge.scene.clock, 0);
        self.wake = self.wake.or(Wake::next_step_if(!book_memory.waiting.is_empty()));
        for (list, ready_at) in book.lists.iter().zip(&mut book_memory.lists_ready_at) {
            let reading = Reading { book, list, first, occurrence: None };
            for (number, occurrence) in (0..).zip(&occurrences) {
                if occurrence.trigger.suits(self.subject.combat.is_alive()) {
                    self.fire_first(
                        Reading { occurrence: Some((number, occurrence)), ..reading },
                        &mut book_memory.rules_ready_at,
                    );
                }
            }
            if runs_by_itself && self.subject.runs(list) {
                let mut next = *ready_at;
                if clock.take(&mut next, Millis::from(list.every).max(clock.length))
                    && self.fire_first(reading, &mut book_memory.rules_ready_at)
                    && Millis::from(list.every) > clock.length
                {
                    *ready_at = next;
                }
                if Millis::from(list.every) > clock.length || *ready_at > clock.now {
                    self.wake = self.wake.or(Wake::At(*ready_at));
                }
            }
            first += list.rules.len();
        }
    }

    /// Fires the first rule that applies. Returns false if that rule has to wait for a cast to end: the list then keeps
    /// its turn, or two lists with one period would starve each other.
    fn fire_first(&mut self, reading: Reading, rules_ready_at: &mut [Moment]) -> bool {
        let (scene, who) = (self.judge.scene, self.me.seen.who);
        for (index, rule) in (reading.first..).zip(&reading.list.rules) {
            if !reading.suits(rule) {
                continue;
            }
            let skill_ready_at = rule.skill().map_or(Moment::START, |skill| self.subject.attacks.ready_at_of(skill));
            if let ready_at = rules_ready_at[index].max(skill_ready_at)
                && ready_at > scene.clock.now
            {
                self.wake = self.wake.or(Wake::At(ready_at));
                continue;
            }
            if self.waits_for_a_target(rule) || self.waits_for_harm(rule) || self.waits_for_a_summon_to_go(rule) {
                continue;
            }
            self.wake = Wake::NextStep;
            if !self.is_ready(reading.book, index, rule) {
                continue;
            }
            let hindrance = rule.skill().and_then(|skill| self.hindrance(skill, rule, reading.is_of_an_effect()));
            if hindrance.is_some_and(|reason| reason == Reason::NotReady || !self.judge.explains) {
                continue;
            }
            let salt = reading.salt(index);
            let Some(activation) = self.find_action(rule, reading, salt) else { continue };
            if let Some(skill) = rule.skill()
                && let Some(reason) =
                    hindrance.or_else(|| self.is_out_of_range(skill, activation.target).then_some(Reason::OutOfReach))
            {
                if self.judge.explains {
                    let withheld = SkillWithheld { entity: who.entity, skill: skill.name.clone(), reason };
                    self.verdicts.push((who, Verdict::Withheld(withheld)));
                }
                continue;
            }
            let busy = self.outlook.casting || self.subject.attacks.is_busy(scene.clock.now);
            if busy && rule.on.is_none() && rule.skill().is_some() && !reading.is_of_an_effect() {
                return false;
            }
            let cooldown = scene.dice(who.id, Purpose::Cooldown).fork(salt).between(rule.cooldown);
            rules_ready_at[index] = if rule.once { Moment::NEVER } else { scene.clock.now + cooldown };
            rule.actions.iter().for_each(|action| action.foresee(&mut self.outlook));
            let fired = Fired { rule: rule.clone(), activation, phase: self.outlook.phase };
            self.verdicts.push((who, Verdict::Fired(fired)));
            break;
        }
        true
    }

    fn waits_for_a_target(&self, rule: &Rule) -> bool {
        let needs_one = || rule.target.is_current() && (!rule.splits || rule.actions.only_harm());
        self.subject.combat.target.is_none() && rule.on.is_none() && needs_one()
    }

    fn waits_for_harm(&self, rule: &Rule) -> bool {
        rule.when.iter().any(|condition| condition.waits_for_harm(self.subject.attrs))
    }

    /// The loss of a summon that follows it wakes its master.
    fn waits_for_a_summon_to_go(&self, rule: &Rule) -> bool {
        let all_follow = self.subject.attacks.tactics.as_ref().is_none_or(|tactics| tactics.free_summons.is_empty());
        let actions = rule.skill().filter(|_| !self.judge.explains).map_or(&rule.actions, |skill| &skill.effects);
        all_follow && self.bar_to_summons(actions, rule) == Some(Reason::EnoughSummons)
    }

    /// Whether the rule's phase, its first delay, the unit's legs and the room for summons allow it.
    fn is_ready(&self, book: &RuleBook, index: usize, rule: &Rule) -> bool {
        // A trigger cannot wait for the root to end, so there it is the retreat itself that is put off.
        let is_put_off = self.subject.attrs.is_immobile() && rule.on.is_none() && rule.actions.move_the_actor();
        rule.runs_in(self.outlook.phase)
            && !is_put_off
            && rule.after.is_none_or(|delay| self.has_waited(book, index, delay))
            && self.bar_to_summons(&rule.actions, rule).is_none()
    }

    /// The delay is rolled afresh for each fight, and always comes out the same within one.
    fn has_waited(&self, book: &RuleBook, index: usize, delay: (u32, u32)) -> bool {
        let (scene, Some(began)) = (self.judge.scene, self.subject.combat.fight_began()) else { return false };
        let checksum = book.ids[index].checksum;
        let twins_before = book.ids[..index].iter().filter(|id| id.checksum == checksum).count();
        let dice = Dice::new(scene.settings.seed, began.0, self.me.seen.who.id.get(), Purpose::FirstDelay);
        began + dice.fork(checksum.into()).fork(twins_before as u64).between(delay) <= scene.clock.now
    }

    /// For actions that do nothing but summon, why they would be in vain.
    #[inline]
    fn bar_to_summons(&self, actions: &Actions, rule: &Rule) -> Option<Reason> {
        if actions.only_summon() { self.lack_of_room(actions, rule) } else { None }
    }

    fn lack_of_room(&self, actions: &Actions, rule: &Rule) -> Option<Reason> {
        let (Judge { scene, others, .. }, combat) = (self.judge, self.subject.combat);
        // A mere alert ends with no reset, which would leave its summons standing.
        if combat.in_combat && !combat.aggroed && rule.on.is_none() && self.me.seen.driven {
            return Some(Reason::NotReady);
        }
        let (who, mut summons) = (self.me.seen.who, actions.iter().filter_map(|action| action.summons()));
        let has = self.summons.get_or_init(|| SummonCount::take(scene, *others, who));
        let has_room = summons.any(|summon| summon.how_many(scene, *others, who, has) > 0);
        (!has_room).then_some(Reason::EnoughSummons)
    }

    /// Why the rule cannot use its skill, whatever its target. An effect needs only the cooldown and the mana.
    fn hindrance(&self, skill: &SkillDef, rule: &Rule, is_of_an_effect: bool) -> Option<Reason> {
        let Subject { attrs, attacks, .. } = self.subject;
        let bar = attrs.bar_to_skills().filter(|_| !is_of_an_effect);
        if let Some(fault) = bar.or_else(|| attacks.lack(attrs, skill, self.judge.scene.clock.now)) {
            return Some(fault);
        }
        let of_summons = self.bar_to_summons(&skill.effects, rule);
        if self.outlook.used.contains(&skill.name) || of_summons == Some(Reason::NotReady) {
            Some(Reason::NotReady)
        } else if self.outlook.fleeing && !is_of_an_effect {
            Some(Reason::Fleeing)
        } else if self.outlook.mana < skill.mana {
            Some(Reason::NoMana)
        } else if attrs.is_immobile() && skill.effects.move_the_actor() {
            Some(Reason::Rooted)
        } else {
            of_summons
        }
    }

    fn is_out_of_range(&self, skill: &SkillDef, target: UnitRef) -> bool {
        let scene = self.judge.scene;
        let is_in_range =
            |target| self.me.detects(target) && scene.in_range(&self.me, target, skill.range * scene.scale);
        target != self.me.seen.who && !scene.roster.get(target.id).is_some_and(is_in_range)
    }

    /// Who stands in for a target that the unit does not have: its killer, the enemy in what happened, or that of the ally
    /// in it.
    fn stand_in(&self, other: UnitRef) -> Option<UnitRef> {
        let Judge { scene, others, .. } = self.judge;
        let is_an_enemy =
            |who: &UnitRef| scene.roster.enemy(self.me.seen.faction, who.id).is_some_and(|it| self.me.detects(it));
        if !self.subject.combat.is_alive() || is_an_enemy(&other) {
            return Some(other);
        }
        others.vitals(other.entity)?.1.target.filter(is_an_enemy)
    }

    /// What the rule would do, if it has a target, its conditions hold and its chance comes up.
    fn find_action(&self, rule: &Rule, reading: Reading, salt: u64) -> Option<Activation> {
        let (Judge { scene, others, answers, incoming, .. }, Subject { combat, attrs, .. }) =
            (*self.judge, self.subject);
        let (who, occurrence) = (self.me.seen.who, reading.occurrence.map(|(_, occurrence)| occurrence));
        let other = occurrence.and_then(|occurrence| occurrence.other);
        let enemy = combat.target.or_else(|| self.stand_in(other?));
        let mut case = Case {
            current: enemy.and_then(|enemy| scene.roster.present(enemy.id)),
            other: other.and_then(|other| scene.roster.get(other.id)),
            hit_facts: occurrence.and_then(|occurrence| occurrence.hit_facts.as_ref()),
            answers: Some(answers),
            summons: Some(&self.summons),
            range: rule.skill().filter(|_| rule.target.is_searched_for()).map(|skill| skill.range * scene.scale),
            heal: rule.skill().filter(|skill| skill.heals()).map(|skill| (&**skill, incoming)),
            ..Case::new(scene, others, self.me, (attrs, combat), scene.dice(who.id, Purpose::Rule).fork(salt))
        };
        let victims = find_victims(rule, &mut case)?;
        if !case.dice.chance(rule.chance.into()) {
            return None;
        }
        let target = victims.first().map_or(who, |first| first.who);
        let activation = Activation::new(who, reading.book.author.clone(), target);
        Some(Activation {
            cause: activation.cause.clone().or_else(|| Some(rule.name.clone())),
            victims: victims.iter().map(|victim| victim.who).collect(),
            splits: rule.splits,
            enemy,
            stimulus: Stimulus {
                found: case.found().map(|found| found.who),
                hit: case.hit_facts.map_or(0.0, |hit_facts| hit_facts.amount),
                is_an_answer: occurrence.is_some_and(|occurrence| occurrence.trigger.answers),
                is_an_ending: occurrence.is_some_and(|occurrence| occurrence.trigger.is_an_ending()),
                depth: 0,
            },
            salt: salt.wrapping_add(1),
            has_a_ready_skill: rule.skill().is_some(),
            is_posthumous: !combat.is_alive(),
            ..activation
        })
    }
}

/// The rule's targets, if its conditions hold. Those that find a unit come before the target, and those about the
/// target after it. A rule that splits its actions does without an enemy if it has anything to do to the unit itself.
fn find_victims<'a>(rule: &Rule, case: &mut Case<'a>) -> Option<Picked<'a>> {
    let all_hold = |case: &mut Case, about_target| {
        rule.when
            .iter()
            .filter(|condition| condition.is_about_target() == about_target)
            .all(|condition| condition.holds(case))
    };
    if !all_hold(case, false) {
        return None;
    }
    let mut victims = rule.target.pick(case);
    if victims.is_empty() && rule.splits && !rule.actions.only_harm() {
        case.target = Some(case.me.seen);
        return all_hold(case, true).then_some(victims);
    }
    victims.retain(|victim| {
        case.target = Some(*victim);
        !(rule.actions.harm() && case.scene.spares(&case.me, || case.attrs_of(victim))) && all_hold(case, true)
    });
    (!victims.is_empty()).then_some(victims)
}
