//! How near to its target a monster needs to be.

use crate::{
    index::Scene,
    tables::Status,
    unit::{CombatState, MonAttrs, RuleMemory, Unit},
    zone::NEVER,
};

/// Its attack range, unless it is to keep further off than that. It then fights at the shortest reach of a skill that
/// carries so far, or else at the longest that it has.
pub(super) fn fighting_range(
    scene: &Scene,
    unit: &Unit,
    combat: &CombatState,
    attrs: &MonAttrs,
    memory: Option<&RuleMemory>,
    keep_distance: f32,
) -> f32 {
    let attack = unit.kind.range;
    let Some((def, memory)) = unit.def().zip(memory) else { return attack };
    if keep_distance <= attack || attrs.has_status(Status::Silence) {
        return attack;
    }
    // Only a skill that it may yet use counts, or it would stand off and do nothing.
    let rules = def.rules.iter().flat_map(|list| list.rules.iter().map(move |rule| (list, rule)));
    let usable = rules.zip(&memory.rules_ready_at).filter(|&((list, rule), &ready_at)| {
        list.during.includes(true) && rule.on.is_none() && rule.runs_in(combat.phase()) && ready_at != NEVER
    });
    let skills = usable.filter_map(|((_, rule), _)| rule.skill()).filter(|skill| skill.mana <= attrs.mp);
    let reaches = skills.map(|skill| skill.reach() * scene.scale);
    reaches.fold(attack, |best, reach| if best.min(reach) >= keep_distance { best.min(reach) } else { best.max(reach) })
}
