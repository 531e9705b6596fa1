//! Monsters, skills and effects that are made of random words. Harm goes only to enemies, so every fight can end.

use fastrand::Rng;

use crate::scene::*;

/// How many there are of each: `w0` and so on are the monsters, `s0` the skills and `e0` the effects.
const ENTRIES: usize = 4;

/// In all these lists, `#` stands for the number of an entry, `H` for an action that harms, `O` for any other, and `C` for
/// a condition, each of the three after a `$`.
const HARMFUL: &[&str] = &[
    "Damage(4, 12)",
    "Damage(ap: 1, kind: Magic)",
    "Mana(-5)",
    r#"Apply("hex")"#,
    r#"Apply("charmed")"#,
    r#"Apply("turncoat")"#,
    r#"Apply("asleep")"#,
    r#"Remove("e#")"#,
    r#"Dispel("magic")"#,
    "Taunt(2)",
    "Retarget",
    "Threat(0.5)",
    "Push(6)",
    "Push(-3)",
    "Push(2, Aside)",
    "Dash",
    "Blink(Target)",
    r#"Field(effect: "hex", radius: 3, duration: 20)"#,
    r#"Use("s#")"#,
    "Chance(0.5, $H)",
    "After((0, 3), $H)",
    "To(RandomEnemy, $H)",
    "As(Summons, $H)",
];
const OTHER: &[&str] = &[
    "Heal(5)",
    r#"Apply("e#")"#,
    r#"Apply("veil")"#,
    "SetAggressive(false)",
    r#"Emit("cry")"#,
    "Blink(Home)",
    "Blink(Away(8))",
    r#"Summon(monster: "w#", lifetime: 20)"#,
    r#"Summon(monster: "rat", count: 2, free: true, lifetime: 20)"#,
    "Recall",
    "Dismiss",
    r#"Become("w#")"#,
    "Flee(2)",
    "FleeForHelp(3)",
    "KeepDistance(4)",
    "CallForHelp",
    r#"Signal("help")"#,
    "SetPhase(2)",
    "Chance(0.1, Despawn)",
    "After(1, $O)",
    "To(Master, Heal(5))",
];
const CONDITIONS: &[&str] = &[
    "Always",
    "HealthBelow(0.6)",
    "ManaBelow(0.9)",
    "AllyHealthBelow(0.7)",
    "FightTime(3)",
    "Has(Root)",
    r#"Stacks("e#", 2)"#,
    r#"EffectMissing("hex")"#,
    "Casting",
    "SummonsAtMost(1)",
    "TargetInRange(4)",
    "EnemiesWithin(6, 2)",
    "Behind",
    "CannotRetaliate",
    "Damaged",
    "HitBy(Physical)",
    "Not($C)",
    "Any([$C, $C])",
    "Of(Current, $C)",
];
const TRIGGERS: &[&str] = &[
    "Spawn",
    "Aggro",
    "Hurt",
    "Attack",
    "Kill",
    "Death",
    "AllyHurt",
    "AllyDeath",
    "SummonDeath",
    r#"Signal("help")"#,
    "GiveUp",
    "Arrive",
    "Begin",
    "End",
];
const ENEMIES: &[&str] =
    &["Current", "RandomEnemy", "NearestEnemy", "FarthestEnemy", "WeakestEnemy", "OtherEnemy", "Enemy($C)"];
const FRIENDS: &[&str] = &["Self", "Self", "Self", "Ally($C)", "Master", "Summons"];
const NATURES: &[&str] = &[
    "search_time: 4",
    "search_time: 4, steer_only: true",
    "search_time: 9, view_angle: 120",
    "pet: true, catch_up: 12",
    "aggressive: false, pet: true",
    r#"attack_type: "threat", radius: 0.9"#,
    "moves: Swim, search_time: 2",
    "profession: Remote, track_range: 6",
];

/// The effects that every world has.
const STAPLES: &str = r#"
    (name: "veil", duration: 6, statuses: Hidden), (name: "hex", duration: 4, damage: 2, slow: 0.2),
    (name: "charmed", duration: 5, harmful: true, rules: (list: (on: Begin, do: SetFaction("monsters")))),
    (name: "turncoat", duration: 5, harmful: true, rules: (list: (on: Begin, do: SetFaction("heroes")))),
    (name: "asleep", duration: 5, statuses: Stun, rules: (list: (on: Hurt, do: Remove))),"#;

