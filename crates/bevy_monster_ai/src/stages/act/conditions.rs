//! Whether a rule applies, and to whom.

use super::custom::Registry;
use crate::{
    dice::{Dice, Purpose},
    index::{Actor, Scene, Seen},
    ops::Zone,
    tables::{Action, Condition, Rule, RuleTarget, SkillEffect},
    unit::{CombatState, MonAttrs, Who},
};

pub(super) enum Verdict {
    No,
    /// It applies, but the monster is busy casting.
    Later,
    Fire(Who),
}

/// `index` counts the monster's rules through all its lists.
pub(super) fn judge(zone: &Zone, registry: &Registry, who: Who, index: usize, rule: &Rule) -> Verdict {
    try_judge(zone, registry, who, index, rule).unwrap_or(Verdict::No)
}

fn try_judge(zone: &Zone, registry: &Registry, who: Who, index: usize, rule: &Rule) -> Option<Verdict> {
    let (scene, item) = (zone.scene(), zone.units.get(who.entity).ok()?);
    let (combat, tactics) = (item.combat, item.attacks.tactics.as_ref()?);
    let in_phase = rule.phases.checked_shr(combat.phase().into())? & 1 == 1;
    if !in_phase || tactics.rules_ready_at[index] > scene.clock.now {
        return None;
    }
    let skill = rule.actions.iter().find_map(|action| if let Action::Use(skill) = action { Some(skill) } else { None });
    // A mere alert ends with no reset, which would leave its summons standing.
    let merely_alerted = combat.in_combat && !combat.aggroed && rule.on.is_none();
    let at_cap = |effect: &SkillEffect| matches!(effect, SkillEffect::Summon { cap, .. } if merely_alerted || zone.summon_count(who) >= *cap);
    if skill.is_some_and(|skill| zone.skill_fault(who, skill).is_some() || skill.effects.iter().all(at_cap)) {
        return None;
    }

    let me = scene.standing(item.unit)?;
    let range = skill.map(|skill| skill.range * scene.scale);
    let mut case = Case {
        zone,
        scene: &scene,
        registry,
        me,
        combat,
        attrs: item.attrs,
        current: combat.target.or(tactics.killer).and_then(|target| scene.roster.present(target.id)),
        range: range.filter(|_| !matches!(rule.target, RuleTarget::Current | RuleTarget::Myself)),
        found: None,
        target: None,
    };
    // The conditions that find a unit come before the target, and those about the target after it.
    let mut dice = scene.dice(who.id, Purpose::Rule).fork(index as u64);
    let all_hold = |case: &mut Case, late: bool| {
        rule.when.iter().filter(|condition| concerns_target(condition) == late).all(|condition| case.holds(condition))
    };
    all_hold(&mut case, false).then_some(())?;
    let target = case.pick(rule.target, &dice)?;
    case.target = Some(target);
    let in_range = target.who == who || range.is_none_or(|range| scene.in_range(&me, target, range));
    (in_range && all_hold(&mut case, true) && dice.chance(rule.chance.into())).then_some(())?;

    let waits = skill.is_some() && rule.on.is_none() && item.attacks.is_busy(scene.clock.now);
    Some(if waits { Verdict::Later } else { Verdict::Fire(target.who) })
}

fn concerns_target(condition: &Condition) -> bool {
    match condition {
        Condition::Not(inner) => concerns_target(inner),
        other => matches!(other, Condition::EffectMissing(_)),
    }
}

struct Case<'a, 'w, 's> {
    zone: &'a Zone<'w, 's>,
    scene: &'a Scene<'a>,
    registry: &'a Registry,
    me: Actor<'a>,
    combat: &'a CombatState,
    attrs: &'a MonAttrs,
    current: Option<&'a Seen>,
    /// The range of the rule's skill, if the rule has to look for its target.
    range: Option<f32>,
    found: Option<&'a Seen>,
    target: Option<&'a Seen>,
}

impl<'a> Case<'a, '_, '_> {
    fn attrs_of(&self, seen: &Seen) -> Option<&'a MonAttrs> {
        self.zone.units.get(seen.who.entity).ok().map(|item| item.attrs)
    }

    /// The best in sight of those that the rule's skill can reach.
    fn best<S: PartialOrd>(&self, factions: u64, score: impl FnMut(&Seen, f32) -> Option<S>) -> Option<&'a Seen> {
        let reached = |seen: &Seen| self.range.is_none_or(|range| self.scene.in_range(&self.me, seen, range));
        self.scene.best_in_sight(&self.me, factions, self.me.kind.view, score, reached).map(|(_, seen)| seen)
    }

    fn holds(&mut self, condition: &Condition) -> bool {
        let (scene, me, ledger) = (self.scene, self.me, &self.combat.ledger);
        match condition {
            Condition::Always => true,
            Condition::HealthBelow(fraction) => self.attrs.hp_fraction() < *fraction,
            Condition::AllyHealthBelow(fraction) => {
                let health =
                    |ally: &Seen, _| self.attrs_of(ally).map(MonAttrs::hp_fraction).filter(|has| has < fraction);
                let ally = self.best(1 << me.seen.faction, health);
                self.found = ally.or(self.found);
                ally.is_some()
            }
            Condition::SummonsAtMost(count) => self.zone.summon_count(me.seen.who) <= *count,
            Condition::TargetInRange(range) => {
                self.current.is_some_and(|seen| scene.in_range(&me, seen, range * scene.scale))
            }
            Condition::CannotRetaliate => {
                self.combat.damaged && !self.current.is_some_and(|seen| scene.can_strike(&me, seen))
            }
            Condition::Damaged => {
                self.found = self.found.or_else(|| scene.roster.present(ledger.top_attacker(|_| true)?.id));
                self.combat.damaged
            }
            Condition::EffectMissing(effect) => {
                self.target.and_then(|seen| self.attrs_of(seen)).is_some_and(|attrs| !attrs.has_effect(&effect.name))
            }
            Condition::Not(inner) => !self.holds(inner),
            Condition::Custom(custom) => self.registry.holds(me.seen.who.id, custom),
        }
    }

    fn pick(&self, target: RuleTarget, dice: &Dice) -> Option<&'a Seen> {
        let enemies = self.scene.enemies_of(&self.me);
        match target {
            RuleTarget::Current => self.current,
            RuleTarget::Myself => Some(self.me.seen),
            RuleTarget::Found => self.found,
            RuleTarget::NearestEnemy => self.best(enemies, |_, far| Some(far)),
            // Each enemy draws its own lot, so the order in which the index lists them does not matter.
            RuleTarget::RandomEnemy => {
                self.best(enemies, |seen, _| Some(dice.clone().fork(seen.who.id.get()).fraction()))
            }
        }
    }
}
