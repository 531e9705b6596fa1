//! Whether a monster can do harm, which decides whether it or its group has a use for a fight.

use std::sync::Arc;

use glam::Vec2;

use super::{
    Fighters,
    timers::{IN_VAIN, LONGEST_WAIT},
};
use crate::{
    base::{Millis, Moment, UnitRef},
    tables::{EffectDef, MonsterDef, Rule, Side, Status},
    unit::{Attacks, BattleMove, CombatState, Kind, MonAttrs, Pursuit, Unit},
};

/// Whether a monster can neither move nor attack. It has no use for giving up.
#[inline(always)]
pub(crate) fn is_defenceless(kind: &Kind, attrs: &MonAttrs) -> bool {
    (kind.speed == 0.0 || attrs.is_immobile()) && is_stuck_and_harmless(kind, attrs)
}

fn is_stuck_and_harmless(kind: &Kind, attrs: &MonAttrs) -> bool {
    let is_rooted_for_good = || kind.talents().iter().any(|talent| talent.statuses.has(Status::Root));
    (kind.speed == 0.0 || is_rooted_for_good()) && is_harmless(kind, attrs)
}

/// Whether a monster has neither an attack nor a rule that is for enemies.
fn is_harmless(kind: &Kind, attrs: &MonAttrs) -> bool {
    let harms = |rule: &Arc<Rule>| rule.actions.harm_anyone() || rule.skill().is_some_and(|skill| skill.reach() > 0.0);
    kind.def.as_ref().is_some_and(|def| !has_an_attack(kind, attrs) && !def.rules.rules().any(harms))
}

#[inline(always)]
fn has_an_attack(kind: &Kind, attrs: &MonAttrs) -> bool {
    let attack = kind.def.as_ref().map(|def| &def.attack);
    attack.is_some_and(|attack| attack.is_made && (attack.actions.is_some() || attrs.power() != [0.0; 2]))
}

/// Whether an enemy that it gets to could come to harm, if only by its aura or its summons.
pub(crate) fn is_a_danger(kind: &Kind, attrs: &MonAttrs) -> bool {
    let has_an_aura = |talent: &Arc<EffectDef>| talent.aura.as_ref().is_some_and(|(area, _)| area.on == Side::Enemies);
    let summons = |def: &Arc<MonsterDef>| def.rules.rules().any(|rule| rule.actions.summon());
    !is_harmless(kind, attrs) || kind.talents().iter().any(has_an_aura) || kind.def.as_ref().is_some_and(summons)
}

/// Whether it is of use to its group that a fighter can reach an enemy. The harm in a rule may never come about, so one with
/// no plain attack must do some early in the fight.
#[inline(always)]
pub(super) fn is_armed(
    unit: &Unit,
    (combat, attacks, movement, attrs): (&CombatState, &Attacks, &BattleMove, &MonAttrs),
    others: &Fighters,
    now: Moment,
) -> bool {
    let has_hurt = |enemy: UnitRef| others.get(enemy.entity).is_ok_and(|(_, it, _)| it.ledger.is_hurt_by(unit.who.id));
    let is_early = || {
        let is_on_its_way = movement.pursuit == Pursuit::Reachable && movement.drift != Vec2::ZERO;
        let longest_walk = if is_on_its_way { (1000.0 * unit.kind.track / unit.kind.speed) as u32 } else { 0 };
        now.since(combat.engaged_at) <= Millis::from(IN_VAIN + longest_walk.min(LONGEST_WAIT))
    };
    has_an_attack(&unit.kind, attrs)
        || attacks.last_victim.is_some() && attacks.struck_at >= combat.engaged_at
        || combat.ledger.enemies().any(|line| has_hurt(line.who))
        || is_early() && is_a_danger(&unit.kind, attrs)
}