/// A table file that has the entries, and a spawn point for each monster.
pub(super) fn table_file(rng: &mut Rng) -> String {
    let mut entries = |entry: fn(usize, &mut Rng) -> String| String::from_iter((0..ENTRIES).map(|n| entry(n, rng)));
    let effects = entries(|n, rng| effect(n, &rules(2, |rule| effect(0, rule), "effects", rng)));
    let monsters = entries(|n, rng| {
        let (nature, rules) = (pick(NATURES, rng), rules(7, |rule| monster(0, "", rule), "monsters", rng));
        monster(n, &nature, &rules)
    });
    let skills = entries(|n, rng| {
        let area = rng.choice(["", "area: (radius: 2),", "cast_time: 1,", "area: (radius: 3), aim: Ground,"]).unwrap();
        let skill = |actions: &str| format!(r#"(name: "s{n}", range: 7, cooldown: 3, {area} effects: [{actions}]),"#);
        let mut tries = std::iter::repeat_with(|| skill(&expand("$H, $H", rng)));
        tries.find(|skill| loads("skills", &skill.replace(&format!("name: \"s{n}"), "name: \"s0"))).unwrap()
    });
    let points = entries(|n, rng| {
        let (x, y, pack) = (rng.i8(-15..15), rng.i8(-15..15), rng.choice(["", r#"pack: "rabble""#]).unwrap());
        format!(r#"(monster: "w{n}", count: 2, at: ({x}, {y}), area: 2, respawn: 7, {pack}),"#)
    });
    format!("(effects: [{STAPLES} {effects}], skills: [{skills}], monsters: [{monsters}], spawn_points: [{points}])")
}

fn effect(number: usize, rules: &str) -> String {
    format!(r#"(name: "e{number}", duration: 4, stacking: Stack(3), tags: "magic", rules: [{rules}]),"#)
}

fn monster(number: usize, nature: &str, rules: &str) -> String {
    format!("(id: {}, name: \"w{number}\", rules: [{rules}], {nature}),", 950 + number)
}

/// Lists of one rule each, which are allowed in an `entry` of this section.
fn rules(count: usize, entry: fn(&str) -> String, section: &str, rng: &mut Rng) -> String {
    let tries = std::iter::repeat_with(|| {
        let on = if rng.bool() { format!("on: {},", pick(TRIGGERS, rng)) } else { String::new() };
        let when = if rng.bool() { "when: $C," } else { "" };
        let (target, action) = if rng.bool() { (pick(ENEMIES, rng), "$H") } else { (pick(FRIENDS, rng), "$O") };
        expand(&format!("(during: Combat, list: ({on} {when} cooldown: (2, 6), target: {target}, do: {action})),"), rng)
    });
    tries.filter(|rule| loads(section, &entry(rule))).take(count).collect()
}

/// Whether the tables accept this as entry 0 of a section.
fn loads(section: &str, entry: &str) -> bool {
    let entries = |name: &str, plain: fn(usize) -> String| {
        String::from_iter((0..ENTRIES).map(|n| if n == 0 && name == section { entry.into() } else { plain(n) }))
    };
    let (effects, monsters) = (entries("effects", |n| effect(n, "")), entries("monsters", |n| monster(n, "", "")));
    let skills = entries("skills", |n| format!(r#"(name: "s{n}", range: 7, effects: Damage(1)),"#));
    let rat = r#"(id: 1, name: "rat")"#;
    Tables::parse(&format!("(effects: [{STAPLES} {effects}], skills: [{skills}], monsters: [{monsters} {rat}])"))
        .is_ok()
}

fn pick(words: &[&str], rng: &mut Rng) -> String {
    expand(rng.choice(words).unwrap(), rng)
}

fn expand(text: &str, rng: &mut Rng) -> String {
    let mut text = text.replace('#', &rng.usize(..ENTRIES).to_string());
    for (mark, words) in [("$H", HARMFUL), ("$O", OTHER), ("$C", CONDITIONS)] {
        while text.contains(mark) {
            text = text.replacen(mark, &pick(words, rng), 1);
        }
    }
    text
}

#[test]
fn the_random_tables_have_every_word_of_the_manual() {
    let written = String::from_iter((0..12).map(|seed| table_file(&mut Rng::with_seed(seed))));
    let rows = include_str!("../../../docs/rules.md").lines().filter(|line| line.starts_with("| `"));
    let samples = rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2));
    let words = samples.map(|sample| sample.split('(').next().unwrap());
    // The worlds' fixed tables have these two.
    let words = Vec::from_iter(
        words.filter(|word| word.starts_with(char::is_uppercase) && !["Custom", "Found"].contains(word)),
    );
    assert!(words.len() > 70);
    let missing = Vec::from_iter(words.into_iter().filter(|word| !written.contains(word)));
    assert!(missing.is_empty(), "the random tables lack {missing:?}; add a sample of each to its list in this file");
}
