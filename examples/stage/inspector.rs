//! The panel that tells what one unit is, and why it does what it does.

use std::{cmp::Reverse, f32::consts::FRAC_PI_2};

use bevy::prelude::*;
use bevy_monster_ai::{MonsterAiSet, MonsterAiStep, Motion, Reason, RuleFired, Slot, prelude::*};

use super::{
    canvas::{Canvas, Layer},
    controls::Selected,
    figures::{Shown, ShownItem},
    hud::{heading, label},
    palette,
};

#[derive(Component, Clone, Copy)]
enum Field {
    Title,
    Kind,
    Why,
    Attributes,
    Slots,
    Ledger,
}

#[derive(Component)]
struct HealthBar;

/// The slot and the rule that fired last. The plugin shows each for one step only.
#[derive(Component, Default)]
struct Memory {
    slot: Option<usize>,
    rule: Option<String>,
}

pub(super) fn plugin(app: &mut App) {
    app.register_required_components::<Unit, Memory>()
        .add_systems(MonsterAiStep, remember_slots.after(MonsterAiSet::CallRespond))
        .add_systems(Update, inspect.in_set(Layer::Air))
        .add_observer(|fired: On<RuleFired>, mut memories: Query<&mut Memory>| {
            if let Ok(mut memory) = memories.get_mut(fired.entity) {
                memory.rule = Some(fired.rule.to_string());
            }
        });
}

pub(super) fn panel() -> impl Bundle {
    let field = |field| (field, label("", palette::TEXT, 12.0));
    let bar = |width, color| (Node { width: percent(width), height: px(5), ..default() }, BackgroundColor(color));
    let column = Node { flex_direction: FlexDirection::Column, row_gap: px(3), ..default() };
    (
        Node { flex_grow: 1.0, min_height: px(0), overflow: Overflow::clip(), ..column },
        children![
            (Field::Title, label("", palette::TEXT, 18.0)),
            (Field::Kind, label("", palette::MUTED, 12.0)),
            (bar(100, palette::INK), children![(HealthBar, bar(0, palette::HARM))]),
            heading("WHY"),
            field(Field::Why),
            heading("ATTRIBUTES"),
            field(Field::Attributes),
            heading("SLOTS"),
            field(Field::Slots),
            heading("LEDGER         cycle  fight threat"),
            field(Field::Ledger),
        ],
    )
}

fn remember_slots(mut units: Query<(&AiSlots, &mut Memory), Changed<AiSlots>>) {
    for (slots, mut memory) in &mut units {
        memory.slot = slots.fired().or(memory.slot);
    }
}

/// Until a unit is clicked, this shows the mightiest monster in the fight.
fn inspect(
    selected: Res<Selected>,
    units: Query<Shown, Without<InSite>>,
    minds: Query<(&AiSlots, &BattleMove, &Memory)>,
    mut fields: Query<(&Field, &mut Text, &mut TextColor)>,
    bar: Single<(&mut Node, &mut BackgroundColor), With<HealthBar>>,
    mut canvas: ResMut<Canvas>,
) {
    let interest = |unit: &ShownItem| {
        let (fights, is_hero) = (unit.state.target().is_some(), *unit.faction == Faction::HEROES);
        (unit.state.is_alive(), fights, fights != is_hero, unit.attrs.hp_max() as u64, Reverse(unit.unit.id()))
    };
    let chosen = selected.0.and_then(|entity| units.get(entity).ok());
    let Some(shown) = chosen.or_else(|| units.iter().max_by_key(interest)) else { return };
    let Ok((slots, movement, memory)) = minds.get(shown.entity) else { return };
    let name = |entity| units.get(entity).map_or("(gone)".into(), |unit| unit.title());

    for (field, mut text, mut color) in &mut fields {
        let lines = match field {
            Field::Title => {
                color.set_if_neq(TextColor(shown.color()));
                vec![name(shown.entity)]
            }
            Field::Kind => kind(&shown),
            Field::Why => why(shown.state, movement, memory, name),
            Field::Attributes => attributes(shown.attrs),
            Field::Slots => slots.iter().enumerate().map(|(index, slot)| slot_line(index, slot, memory)).collect(),
            Field::Ledger => ledger(shown.state, name),
        };
        text.set_if_neq(Text(if lines.is_empty() { "none".into() } else { lines.join("\n") }));
    }
    let (mut node, mut color) = bar.into_inner();
    (node.width, color.0) = (percent(100.0 * shown.attrs.hp_fraction()), shown.color());

    let (pixel, color) = (canvas.pixel, if selected.0.is_some() { palette::TEXT } else { palette::MUTED });
    let radius = 1.3 * shown.radius(&canvas) + 8.0 * pixel;
    for corner in [0.5, 1.5, 2.5, 3.5].map(|quarters| quarters * FRAC_PI_2) {
        canvas.arc(shown.at(), radius, (corner - 0.25, corner + 0.25), |_| 1.5 * pixel, color);
    }
}

