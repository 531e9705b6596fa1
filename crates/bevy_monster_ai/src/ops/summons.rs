//! Making summons.

use bevy_transform::components::Transform;
use glam::Vec2;

use super::{Batch, sites::spawn_in, skills::Skills, units::Units};
use crate::{
    base::{Dice, Millis, Purpose, UnitRef},
    rules::{Activation, Others, SummonCount, Summoning, actions::summon::lineage},
    unit::{Monster, SpawnSlot},
    world::Pack,
};

impl Units<'_, '_> {
    /// The living summons that follow a master, in id order.
    pub(crate) fn followers(&self, master: UnitRef) -> Vec<UnitRef> {
        let summons = self.groups().summons_of(master.id);
        let mut living: Vec<_> = summons.filter(|summon| self.roster.present(summon.id).is_some()).collect();
        living.sort();
        living
    }

    /// A place at a master's side that no wall parts from it.
    pub(crate) fn place_beside(&self, master: UnitRef, dice: &mut Dice) -> Option<Vec2> {
        let (scene, centre) = (self.scene_of(master), self.drawn_at(master)?);
        let unit = self.get(master)?.unit;
        let place = centre + dice.in_disc().normalize_or(Vec2::X) * (unit.radius() + scene.scale);
        Some(if scene.is_open(centre, place, unit.moves()) { place } else { centre })
    }

    /// It also forgets its free summons that have died or gone.
    fn count_summons(&mut self, master: UnitRef) -> SummonCount {
        let free =
            self.get(master).and_then(|master| master.attacks.tactics.as_ref()).map(|tactics| &tactics.free_summons);
        if let Some(mut free) = free.filter(|free| !free.is_empty()).cloned() {
            free.retain(|&summon| self.vitals(summon).is_some_and(|(_, combat)| combat.is_alive()));
            self.with(master, |master| master.tactics().free_summons = free);
        }
        SummonCount::take(&self.scene_of(master), self, master)
    }

    /// What a summon is spawned as, and the enemies that it takes over if it has no master to follow.
    fn offspring(&self, what: &Summoning, activation: &Activation) -> Option<(Monster, Option<Vec<(UnitRef, f64)>>)> {
        let (master, parts) = (self.get(activation.who)?, self.origins.get(activation.who.entity).ok()?);
        let masters = lineage(&self.scene_of(activation.who), self, activation.who);
        let mut monster =
            Monster::new(what.monster).level(master.unit.level().get()).with(|it| it.masters = masters.to_vec());
        if !activation.is_posthumous {
            let enemies = what.is_free.then(|| master.combat.enemies_to_pass_on());
            let monster =
                monster.summoner(activation.who.entity).with(|it| (it.by_skill, it.is_free) = (true, what.is_free));
            return master.combat.is_alive().then_some((monster, enemies));
        }
        // What a death rule summons has nobody to follow, and stays. It takes the dead monster's place in the fight.
        monster = monster.with(|extras| extras.home = Some(master.movement.home));
        if let Some(Pack { name, .. }) = parts.pack {
            let spawn_slot = self.optional.get(activation.who.entity).ok()?.spawn_slot;
            let comes_back = spawn_slot.is_some_and(|spawn_slot| spawn_slot.of_point)
                || parts.monster.is_some_and(Monster::stands_in);
            monster = monster.pack(name).with(|extras| extras.stands_in = comes_back);
        }
        Some((monster, master.attacks.tactics.as_ref().map(|tactics| tactics.grudges.last_enemies.clone())))
    }
}

impl Skills<'_, '_> {
    /// Summons as many as there is room for.
    pub(crate) fn summon(&mut self, what: &Summoning, activation: &Activation, batch: &mut Batch) {
        let master = activation.who;
        let has = batch.summoned.entry(master.id).or_insert_with(|| self.units.count_summons(master));
        let (units, scene) = (&self.units, self.units.scene_of(master));
        let (Some((monster, enemies)), Some(item)) = (units.offspring(what, activation), units.get(master)) else {
            return;
        };
        let Ok(faction) = units.origins.get(master.entity).map(|parts| parts.faction.clone()) else { return };
        let count = (what.how_many(&scene, units, master, has) as usize).min(scene.roster.zone.room());
        let mut dice = scene.dice(master.id, Purpose::Spawn).fork(has.all().into());
        let plane = scene.settings.plane;
        let height =
            units.transform_of(master.entity).map_or(0.0, |at| plane.height(item.movement.world(at.translation)));
        let places: Vec<_> = (0..count).filter_map(|_| units.place_beside(master, &mut dice)).collect();
        let (site, units) = (item.unit.site, &mut self.units);
        for place in places {
            let at = Transform::from_translation(plane.lift(place, height));
            let mut unit =
                spawn_in(&mut units.commands, units.sites.states[site].entity, (monster.clone(), faction.clone(), at));
            if activation.is_posthumous {
                let origin = activation.cause.clone().unwrap_or_default();
                unit.try_insert(SpawnSlot { origin, site, of_point: false, roll: 0, vacated: false });
            }
            let (entity, now) = (unit.id(), units.clock.now);
            has.add(what.monster);
            if what.is_free {
                units.with(master, |master| master.tactics().free_summons.push(entity));
            }
            units.pending.heirs.extend(enemies.clone().map(|enemies| (entity, enemies)));
            units.pending.short_lived.extend(what.lifetime.map(|time| (entity, now + Millis::from(time))));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn a_summon_appears_beside_its_master_and_follows_it() {
        let mut trial = Trial::plain("aggressive: false");
        trial.order(Order::cast(trial.monster, "call", trial.monster));
        trial.run(1);
        let [summon] = trial.living("ally")[..] else { panic!("there must be one summon") };
        assert_eq!(trial.get::<crate::Summon>(summon).master(), trial.monster);
        assert!(trial.get::<crate::BattleMove>(summon).position().length() < 2.0);
    }
}
