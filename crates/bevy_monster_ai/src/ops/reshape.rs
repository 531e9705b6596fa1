//! Changing what a living unit is: its entry, level, rank or base attributes.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::{build::without_building, insert::set, refit::refit, tell_triggers, units::Units};
use crate::{
    base::UnitRef,
    events::{Outbox, Transformed, run},
    index::{Duty, Roster, describe},
    tables::Rank,
    unit::{BookMemory, Monster, Player, RuleMemory, Unit},
    world::Pending,
};

impl Units<'_, '_> {
    /// Gives a living monster another entry of the tables, unless it has that one.
    pub(crate) fn turn_into(&mut self, who: UnitRef, entry: &str) {
        let Some(me) = self.get(who) else { return };
        let is_new = me.unit.def().is_some_and(|def| def.name != entry) && me.combat.is_alive();
        if is_new && let Some(&id) = self.kinds.tables.0.monster_ids.get(entry) {
            self.reshape(who, move |mut monster| {
                monster.extras.iter_mut().for_each(|extras| extras.attrs.clear());
                Monster { entry: id.into(), ..monster }
            });
        }
    }

    pub(crate) fn set_level(&mut self, who: UnitRef, level: u32) -> Result<(), String> {
        self.require_an_entry(who, "level")?;
        if level == 0 {
            return Err("a monster cannot have level 0; levels start at 1".into());
        }
        self.reshape(who, move |monster| monster.level(level));
        Ok(())
    }

    pub(crate) fn set_rank(&mut self, who: UnitRef, rank: Rank) -> Result<(), String> {
        self.require_an_entry(who, "rank")?;
        self.kinds.tables.0.rank(&rank).ok_or_else(|| format!("the tables have no rank `{rank}`"))?;
        self.reshape(who, move |monster| monster.rank(rank));
        Ok(())
    }

    pub(crate) fn set_attribute(&mut self, who: UnitRef, name: Arc<str>, value: f64) -> Result<(), String> {
        self.kinds.tables.0.attribute(&name).ok_or_else(|| format!("the tables have no attribute `{name}`"))?;
        if !value.is_finite() {
            return Err(format!("`{name}` cannot be {value}; the order is ignored"));
        }
        if self.get(who).is_some_and(|me| me.unit.kind.bare) {
            return Err("a unit that is only a faction has no attributes of its own; make it a `Player`".into());
        }
        if self.is_a_monster(who) {
            self.reshape(who, move |monster| {
                monster.with(|extras| {
                    extras.attrs.retain(|(old, _)| *old != name);
                    extras.attrs.push((name, value));
                })
            });
            return Ok(());
        }
        self.agenda.wake(who.id, Duty::DECISIONS);
        self.commands.queue(move |world: &mut World| {
            if let Some(mut player) = world.get::<Player>(who.entity).cloned() {
                player.attrs.retain(|(old, _)| **old != *name);
                set(world, who.entity, Some(player.attr(&name, value)));
            }
        });
        Ok(())
    }

    fn is_a_monster(&self, who: UnitRef) -> bool {
        self.origins.get(who.entity).is_ok_and(|origin| origin.monster.is_some())
    }

    fn require_an_entry(&self, who: UnitRef, what: &str) -> Result<(), String> {
        if self.is_a_monster(who) {
            Ok(())
        } else {
            Err(format!("only a monster has a {what}; set a player's attributes instead"))
        }
    }

    fn reshape(&mut self, who: UnitRef, change: impl FnOnce(Monster) -> Monster + Send + 'static) {
        self.commands.queue(move |world: &mut World| reshape(world, who, change));
    }
}

/// Gives a unit a changed `Monster`, and fits it to that as to new tables.
fn reshape(world: &mut World, who: UnitRef, change: impl FnOnce(Monster) -> Monster) {
    let (entity, monster) = (who.entity, world.get::<Monster>(who.entity).cloned());
    let Some((old, monster)) = world.get::<Unit>(entity).filter(|unit| unit.who == who).cloned().zip(monster) else {
        return;
    };
    // One that has been sent away could not be moved to where its new body fits.
    if world.resource::<Roster>().present(who.id).is_none() && world.resource::<Pending>().leaving.contains(&who) {
        return;
    }
    // The refit takes an effect whose beginning the rules have not heard of for one that has just got rules.
    tell_triggers(world);
    without_building(world, entity, |world| set(world, entity, Some(change(monster))));
    refit(world, entity);
    describe(world, entity);
    run(
        world,
        |In((who, old)): In<(UnitRef, Unit)>, mut units: Units| units.with_legs(who, |legs| legs.take_new_body(&old)),
        (who, old.clone()),
    );

    let Some(unit) = world.get::<Unit>(entity).cloned() else { return };
    if let Some(mut memory) = world.get_mut::<RuleMemory>(entity).filter(|_| unit.entry() != old.entry()) {
        memory.own = BookMemory::NOTHING;
    }
    if (unit.entry(), unit.level(), unit.rank()) != (old.entry(), old.level(), old.rank()) {
        world.resource_mut::<Outbox>().push(Transformed { entity, old, unit });
    }
}

#[cfg(test)]
mod tests {
    use crate::{MonAttrs, Order, Rank, game::trial::Trial};

    #[test]
    fn a_new_rank_keeps_the_share_of_health() {
        let mut trial = Trial::plain("");
        trial.hit(trial.monster, 50.0);
        trial.order(Order::set_rank(trial.monster, Rank::Elite));
        let attrs = trial.get::<MonAttrs>(trial.monster);
        assert_eq!((attrs.hp(), attrs.hp_max()), (150.0, 300.0));
    }
}