fn kind(ShownItem { unit, attrs, .. }: &ShownItem) -> Vec<String> {
    let entry = format!("Level {} {} {:?}, class {}", unit.level(), unit.rank(), unit.profession(), unit.class());
    let mut pools = format!("{:.0} / {:.0} hp", attrs.hp().ceil(), attrs.hp_max());
    if attrs.mp_max() > 0.0 {
        pools += &format!("   {:.0} / {:.0} mp", attrs.mp(), attrs.mp_max());
    }
    vec![if unit.entry().is_some() { entry } else { "Player".into() }, pools]
}

fn why(state: &CombatState, movement: &BattleMove, memory: &Memory, name: impl Fn(Entity) -> String) -> Vec<String> {
    let mood = if state.is_in_combat() { format!("in combat, phase {}", state.phase()) } else { "at peace".into() };
    let reason = match state.reason() {
        Reason::Answered(caller, slot) => format!("answered {}, slot {slot}", name(caller)),
        Reason::Alerted(ally) => format!("alerted by {}", name(ally)),
        Reason::Helped(ally) => format!("helps {}", name(ally)),
        reason => reason.to_string(),
    };
    let legs = match movement.motion() {
        Motion::Moving => "moving".into(),
        Motion::Stopped(stop) => format!("stopped: {stop}"),
        _ => "idle".into(),
    };
    let mut lines = vec![
        format!("state   {}, {mood}", state.state()),
        format!("target  {}", state.target().map_or("none".into(), &name)),
        format!("reason  {reason}"),
        format!("legs    {legs}"),
    ];
    lines.extend(memory.rule.iter().map(|rule| format!("rule    {rule}")));
    lines
}

fn attributes(attrs: &MonAttrs) -> Vec<String> {
    let shown = attrs.iter().filter(|&(name, value)| value != 0.0 && !name.ends_with("_max"));
    let values = shown.map(|(name, value)| {
        let bonus = attrs.bonus(name).filter(|&bonus| bonus != 0.0).map(|bonus| format!("({:+})", rounded(bonus)));
        format!("{name:16}{:7} {}", rounded(value), bonus.unwrap_or_default())
    });
    values.chain(attrs.effects_in_full().map(|effect| format!("effect: {} x{}", effect.name, effect.stacks))).collect()
}

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

fn slot_line(index: usize, slot: Slot, memory: &Memory) -> String {
    format!("{index}  {:12}{}", slot.to_string(), if memory.slot == Some(index) { "<- fired last" } else { "" })
}

fn ledger(state: &CombatState, name: impl Fn(Entity) -> String) -> Vec<String> {
    let mut entries: Vec<_> = state.ledger().collect();
    entries.sort_by(|one, other| other.threat().total_cmp(&one.threat()));
    let lines = entries.into_iter().take(5).map(|entry| {
        let (cycle, fight, threat) = (entry.cycle_damage(), entry.total_damage(), entry.threat());
        format!("{:14.14}{cycle:6.0}{fight:7.0}{threat:7.0}", name(entry.entity()))
    });
    lines.collect()
}
