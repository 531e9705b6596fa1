//! Saves that release 0.1.1 wrote of the fight in `keep.rs`. The files must stay as they are.

use std::time::Duration;

use super::keep;
use crate::scene::*;

fn restored(snapshot: &Snapshot) -> Scene {
    let mut scene = keep::empty();
    snapshot.restore(scene.world(), []).unwrap();
    scene
}

/// The fight as the file has it, and as it is once this release has saved that again.
fn fights() -> [Scene; 2] {
    let mut old = restored(&Snapshot::from_bytes(include_bytes!("keep.save")).unwrap());
    let again = Snapshot::take(old.world()).unwrap().to_bytes();
    assert_eq!(again[20], 2, "the format");
    [old, restored(&Snapshot::from_bytes(&again).unwrap())]
}

fn cast(scene: &Scene) -> [Entity; 8] {
    scene.units().try_into().unwrap()
}

fn effects(scene: &Scene, unit: Entity) -> Vec<(&str, u32, Option<u64>, Option<Entity>, f64)> {
    let all = scene.get::<MonAttrs>(unit).effects_in_full();
    all.map(|it| (it.name, it.stacks, it.time_left.map(|left| left.as_secs()), it.source, it.shield)).collect()
}

#[test]
fn every_unit_has_its_id_place_and_health() {
    for scene in fights() {
        let facts = cast(&scene).map(|unit| {
            let who = scene.get::<Unit>(unit);
            (who.id().get(), who.name(), scene.drawn(unit).into(), scene.hp(unit), scene.site_of(unit))
        });
        let expected = [
            (1, "player", (-10.0, 5.0), 981.0, None),
            (2, "hound", (-10.0, 8.5), 100.0, None),
            (3, "rat", (-1.5, -15.0), 100.0, None),
            (4, "lich", (-10.0, 10.0), 380.0, None),
            (5, "rat", (-15.0, -15.0), 0.0, None),
            (6, "rat", (3.0, 3.0), 100.0, Some("cellar")),
            (7, "rat", (-15.0, -5.0), 100.0, None),
            (8, "rat", (15.0, 15.0), 100.0, None),
        ];
        assert_eq!((facts, scene.now()), (expected, 3.5));
    }
}

#[test]
fn the_lich_has_its_cast_cooldowns_mana_phase_and_enemies() {
    for scene in fights() {
        let ([hero, hound, _, lich, ..], clock) = (cast(&scene), scene.app.world().resource());
        let bolt = scene.get::<Attacks>(lich).cast(clock).unwrap();
        assert_eq!((bolt.skill, bolt.target, bolt.time_left), ("bolt", hero, Duration::from_millis(3500)));
        let cooldowns = ["blaze", "bolt"].map(|skill| scene.get::<Attacks>(lich).cooldown(skill, clock).as_secs_f32());
        assert_eq!((cooldowns, scene.get::<MonAttrs>(lich).mp()), ([26.5, 17.0], 40.0));

        let combat = scene.get::<CombatState>(lich);
        let ledger = Vec::from_iter(combat.ledger().map(|line| (line.entity(), line.total_damage(), line.threat())));
        assert_eq!((combat.target(), combat.phase()), (Some(hero), 2));
        assert_eq!(ledger, [(hero, 120.0, 120.0), (hound, 0.0, 0.0)]);
        assert_eq!(scene.get::<Monster>(lich).pack_name(), Some("court"));
    }
}

#[test]
fn effects_have_their_stacks_times_sources_and_shields() {
    for scene in fights() {
        let [hero, _, _, lich, _, cellar_rat, ..] = cast(&scene);
        assert_eq!(
            effects(&scene, hero),
            [("scorched", 1, None, Some(lich), 0.0), ("rot", 2, Some(28), Some(lich), 0.0)]
        );
        assert_eq!(effects(&scene, lich), [("rage", 1, None, None, 0.0)]);
        assert_eq!(effects(&scene, cellar_rat), [("ward", 1, Some(20), None, 25.0)]);
    }
}

