//! How near to its target a monster needs to be.

use crate::{
    base::Moment,
    index::Scene,
    tables::Status,
    unit::{Attacks, CombatState, MonAttrs, RuleMemory, Unit},
};

/// Its attack range, unless it is to keep further off than that. It then fights at the shortest reach of a skill that
/// carries so far, or else at the longest that it has.
#[inline(always)]
pub(super) fn fighting_range(
    scene: &Scene,
    unit: &Unit,
    combat: &CombatState,
    attrs: &MonAttrs,
    memory: Option<&RuleMemory>,
    attacks: &Attacks,
) -> f32 {
    let attack = unit.kind.range;
    let (Some(def), Some(memory), Some(tactics)) = (unit.def(), memory, &attacks.tactics) else { return attack };
    let keep_distance = tactics.stance.keep_distance;
    let is_fed_up = || {
        !attacks.stands_off(scene.clock.now) && combat.target.is_some_and(|target| combat.ledger.is_hurt_by(target.id))
    };
    if keep_distance <= attack || attrs.has_status(Status::Silence) || is_fed_up() {
        return attack;
    }
    // Only a skill that it may yet use counts, or it would stand off and do nothing.
    let rules = def.rules.lists.iter().flat_map(|list| list.rules.iter().map(move |rule| (list, rule)));
    let usable = rules.zip(&memory.own.rules_ready_at).filter(|&((list, rule), &ready_at)| {
        list.during.includes(true, true)
            && rule.on.is_none()
            && rule.runs_in(combat.phase())
            && ready_at != Moment::NEVER
    });
    let skills = usable.filter_map(|((_, rule), _)| rule.skill()).filter(|skill| skill.mana <= attrs.mp);
    let reaches = skills.map(|skill| skill.reach() * scene.scale);
    reaches.fold(attack, |best, reach| if best.min(reach) >= keep_distance { best.min(reach) } else { best.max(reach) })
}
