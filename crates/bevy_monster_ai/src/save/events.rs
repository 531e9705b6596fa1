//! The events that had yet to fire when an observer of an earlier one took the snapshot. They are part of format 1.

use super::{
    SaveError,
    codec::{Loaded, Reader, Save, Writer, enums, structs},
};
use crate::{
    events::*,
    scratch::{Report, Wound},
    tables::DamageKind,
};

enums! {
    Report {
        0 LifeBegan(entity), 1 FirstTarget(entity, target), 2 Spawned(event), 3 Died(event), 4 StateChanged(event),
        5 CombatChanged(event), 6 TargetChanged(event), 7 Called(event), 8 Answered(event), 9 WindingUp(event),
        10 Interrupted(event), 11 Attacked(event), 12 SkillUsed(event), 13 Damaged(event), 14 Healed(event),
        15 EffectChanged(event), 16 RuleFired(event), 17 Emitted(event), 18 Arrived(event), 19 Halted(event),
        20 Fault(event), 21 SkillWithheld(event), 22 Displaced(event), 23 Hurt(wound), 24 Struck(wound),
        25 Fell(wound), 26 Signalled(entity, name), 27 FieldChanged(event), 28 Refused(event), 29 Transformed(event),
        30 AwarenessChanged(event),
    }
    DamageKind { 0 Physical, 1 Magic, 2 Pure }
    Outcome { 0 Normal, 1 Critical, 2 Dodged, 3 Immune }
}
structs! {
    Spawned { entity, unit, position, summoner, origin, respawned, restored }
    Died { entity, unit, position, killer, attackers }
    StateChanged { entity, state, reason }
    CombatChanged { entity, in_combat, reason }
    AwarenessChanged { entity, awareness, reason }
    TargetChanged { entity, target, reason }
    Called { entity, target, class, slot }
    Answered { entity, caller, target, slot }
    WindingUp { entity, target, skill, duration, area, lands_at, footprint, follows_target }
    Interrupted { entity, skill, reason }
    Attacked { entity, target, kind, power }
    SkillUsed { entity, skill, target, area, footprint, victims }
    Damaged { entity, by, amount, outcome, cause, kind, element, absorbed }
    Healed { entity, by, amount, cause }
    EffectChanged { entity, effect, stacks, by }
    RuleFired { entity, effect, rule, target, phase }
    Emitted { entity, name, target }
    Arrived { entity, position }
    Halted { entity, stop }
    Displaced { entity, from, to, reason, is_for_the_game }
    FieldChanged { entity, field, is_there }
    Refused { entity, by, effect }
    Transformed { entity, old, unit }
    Wound { victim, by, hit_facts }
    Fault { entity, message }
    SkillWithheld { entity, skill, reason }
}