#[test]
fn the_pet_the_corpse_the_door_and_the_field_are_there() {
    for scene in fights() {
        let ([hero, hound, runner, lich, corpse, ..], world) = (cast(&scene), scene.app.world());
        assert_eq!((scene.get::<Summon>(hound).master(), scene.target(hound)), (hero, Some(lich)));
        assert_eq!(scene.get::<Faction>(hound), &Faction::HEROES);
        let rat = scene.get::<Unit>(corpse);
        assert_eq!((scene.state(corpse), rat.level().get(), rat.rank()), (LifeState::Dead, 3, &Rank::Elite));
        assert!(world.entity(runner).contains::<KeepCorpse>());

        let map = world.resource::<Map>();
        assert_eq!(map.get(map.cell_at(vec2(10.0, 10.0))), Cell::Wall);
        let fields = world.resource::<GroundFields>().iter();
        let fields =
            Vec::from_iter(fields.map(|it| (it.effect(), it.owner(), it.footprint().at, it.ends_at().as_secs())));
        assert_eq!(fields, [("scorched", lich, vec2(-10.0, 5.0), 15)]);
    }
}

#[test]
fn what_was_to_come_comes_on_time_and_nothing_comes_twice() {
    for mut scene in fights() {
        let [_, _, _, _, corpse, ..] = cast(&scene);
        scene.run_to(14.0);
        assert_eq!(scene.times(|used: &SkillUsed| &*used.skill == "bolt"), [6.5]);
        assert_eq!(scene.times(|_: &Emitted| true), [8.0], "the `After`, and no second roar");
        let comes = |origin| scene.times(|new: &Spawned| !new.restored && new.origin.as_deref() == Some(origin));
        assert_eq!(["nest", "raid", "throne", "hole"].map(comes), [vec![11.5], vec![13.0], vec![], vec![]]);
        assert_eq!((scene.exists(corpse), scene.get::<Unit>(scene.units()[7]).id().get()), (false, 9));
    }
}

#[test]
fn the_paused_site_stands_still_until_it_is_resumed() {
    for mut scene in fights() {
        let cellar_rat = cast(&scene)[5];
        scene.run_to(30.0);
        assert_eq!(effects(&scene, cellar_rat)[0].2, Some(20));
        scene.tell(SiteOrder::resume(scene.site("cellar")));
        scene.run_to(51.0);
        assert_eq!(scene.times(|emitted: &Emitted| &*emitted.name == "ward ends").len(), 1);
    }
}

#[test]
fn the_monster_that_waited_for_a_route_finishes_its_leg_and_its_errand() {
    for scene in fights() {
        let mut scene = scene.set(|settings| settings.route_budget = 50);
        let runner = cast(&scene)[2];
        assert_eq!(scene.get::<BattleMove>(runner).leg(), [vec2(-0.439_339_82, -13.939_34)]);
        scene.run_until(60.0, |scene| scene.count::<Arrived>() > 0);
        assert_eq!(scene.at(runner), vec2(15.0, -15.0));
    }
}

#[test]
fn the_events_that_were_waiting_fire_after_the_load() {
    let old = Snapshot::from_bytes(include_bytes!("among_events.save")).unwrap();
    for snapshot in [old, keep::among_events()] {
        let scene = restored(&snapshot);
        let [hero, _, _, lich, ..] = cast(&scene);
        let [died] = &scene.events::<Died>()[..] else { panic!("the lich does not die once") };
        assert_eq!((died.entity, died.unit.name(), died.killer), (lich, "lich", Some(hero)));
        assert_eq!((died.position, died.attackers[0].total_damage()), (vec2(-10.0, 10.0), 1120.0));
        let broken = &scene.events::<Interrupted>()[0];
        assert_eq!((broken.skill.as_deref(), broken.reason), (Some("bolt"), Reason::Killed));
        assert_eq!((scene.events::<StateChanged>()[0].state, scene.count::<Damaged>()), (LifeState::Dead, 0));
    }
}

#[test]
fn the_serde_form_has_the_same_fight_with_its_attachment() {
    let (gold, snapshot): (u32, Snapshot) = ron::from_str(include_str!("keep.ron")).unwrap();
    assert_eq!((gold, snapshot.attachment()), (25, &b"chapter 2"[..]));
    assert_eq!(snapshot.sites().unwrap(), ["cellar"]);
    let [mut from_the_file, _] = fights();
    assert_eq!(restored(&snapshot).describe(), from_the_file.describe());
}
