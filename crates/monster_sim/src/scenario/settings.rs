//! The `settings` of a scenario.

use std::time::Duration;

use bevy_monster_ai::{MonsterAiSettings, input::Node};

const FIELDS: [&str; 13] = [
    "skipping",
    "step",
    "cycle",
    "combat_timeout",
    "pursuit_holds_combat",
    "leash",
    "give_up_after",
    "immune_going_back",
    "heal_at_home",
    "put_home",
    "corpse_time",
    "route_budget",
    "solid",
];

/// Changes those of `settings` that it names.
pub(super) fn read(node: Node, mut settings: MonsterAiSettings) -> Option<MonsterAiSettings> {
    let fields = node.fields(&FIELDS)?;

    for (name, flag) in [
        ("pursuit_holds_combat", &mut settings.pursuit_holds_combat),
        ("skipping", &mut settings.skipping),
        ("solid", &mut settings.solid),
        ("leash", &mut settings.leash),
        ("immune_going_back", &mut settings.immune_going_back),
        ("heal_at_home", &mut settings.heal_at_home),
        ("put_home", &mut settings.put_home),
    ] {
        *flag = fields.or(name, *flag, Node::boolean);
    }
    for (name, time) in [
        ("cycle", &mut settings.cycle),
        ("combat_timeout", &mut settings.combat_timeout),
        ("corpse_time", &mut settings.corpse_time),
    ] {
        *time = fields.or(name, *time, Node::seconds);
    }
    settings.step = fields.or("step", settings.step, |node| node.number(0.001..=10.0).and_then(|_| node.seconds()));
    settings.route_budget = fields.or("route_budget", settings.route_budget, |node| node.integer(1..=u32::MAX));
    settings.give_up_after = fields.get_even_none("give_up_after").and_then(patience).unwrap_or(settings.give_up_after);
    Some(settings)
}

fn patience(node: Node) -> Option<Option<Duration>> {
    if node.is_none() {
        Some(None)
    } else if node.is_text() {
        node.choice("time", &[("Never", None)])
    } else {
        node.seconds().map(Some)
    }
}
