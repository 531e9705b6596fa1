//! What conditions and targets can ask about.

use std::cell::OnceCell;

use super::{Condition, CustomAnswers, IncomingHeals, Others, SummonCount};
use crate::{
    base::Dice,
    index::{Actor, RosterEntry, Scene},
    tables::SkillDef,
    unit::{CombatState, HitFacts, MonAttrs},
};

/// One rule being judged, or one `To` finding its target.
#[derive(Clone)]
pub(crate) struct Case<'a> {
    pub scene: &'a Scene<'a>,
    pub others: &'a dyn Others,
    /// The unit that is asked about: the one whose rule it is, except inside `Of`, `Enemy` and `Ally`.
    pub me: Actor<'a>,
    pub combat: &'a CombatState,
    pub attrs: &'a MonAttrs,
    /// Its target.
    pub current: Option<&'a RosterEntry>,
    /// The unit whose rule it is, if that is not `me`.
    pub asker: Option<&'a RosterEntry>,
    /// The other unit in the rule's trigger.
    pub other: Option<&'a RosterEntry>,
    /// The unit that a condition has found.
    pub found: Option<&'a RosterEntry>,
    /// The rule's target, once it has been picked.
    pub target: Option<&'a RosterEntry>,
    /// The hit that triggered the rule.
    pub hit_facts: Option<&'a HitFacts>,
    pub dice: Dice,
    pub answers: Option<&'a CustomAnswers>,
    /// Keeps the count of its summons for all its rules of this step.
    pub summons: Option<&'a OnceCell<SummonCount>>,
    /// The range of the rule's skill, if the rule has to look for its target.
    pub range: Option<f32>,
    /// The rule's skill if that heals, and the healing that is on its way.
    pub heal: Option<(&'a SkillDef, &'a IncomingHeals)>,
}

impl<'a> Case<'a> {
    /// With no rule to tell of.
    pub(crate) fn of(scene: &'a Scene<'a>, others: &'a dyn Others, me: &RosterEntry, dice: Dice) -> Option<Self> {
        let (attrs, combat) = others.vitals(me.who.entity)?;
        Some(Self::new(scene, others, scene.standing(others.details(me.who.entity)?.unit)?, (attrs, combat), dice))
    }

    #[inline(always)]
    pub(super) fn new(
        scene: &'a Scene<'a>,
        others: &'a dyn Others,
        me: Actor<'a>,
        (attrs, combat): (&'a MonAttrs, &'a CombatState),
        dice: Dice,
    ) -> Self {
        let current = combat.target.and_then(|target| scene.roster.present(target.id));
        let me = match me.kind.cone_edge.and_then(|_| others.details(me.seen.who.entity)) {
            Some(details) => me.looking(combat, details.movement),
            None => me,
        };
        let (asker, other, found, target, hit_facts, answers, summons, range, heal) = Default::default();
        Self {
            scene,
            others,
            me,
            combat,
            attrs,
            current,
            asker,
            other,
            found,
            target,
            hit_facts,
            dice,
            answers,
            summons,
            range,
            heal,
        }
    }

    /// Whether a condition holds of another unit. One that has no target of its own is taken to face the asker.
    pub(crate) fn holds_of(&self, other: &'a RosterEntry, condition: &dyn Condition) -> bool {
        let asker = self.asker.unwrap_or(self.me.seen);
        let Some(case) = Self::of(self.scene, self.others, other, self.dice.clone()) else { return false };
        let (current, asker) = if other.who == asker.who {
            (case.current.or(self.current.filter(|_| self.asker.is_none())), None)
        } else {
            (case.current.or(self.scene.roster.enemy(other.faction, asker.who.id)), Some(asker))
        };
        let (found, Self { hit_facts, heal, .. }) = (self.found(), self);
        condition.holds(&mut Self {
            current,
            asker,
            found,
            target: Some(other),
            hit_facts: *hit_facts,
            heal: *heal,
            ..case
        })
    }

    /// The unit for `Found`.
    pub(crate) fn found(&self) -> Option<&'a RosterEntry> {
        self.found.or(self.other)
    }

    pub(crate) fn summon_count(&self) -> u32 {
        let count = || SummonCount::take(self.scene, self.others, self.me.seen.who);
        self.summons.map_or_else(|| count().all(), |summons| summons.get_or_init(count).all())
    }

    pub(crate) fn attrs_of(&self, seen: &RosterEntry) -> Option<&'a MonAttrs> {
        self.others.vitals(seen.who.entity).map(|(attrs, _)| attrs)
    }

    /// A unit's health as a share of its full health. A rule that heals counts the healing that is on its way.
    pub(crate) fn health_of(&self, seen: &RosterEntry, attrs: &MonAttrs) -> f64 {
        self.heal.map_or(attrs.hp, |(skill, incoming)| incoming.expected_health(seen.who.id, attrs, skill))
            / attrs.hp_max
    }

    /// The unit in sight with the lowest score, of those that the rule's skill can reach.
    pub(crate) fn best<S: PartialOrd>(
        &self,
        factions: u64,
        score: impl FnMut(&RosterEntry, f32) -> Option<S>,
    ) -> Option<&'a RosterEntry> {
        self.best_of(factions, score, |_| true)
    }

    /// Any of the accepted units that [`Self::best`] looks at.
    pub(crate) fn random(&self, factions: u64, accept: impl FnMut(&'a RosterEntry) -> bool) -> Option<&'a RosterEntry> {
        // Each draws its own lot, so the order in which the index lists them does not matter.
        self.best_of(factions, |seen, _| Some(self.dice.clone().fork(seen.who.id.get()).fraction()), accept)
    }

    fn best_of<S: PartialOrd>(
        &self,
        factions: u64,
        score: impl FnMut(&RosterEntry, f32) -> Option<S>,
        mut accept: impl FnMut(&'a RosterEntry) -> bool,
    ) -> Option<&'a RosterEntry> {
        let (accept, sight) = (|seen| self.may_take(seen) && accept(seen), self.me.kind.sight(self.scene.scale));
        self.scene.best_in_sight(&self.me, factions, sight, score, accept).map(|(_, seen)| seen)
    }

    /// The nearest of the units that [`Self::best`] looks at.
    pub(crate) fn nearest(&self, factions: u64) -> Option<&'a RosterEntry> {
        self.scene
            .nearest_in_sight(&self.me, factions, self.me.kind.sight(self.scene.scale), |seen| self.may_take(seen))
    }

    /// In a fight, a monster that is not aggressive leaves bystanders alone.
    fn may_take(&self, seen: &RosterEntry) -> bool {
        let is_aggressive =
            |def| self.others.details(self.me.seen.who.entity).is_none_or(|me| me.attacks.is_aggressive(def));
        let is_fair_game = seen.faction == self.me.seen.faction
            || !self.combat.in_combat
            || self.combat.has_enemy(seen.who)
            || self.me.kind.def.as_deref().is_none_or(is_aggressive);
        is_fair_game && self.reaches(seen)
    }

    /// Whether the rule's skill, if it has one, carries to a unit.
    pub(crate) fn reaches(&self, seen: &RosterEntry) -> bool {
        self.range.is_none_or(|range| self.scene.in_range(&self.me, seen, range))
    }

    pub(crate) fn enemies(&self) -> u64 {
        self.scene.enemies_of(&self.me)
    }
}
