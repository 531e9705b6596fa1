//! What must hold at the end of every step, and once all enemies have gone.

use std::collections::{HashMap, HashSet};

use super::world::{Paused, RandomWorld, Restless, seeds};
use crate::scene::*;

/// Runs at the end of every step.
fn check_invariants(
    units: Query<(&Unit, &BattleMove, &MonAttrs, &CombatState, &Transform, Option<&ChildOf>)>,
    moved_by_the_game: Query<&Unit, Or<(With<Manual>, With<DesiredVelocity>)>>,
    rafts: Query<&Transform>,
    main_map: Res<Map>,
    maps: Query<&SiteMap, Without<Paused>>,
    in_sites: Query<(&Unit, &InSite)>,
) {
    for (unit, movement, attrs, combat, transform, child) in &units {
        let who = format!("{} {}", unit.name(), unit.id());
        let site_of = |unit: &Unit| in_sites.iter().find(|(other, _)| other.id() == unit.id()).map(|(_, site)| site.0);
        let Ok(map) = site_of(unit).map_or(Ok(&*main_map), |site| maps.get(site).map(|map| &map.0)) else { continue };
        let enemy = combat.target().and_then(|target| units.get(target).ok());
        assert!(enemy.is_none_or(|(enemy, ..)| site_of(enemy) == site_of(unit)), "{who} fights in another site");
        assert!((0.0..=attrs.hp_max()).contains(&attrs.hp()) && (0.0..=attrs.mp_max()).contains(&attrs.mp()), "{who}");
        assert_eq!(combat.is_alive(), attrs.hp() > 0.0, "{who}");
        let target = combat.target().map(|target| units.get(target).is_ok_and(|(.., combat, _, _)| combat.is_alive()));
        assert!(target.is_none_or(|alive| alive && combat.is_in_combat()), "{who} has a dead target");
        if unit.entry().is_some() && combat.is_alive() && moved_by_the_game.iter().all(|other| other.id() != unit.id())
        {
            let corners = [&[movement.position()], movement.leg()].concat();
            let body = map.body(unit.radius(), unit.moves());
            assert!(body.fits(corners[0]), "{who} is in a wall at {corners:?}");
            assert!(corners.windows(2).all(|leg| body.can_walk(leg[0], leg[1])), "{who} crosses a wall");
            let raft = child.map(|child| rafts.get(child.parent()).unwrap().translation).unwrap_or_default();
            let drawn = (raft + transform.translation).truncate();
            assert!(drawn.abs_diff_eq(corners[0], 1e-5), "{who} is drawn at {drawn}, and stands at {}", corners[0]);
        }
    }
}

/// Runs at the end of every step: a client that is sent only the components marked changed knows all that is public.
fn check_change_marks(
    units: Query<(&Unit, Ref<BattleMove>, Ref<MonAttrs>, Ref<CombatState>)>,
    mut sent: Local<HashMap<(UnitId, usize), String>>,
) {
    // Nothing is sent of a disabled unit, so all of it is sent once it is back.
    let mut last = std::mem::take(&mut *sent);
    for (unit, movement, attrs, combat) in &units {
        let route: Vec<_> = movement.route().collect();
        let walk = (movement.position(), movement.home(), movement.leg(), route, movement.motion(), movement.heading());
        let sheet = (
            attrs.hp(),
            attrs.hp_max(),
            attrs.mp(),
            Vec::from_iter(attrs.effects_in_full().map(|it| (it.name, it.stacks))),
            attrs.get("ap"),
        );
        let ledger = Vec::from_iter(combat.ledger().map(|line| (line.id(), line.cycle_damage(), line.threat())));
        let fight = (combat.state(), combat.is_in_combat(), combat.target(), combat.cycle_damage(), ledger);
        let fight = (fight, combat.awareness(), combat.last_sighting());
        let parts = [
            (movement.is_changed(), format!("{walk:?}")),
            (attrs.is_changed(), format!("{sheet:?}")),
            (combat.is_changed(), format!("{fight:?}")),
        ];
        for (index, (marked, now)) in parts.into_iter().enumerate() {
            let known = last.remove(&(unit.id(), index));
            assert!(marked || known.as_ref().is_none_or(|known| *known == now), "{known:?} became {now} unmarked");
            sent.insert((unit.id(), index), now);
        }
    }
}

