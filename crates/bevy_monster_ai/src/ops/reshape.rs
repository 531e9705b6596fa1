//! Changing what a living unit is: its entry, level, rank or base attributes.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::{
    build::without_building,
    insert::set,
    refit::refit,
    tell_triggers,
    units::{Edit, Units},
};
use crate::{
    base::Who,
    events::{Outbox, Transformed, run},
    index::describe,
    tables::Rank,
    unit::{BookMemory, Monster, Player, RuleMemory, Unit},
};

impl Edit<'_> {
    /// Takes another entry of the tables, unless it has that one.
    pub(crate) fn turn_into(&mut self, entry: &str) {
        let is_new = self.unit.def().is_some_and(|def| def.name != entry) && self.combat.is_alive();
        if let Some(&id) = self.kinds.tables.0.monster_ids.get(entry).filter(|_| is_new) {
            self.reshape(move |mut monster| {
                monster.extras.iter_mut().for_each(|extras| extras.attrs.clear());
                Monster { entry: id.into(), ..monster }
            });
        }
    }

    pub(crate) fn set_level(&mut self, level: u32) -> Result<(), String> {
        self.require_an_entry("level")?;
        if level == 0 {
            return Err("a monster cannot have level 0; levels start at 1".into());
        }
        self.reshape(move |monster| monster.level(level));
        Ok(())
    }

    pub(crate) fn set_rank(&mut self, rank: Rank) -> Result<(), String> {
        self.require_an_entry("rank")?;
        self.kinds.tables.0.rank(&rank).ok_or_else(|| format!("the tables have no rank `{rank}`"))?;
        self.reshape(move |monster| monster.rank(rank));
        Ok(())
    }

    fn require_an_entry(&self, what: &str) -> Result<(), String> {
        self.monster()
            .map(|_| ())
            .ok_or_else(|| format!("only a monster has a {what}; set a player's attributes instead"))
    }

    pub(crate) fn set_attribute(&mut self, name: Arc<str>, value: f64) -> Result<(), String> {
        self.kinds.tables.0.attribute(&name).ok_or_else(|| format!("the tables have no attribute `{name}`"))?;
        if !value.is_finite() {
            return Err(format!("`{name}` cannot be {value}; the order is ignored"));
        }
        if self.unit.kind.bare {
            return Err("a unit that is only a faction has no attributes of its own; make it a `Player`".into());
        }
        if self.monster().is_some() {
            self.reshape(move |monster| {
                monster.with(|extras| {
                    extras.attrs.retain(|(old, _)| *old != name);
                    extras.attrs.push((name, value));
                })
            });
            return Ok(());
        }
        let entity = self.who.entity;
        self.commands.queue(move |world: &mut World| {
            if let Some(mut player) = world.get::<Player>(entity).cloned() {
                player.attrs.retain(|(old, _)| **old != *name);
                set(world, entity, Some(player.attr(&name, value)));
            }
        });
        Ok(())
    }

    fn reshape(&mut self, change: impl FnOnce(Monster) -> Monster + Send + 'static) {
        let who = self.who;
        self.commands.queue(move |world: &mut World| reshape(world, who, change));
    }
}

/// Gives a unit a changed `Monster`, and fits it to that as to new tables.
fn reshape(world: &mut World, who: Who, change: impl FnOnce(Monster) -> Monster) {
    let (entity, monster) = (who.entity, world.get::<Monster>(who.entity).cloned());
    let Some((old, monster)) = world.get::<Unit>(entity).filter(|unit| unit.who == who).cloned().zip(monster) else {
        return;
    };
    // The refit takes an effect whose beginning the rules have not heard of for one that has just got rules.
    tell_triggers(world);
    without_building(world, entity, |world| set(world, entity, Some(change(monster))));
    refit(world, entity);
    describe(world, entity);
    run(
        world,
        |In((who, old)): In<(Who, Unit)>, mut units: Units| units.with(who, |unit| unit.take_new_body(&old)),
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
