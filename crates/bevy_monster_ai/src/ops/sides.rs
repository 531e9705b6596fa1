//! Changing sides, and changing back.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::{insert::set, units::Edit};
use crate::{
    base::UnitRef,
    index::{GroupIndex, Roster, describe},
    tables::Faction,
    unit::{Attacks, SideChange, Span},
};

impl Edit<'_> {
    /// For as long as a unit has an effect or, with none, until it resets.
    pub(crate) fn change_sides(&mut self, faction: &Faction, held_by: Option<(UnitRef, Arc<str>)>) {
        let is_unchanged = self.attacks.side_changes().is_empty() && self.faction() == *faction;
        if self.combat.is_alive() && !is_unchanged {
            let (own, change) = (self.faction(), SideChange { faction: faction.clone(), held_by });
            let tactics = self.tactics();
            tactics.allegiance.own_faction.get_or_insert(own);
            if tactics.allegiance.side_changes.last() != Some(&change) {
                tactics.allegiance.side_changes.retain(|old| old.held_by != change.held_by);
                tactics.allegiance.side_changes.push(change);
                self.take_latest_side();
            }
        }
    }

    pub(crate) fn undo_side_changes(&mut self, is_over: impl Fn(&SideChange) -> bool) {
        if self.attacks.side_changes().iter().any(&is_over) {
            self.tactics().allegiance.side_changes.retain(|change| !is_over(change));
            self.take_latest_side();
        }
    }

    /// Undoes the changes of side that an effect of its own has held, if that has ended.
    pub(super) fn follow_ended_effects(&mut self) {
        let held = self.attacks.side_changes().iter().filter_map(|change| change.held_by.clone());
        let ended =
            Vec::from_iter(held.filter(|(bearer, effect)| *bearer == self.who && !self.attrs.has_effect(effect)));
        self.undo_side_changes(|change| change.held_by.as_ref().is_some_and(|held_by| ended.contains(held_by)));
    }

    /// Undoes `SetAggressive`, and each `SetFaction` that no effect holds.
    pub(super) fn undo_changes_of_a_fight(&mut self) {
        self.attacks.tactics.iter_mut().for_each(|tactics| tactics.allegiance.is_aggressive = None);
        self.undo_side_changes(|change| change.held_by.is_none());
    }

    /// Ends the effects of its own that hold it on another side.
    pub(super) fn end_charms(&mut self) {
        let held = Vec::from_iter(self.attacks.side_changes().iter().filter_map(|change| change.held_by.clone()));
        let who = self.who;
        self.strip_effects(|effect| effect.span != Span::Talent && held.contains(&(who, effect.def.name.clone())));
    }

    fn take_latest_side(&mut self) {
        let tactics = self.tactics();
        if let Some(faction) = tactics
            .allegiance
            .side_changes
            .last()
            .map(|last| &last.faction)
            .or(tactics.allegiance.own_faction.as_ref())
            .cloned()
        {
            self.commands.entity(self.who.entity).try_insert(faction);
        }
    }
}

/// Takes in the `Faction` that a unit has been given, and gives it to its summons too.
pub(super) fn follow_side(world: &mut World, who: UnitRef) {
    if let Some(mut attacks) = world.get_mut::<Attacks>(who.entity).filter(|attacks| attacks.side_changes().is_empty())
    {
        attacks.bypass_change_detection().tactics.iter_mut().for_each(|tactics| tactics.allegiance.own_faction = None);
    }
    let side = |world: &World| world.resource::<Roster>().get(who.id).map(|seen| seen.faction);
    let old_side = side(world);
    describe(world, who.entity);
    let Some(faction) = world.get::<Faction>(who.entity).filter(|_| side(world) != old_side).cloned() else { return };

    let mut summons = Vec::from_iter(world.resource::<GroupIndex>().summons_of(who.id));
    summons.sort();
    for summon in summons {
        // One that has itself been turned comes back to its master's side.
        match world.get_mut::<Attacks>(summon.entity).filter(|attacks| !attacks.side_changes().is_empty()) {
            Some(mut attacks) => attacks.tactics_mut().allegiance.own_faction = Some(faction.clone()),
            None => set(world, summon.entity, Some(faction.clone())),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Faction, Monster, game::trial::Trial};

    #[test]
    fn summons_change_sides_with_their_master() {
        let mut trial = Trial::plain("aggressive: false");
        let summon = trial.spawn(Monster::new("ally").summoner(trial.monster), 0.0, 1.0);
        trial.app.world_mut().entity_mut(trial.monster).insert(Faction::HEROES);
        trial.run(1);
        assert_eq!(*trial.get::<Faction>(summon), Faction::HEROES);
    }
}
