//! Making summons.

use std::sync::Arc;

use bevy_platform::collections::HashMap;
use bevy_transform::components::Transform;
use glam::Vec2;

use super::skills::Skills;
use crate::{
    dice::Purpose,
    tables::Faction,
    unit::{Monster, Pack, Seat, UnitId, Who},
};

/// By master, the summons of the batch that is landing. They have no entities yet.
pub(super) type Summoned = HashMap<UnitId, u32>;

impl Skills<'_, '_> {
    /// Summons up to `count` of an entry, while the master has fewer than `cap`. `legacy` names the skill if a death
    /// rule used it.
    pub(super) fn summon(
        &mut self,
        master: Who,
        entry: u32,
        (count, cap): (u32, u32),
        legacy: Option<&Arc<str>>,
        summoned: &mut Summoned,
    ) {
        let (units, scene) = (&self.units, self.units.scene());
        let (Some(item), Some(seen)) = (units.get(master), scene.roster.get(master.id)) else { return };
        let mut monster = Monster::new(entry).level(item.unit.level().get());
        let mut older = 0;
        // What a death rule summons has nobody to follow, and stays. It takes the dead monster's place in the fight.
        let mut enemies = None;
        if legacy.is_some() {
            enemies = item.attacks.tactics.as_ref().map(|tactics| tactics.last_enemies.clone());
            if let Ok(parts) = units.optional.get(master.entity)
                && let Some(Pack(name)) = parts.pack
            {
                let comes_back =
                    parts.seat.is_some_and(|seat| seat.of_point) || parts.monster.is_some_and(Monster::stands_in);
                monster = monster.pack(name).with(|extras| extras.stands_in = comes_back);
            }
        } else {
            if !item.combat.is_alive() {
                return;
            }
            monster = monster.summoner(master.entity).with(|extras| extras.by_skill = true);
            older =
                units.groups().summon_count(master.id, |entity| units.parts.get(entity).ok().map(|item| item.combat));
        }
        let newer = summoned.entry(master.id).or_default();
        let mut dice = scene.dice(master.id, Purpose::Spawn).fork((older + *newer).into());
        let count = count.min(cap.saturating_sub(older + *newer));
        *newer += count;

        let faction = units.kinds.tables.0.factions.get(usize::from(seen.faction));
        let faction = faction.map_or(Faction::MONSTERS, |def| def.faction.clone());
        let (centre, plane) = (units.drawn_at(master).unwrap_or(seen.position()), scene.settings.plane);
        let height =
            units.transform_of(master.entity).map_or(0.0, |at| plane.height(item.movement.world(at.translation)));
        let mut heirs = Vec::new();
        for _ in 0..count {
            let place = centre + dice.in_disc().normalize_or(Vec2::X) * (seen.radius + scene.scale);
            let place = if scene.can_walk(centre, place, 0.0) { place } else { centre };
            let at = Transform::from_translation(plane.lift(place, height));
            let mut unit = self.commands.spawn((monster.clone(), faction.clone(), at));
            if let Some(skill) = legacy {
                unit.try_insert(Seat { origin: skill.clone(), of_point: false, vacated: false });
            }
            heirs.extend(enemies.clone().map(|enemies| (unit.id(), enemies)));
        }
        self.units.pending.heirs.extend(heirs);
    }
}