#[test]
fn random_worlds_hold_together_and_come_to_rest() {
    for seed in seeds(4) {
        let mut world = RandomWorld::new(seed);
        world.scene.app.add_systems(MonsterAiStep, (check_invariants, check_change_marks).after(MonsterAiSet::Death));
        (0..300).for_each(|_| world.play_frame());
        let mut scene = world.scene;

        let mut dead = HashSet::new();
        for change in scene.events::<StateChanged>() {
            match change.state {
                LifeState::Dead => assert!(dead.insert(change.entity), "it died twice in one life"),
                _ => _ = dead.remove(&change.entity),
            }
        }
        assert_eq!(scene.count::<Died>(), scene.times(|change: &StateChanged| change.state == LifeState::Dead).len());

        for site in ["cellar", "hills"].map(|name| scene.site(name)) {
            scene.tell(SiteOrder::resume(site));
        }
        for unit in scene.units() {
            let is_lost = scene.app.world().get::<InSite>(unit).is_some_and(|site| !scene.exists(site.0));
            let has = |name: &str| scene.get::<MonAttrs>(unit).has_effect(name);
            let is_a_hero = has("charmed") || *scene.get::<Faction>(unit) != Faction::MONSTERS && !has("turncoat");
            if is_lost || is_a_hero || scene.get::<Unit>(unit).entry().is_none() {
                scene.world().despawn(unit);
            } else {
                scene.world().entity_mut(unit).remove::<(Manual, Disabled, Offstage, DesiredVelocity, GameHealth)>();
            }
        }
        scene.steps(240);
        for unit in scene.units() {
            let who = format!("{} {}", scene.get::<Unit>(unit).name(), scene.get::<Unit>(unit).id());
            // The bomb's table says that it does not heal.
            let may_be_hurt = scene.state(unit) == LifeState::Dead || scene.get::<Unit>(unit).name() == "bomb";
            assert!(may_be_hurt || scene.lost(unit) == 0.0, "{who} has lost {}", scene.lost(unit));
            assert!(!scene.fights(unit) && scene.state(unit) != LifeState::Back, "{who} is not at peace");
            assert_eq!(scene.get::<CombatState>(unit).awareness(), Awareness::Unaware, "{who}");
        }
        for unit in scene
            .units()
            .into_iter()
            .filter(|&unit| scene.app.world().get::<Restless>(unit).is_some())
            .collect::<Vec<_>>()
        {
            scene.world().despawn(unit);
        }
        scene.steps(40);
        for unit in scene.units() {
            let (movement, kind) = (scene.get::<BattleMove>(unit), scene.get::<Unit>(unit));
            assert_eq!(
                (scene.fights(unit), scene.target(unit), movement.leg()),
                (false, None, &[][..]),
                "{} {movement:?}",
                kind.name()
            );
            assert_eq!(scene.get::<CombatState>(unit).awareness(), Awareness::Unaware);
            assert_ne!(scene.state(unit), LifeState::Back);
            let world = scene.app.world();
            let map = world.get::<InSite>(unit).map_or(world.resource::<Map>(), |site| scene.get::<SiteMap>(site.0));
            let body = map.body(kind.radius(), kind.moves());
            let home = body.nearest_fit(movement.home()).unwrap();
            let free = scene.state(unit) == LifeState::Dead || scene.app.world().get::<Summon>(unit).is_some();
            let is_there = |other: Entity| other != unit && scene.at(other).distance(home) < 3.0;
            let free = free
                || scene.app.world().resource::<MonsterAiSettings>().solid && scene.units().into_iter().any(is_there);
            assert!(free || movement.position().distance(home) < 0.01, "{:?} is not at {home}", movement.position());
        }
    }
}
