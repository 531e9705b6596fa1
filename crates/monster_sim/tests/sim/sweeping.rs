use std::collections::BTreeMap;

use crate::workshop::{Workshop, says};

/// Each deals 10 a second at level 1. The knight needs 5 blows, and the rat 15.
fn duel(more: &str) -> String {
    format!(
        r#"(
            duration: 30,
            factions: {{"birds": []}},
            monsters: [
                (id: 1, name: "rat", attrs: {{"hp_max": 50}}),
                (id: 2, name: "knight", faction: "heroes", attrs: {{"hp_max": 150}}),
                (id: 3, name: "crow", faction: "birds"),
            ],
            spawns: [(label: "foe", monster: 1, at: (0, 0)), (monster: 2, at: (1, 0)), (monster: 3, at: (9, 9))],
            expect: [(time: 0, count: 99)],
            {more}
        )"#
    )
}

fn rows(text: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// These columns of each row, between spaces.
fn sweep(scenario: &str, options: &str, columns: &str) -> Vec<String> {
    let text = Workshop::with(scenario).prints(format!("sweep s.ron --seeds 2 --csv - {options}").trim());
    rows(&text).iter().map(|row| Vec::from_iter(columns.split(' ').map(|name| &*row[name])).join(" ")).collect()
}

#[test]
fn levels_and_ranks_apply_to_the_enemies_unless_units_are_named() {
    let columns = "rank level wins losses time_to_kill time_to_lose";
    assert_eq!(
        sweep(&duel(""), "--levels 1..2 --ranks normal,elite", columns),
        ["Normal 1 2 0 4 ", "Normal 2 0 2  7", "Elite 1 0 2  9", "Elite 2 0 2  4"]
    );
    assert_eq!(sweep(&duel(""), "--levels 1,5 --units knight", "level time_to_kill"), ["1 4", "5 0"]);
    assert_eq!(sweep(&duel(""), "--levels 2 --units foe,2", "time_to_kill"), ["4"]);
}

#[test]
fn any_attribute_can_vary() {
    let options = "--vary rat.hp_max=10..30:10 --vary 2.ap=5,10";
    assert_eq!(
        sweep(&duel(""), options, "rat.hp_max knight.ap time_to_kill"),
        ["10 5 1", "10 10 0", "20 5 3", "20 10 1", "30 5 5", "30 10 2"]
    );
}

#[test]
fn a_row_has_the_interval_and_the_damage() {
    let columns = "fights win_rate win_rate_low win_rate_high hero_damage damage_by_unit damage_by_skill";
    assert_eq!(sweep(&duel(""), "", columns), ["2 1 0.3424 1 50 foe: 50; knight: 50 attack: 100"]);
    let damage = Workshop::with(&duel("")).prints("sweep s.ron --damage-csv -");
    assert_eq!(damage, "rank,level,side,unit,skill,damage\n,,heroes,knight,attack,50\n,,enemies,foe,attack,50\n");
}

#[test]
fn a_fight_goes_on_while_more_can_come() {
    let outcome = |more: &str| sweep(&duel(more), "", "wins timeouts time_to_kill").concat();
    assert_eq!(outcome("waves: [(start: 10, monster: 1, at: (0, 0))]"), "2 0 14");
    assert_eq!(outcome("waves: [(start: 40, monster: 1, at: (0, 0))]"), "2 0 4");
    assert_eq!(outcome("script: [(time: 20, action: Spawn(monster: 1, at: (0, 0)))]"), "2 0 24");
    assert_eq!(outcome(r#"script: [(time: 20, action: Revive(unit: "knight#1"))]"#), "2 0 4");
    assert_eq!(outcome("spawn_points: [(monster: 1, at: (50, 0), respawn: 100)]"), "0 2 ");
}

#[test]
fn a_fight_waits_for_dormant_monsters_and_not_for_a_spawn_point_that_has_gone() {
    let outcome = |more: &str| sweep(&duel(more), "", "wins timeouts time_to_kill").concat();
    let far = r#"spawn_points: [(name: "den", monster: 1, at: (50, 0), respawn: Never, active_within: 5)],"#;
    assert_eq!(outcome(far), "0 2 ");
    let removed = far.replace("Never", "9") + r#"script: [(time: 8, action: RemoveSpawnPoint(name: "den"))]"#;
    assert_eq!(outcome(&removed), "2 0 4");
    let unloaded = r#"sites: [(name: "cave", spawn_points: [(monster: 1, at: (0, 0))])],
        script: [(time: 8, action: UnloadSite(site: "cave"))]"#;
    assert_eq!(outcome(unloaded), "2 0 8");
}

#[test]
fn a_fight_waits_for_what_a_death_sets_off() {
    let outcome = |action: &str| {
        let rat = format!(r#"name: "rat", rules: [(list: [(on: Death, target: Current, do: {action})])],"#);
        let more = r#"(id: 4, name: "dragon", attrs: {"hp_max": 900, "ap": 90}), (id: 3,"#;
        sweep(&duel("").replace(r#"name: "rat","#, &rat).replace("(id: 3,", more), "", "wins losses").concat()
    };
    assert_eq!(outcome("Damage(1)"), "2 0");
    assert_eq!(outcome("Damage(999)"), "0 2");
    assert_eq!(outcome("After(3, Damage(999))"), "0 2");
    assert_eq!(outcome(r#"Summon(monster: "dragon")"#), "0 2");
}

#[test]
fn a_charm_decides_a_fight_only_if_it_lasts() {
    let outcome = |duration: &str| {
        let charm = format!(
            r#"effects: [(name: "charm", {duration} rules: [(list: [(on: Begin, do: SetFaction("heroes"))])])],
            script: [(time: 1, action: AddEffect(unit: "foe", effect: "charm"))]"#
        );
        sweep(&duel(&charm), "", "wins hero_damage").concat()
    };
    assert_eq!([outcome("duration: 3,"), outcome("")], ["2 50", "2 20"]);
}

#[test]
fn a_change_of_side_that_is_undone_decides_nothing() {
    let charm = r#"effects: [(name: "charm", rules: [(list: [(on: Begin, do: SetFaction("heroes"))])])],
        script: [
            (time: 1, action: AddEffect(unit: "foe", effect: "charm")),
            (time: 4, action: RemoveEffect(unit: "foe", effect: "charm")),
        ]"#;
    assert_eq!(sweep(&duel(charm), "", "wins hero_damage"), ["2 50"]);
}

#[test]
fn a_surrender_decides_a_fight_unless_it_is_feigned() {
    let outcome = |more: &str| {
        let rule = format!(r#"(when: HealthBelow(0.7), once: true, do: [SetFaction("heroes"), {more}])"#);
        let rat = format!(r#"name: "rat", rules: [(list: [{rule}])],"#);
        sweep(&duel("").replace(r#"name: "rat","#, &rat), "", "wins hero_damage").concat()
    };
    assert_eq!([outcome(""), outcome(r#"After(2, SetFaction("monsters"))"#)], ["2 20", "2 50"]);
}

#[test]
fn a_decided_fight_ends_at_once() {
    let late_blow = duel(r#"script: [(time: 5, action: Hit(by: "foe", target: "knight#1", damage: 9))]"#);
    assert_eq!(sweep(&late_blow, "", "enemy_damage"), ["50"]);
}

#[test]
fn threads_and_shards_change_no_byte() {
    let shop = Workshop::with(&duel("").replace(r#""hp_max": 50"#, r#""hp_max": 70, "critical": 0.5, "dodge": 0.3"#));
    for file in ["--csv", "--damage-csv"] {
        let csv = |options: String| shop.prints(&format!("sweep s.ron --levels 1..3 --seeds 6 {file} - {options}"));
        let whole = csv("--threads 1".into());
        assert_eq!(csv("--threads 3".into()), whole);
        for parts in [2, 5] {
            assert_eq!(String::from_iter((1..=parts).map(|part| csv(format!("--shard {part}/{parts}")))), whole);
        }
    }
}

#[test]
fn names_stay_text_in_csv_and_html() {
    let name = r#"=1+1,<b>"x""#;
    let text = duel(r#"ranks: {"@<i>": {}}"#).replace(r#""knight""#, &format!("{name:?}"));
    let shop = Workshop::with(&text);
    shop.prints(&format!("sweep s.ron --seeds 1 --ranks @<i> --vary {name}.ap=9,10 --csv a --damage-csv b --html c"));
    let (row, damage) = (&rows(&shop.read("a"))[0], &rows(&shop.read("b"))[0]);
    assert_eq!([&row["rank"], &row[&format!("'{name}.ap")], &damage["unit"]], ["'@<i>", "9", &format!("'{name}")]);
    assert!(row["damage_by_unit"].starts_with("'="));
    let page = shop.read("c");
    says(&page, &["=1+1,&lt;b&gt;&quot;x&quot;", "@&lt;i&gt;"]);
    assert!(!page.contains("<b>") && !page.contains("<i>"));
}

#[test]
fn the_page_has_three_charts_and_needs_no_other_file() {
    let page = Workshop::with(&duel("")).prints("sweep s.ron --levels 1..3 --seeds 1 --html -");
    says(&page, &["Win rate", "Time to kill by level", "Health over a typical fight"]);
    assert_eq!(
        ["<svg role=\"img\"", "<li class=\"cell", "<summary>level "].map(|it| page.matches(it).count()),
        [2, 3, 3]
    );
    assert!(["src=", "href=", "url(", "<script", "NaN"].iter().all(|text| !page.contains(text)));
}

#[test]
fn bad_options_are_refused_with_the_cause() {
    let shop = Workshop::with(&duel(""));
    for (options, cause) in [
        ("--levels 0..3", "from 1"),
        ("--levels 5..2", "does not go upwards"),
        ("--levels 1..1e18", "limit of 10000 values"),
        ("--levels 1,1", "twice"),
        ("--ranks eilte", "did you mean \"Elite\"?"),
        ("--levels 1 --units fo", "did you mean \"foe\"?"),
        ("--units foe", "neither is given"),
        ("--vary rat=1", "monster.attribute=values"),
        ("--vary rta.ap=1", "did you mean \"rat\"?"),
        ("--vary rat.hp=1", "did you mean \"hp_max\"?"),
        ("--vary rat.dodge=0,50", "write 0.5 for 50%"),
        ("--vary rat.dodge=0..0.5", "needs a step"),
        ("--vary rat.ap=NaN", "not a number"),
        ("--vary rat.ap=1..999 --levels 1..999", "the limit is 100000"),
        ("--levels 1..999 --seeds 99999", "the limit is 10000000"),
        ("--shard 0/2", "from 1 to n"),
        ("--seeds 0", "--seeds"),
    ] {
        shop.refuses(&format!("sweep s.ron {options}"), &[cause]);
    }
    Workshop::with("(duration: 1)").refuses("sweep s.ron", &["has no heroes"]);
}

#[test]
fn spawn_points_and_waves_take_the_level_too() {
    let wave = duel("waves: [(start: 10, monster: 1, at: (0, 0))]").replace(r#""hp_max": 150"#, r#""hp_max": 900"#);
    assert_eq!(sweep(&wave, "--levels 1,2", "hero_damage"), ["100", "200"]);
    let point =
        r#"script: [(time: 10, action: AddSpawnPoint(point: (name: "den", monster: 1, at: (0, 0), respawn: Never)))]"#;
    let added = wave.replace("waves: [(start: 10, monster: 1, at: (0, 0))]", point);
    assert_eq!(sweep(&added, "--levels 1,2 --ranks normal", "hero_damage"), ["100", "200"]);
}

#[test]
fn a_byte_order_mark_is_an_option_and_comes_once_in_joined_shards() {
    let shop = Workshop::with(&duel("").replace("knight", "骑士"));
    let plain = shop.prints("sweep s.ron --seeds 1 --levels 1,2 --csv -");
    assert!(plain.contains("骑士") && !plain.contains('\u{feff}'));
    let shard = |part| shop.prints(&format!("sweep s.ron --seeds 1 --levels 1,2 --csv - --bom --shard {part}/2"));
    assert_eq!(shard(1) + &shard(2), format!("\u{feff}{plain}"));
}

#[test]
fn a_resistance_can_vary_below_zero_and_each_source_of_damage_is_told_apart() {
    let scenario = r#"(
        duration: 1.5,
        elements: "fire",
        effects: [
            (name: "thorns", rules: (list: (on: Hurt, do: To(Found, Damage(hit: 1, kind: Pure))))),
            (name: "embers", damage: 3),
        ],
        monsters: [
            (id: 1, name: "imp", attack: Damage(flat: 2, element: "fire"), attack_cooldown: 9, talents: "thorns", rules: (list: (
                name: "curse", once: true, do: [Damage(4), Field(effect: "embers", radius: 1, duration: 1)],
            ))),
            (id: 2, name: "knight", faction: "heroes", attack_cooldown: 9),
        ],
        spawns: [(monster: 1, at: (0, 0)), (monster: 2, at: (1, 0))],
    )"#;
    assert_eq!(
        sweep(scenario, "--vary knight.fire_resist=-1,0.5", "damage_by_skill"),
        ["attack: 14; curse: 4; embers: 3; thorns: 10", "attack: 11; curse: 4; embers: 3; thorns: 10"]
    );
}
