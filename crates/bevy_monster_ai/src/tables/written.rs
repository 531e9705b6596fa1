//! Finding a spawn point or a wave again in a changed file.
//!
//! One with no `name` is called after its monster and its place in the file, so a change to others can rename it.

use std::{hash::Hash, sync::Arc};

use bevy_platform::collections::HashMap;
use glam::Vec2;

use super::{
    set::TableSet,
    spawning::{SpawnDef, Spawns},
};

/// How many pairs are measured among the moved spawns of one monster, unless there are so many that each would get fewer
/// than [`FEWEST_NEIGHBOURS`] on either side of it in the file.
const MOST_PAIRS: usize = 100_000;
const FEWEST_NEIGHBOURS: usize = 4;

/// What a site's files say of its spawn points and its waves.
#[derive(Default)]
pub(crate) struct Written {
    pub points: Vec<WrittenSpawn>,
    pub waves: Vec<WrittenSpawn>,
}

#[derive(Clone, Debug)]
pub(crate) struct WrittenSpawn {
    pub name: Arc<str>,
    /// Whether the file gives that name.
    pub is_named: bool,
    /// The id and the name of its first monster. `None` once its file has lost it, after which only the same checksum finds it.
    pub monster: Option<(u32, Arc<str>)>,
    pub at: Vec2,
    /// Of a wave.
    pub start: Option<u32>,
    pub checksum: u32,
}

impl Written {
    pub(crate) fn of(spawns: &Spawns, tables: &TableSet) -> Self {
        let mut names = HashMap::<u32, Arc<str>>::new();
        let mut monster = |spawn: &SpawnDef| {
            let def = tables.monsters.get(spawn.monster.first())?;
            Some((def.id, names.entry(def.id).or_insert_with(|| def.name.as_str().into()).clone()))
        };
        let points = Vec::from_iter(spawns.points.iter().map(|point| WrittenSpawn {
            name: point.name.clone(),
            is_named: point.is_named,
            monster: monster(&point.spawn),
            at: point.spawn.at,
            start: None,
            checksum: checksum(
                std::slice::from_ref(&point.spawn),
                point.respawn.map(<[u32; 2]>::from).iter().flatten(),
            ),
        }));
        let waves = spawns.waves.iter().map(|wave| WrittenSpawn {
            name: wave.name.clone(),
            is_named: wave.is_named,
            monster: wave.spawns.first().and_then(&mut monster),
            at: wave.spawns.first().map_or(Vec2::ZERO, |spawn| spawn.at),
            start: wave.start,
            checksum: checksum(&wave.spawns, wave.start.iter().chain([&wave.times, &wave.every])),
        });
        Self { points, waves: waves.collect() }
    }
}

/// Of what tells apart two entries that have one monster and one place.
fn checksum<'a>(spawns: &[SpawnDef], times: impl Iterator<Item = &'a u32>) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    times.for_each(|time| sum.update(&time.to_le_bytes()));
    for SpawnDef { monster, outfit, count, area, .. } in spawns {
        let numbers = [*monster.first(), *count, outfit.levels.0.get(), area.radius().to_bits()];
        sum.update(numbers.map(u32::to_le_bytes).as_flattened());
        sum.update(outfit.rank.first().name().as_bytes());
        sum.update(outfit.pack.as_deref().unwrap_or_default().as_bytes());
    }
    sum.finalize()
}

impl WrittenSpawn {
    /// For each old one, its place among the new. Those with the same `name` pair up first, then those that are written
    /// alike, then those with the same monster, place and start, and last the nearest with the same monster.
    pub(crate) fn trace(old: &[Self], new: &[Self], tables: &TableSet) -> Vec<Option<usize>> {
        // A patch may rename a monster, or give it another id.
        let monster = |it: &Self| it.monster.as_ref().map(|(id, name)| *tables.monster_ids.get(&**name).unwrap_or(id));
        let place = |it: &Self| (it.at + 0.0).to_array().map(f32::to_bits);
        let mut pairs = Pairs { old, new, successors: vec![None; old.len()], is_taken: vec![false; new.len()] };
        pairs.join_alike(|it| it.is_named.then_some(&it.name));
        pairs.join_alike(|it| (!it.is_named).then_some((it.checksum, place(it))));
        pairs.join_alike(|it| Some((monster(it)?, place(it), it.start)).filter(|_| !it.is_named));
        // One of the two may have gained or lost its name.
        pairs.join_alike(|it| Some((monster(it)?, place(it), it.start)));
        for (old, new) in pairs.groups(|it| monster(it).filter(|_| !it.is_named)) {
            pairs.join_nearest(&old, &new);
        }
        pairs.successors
    }
}

struct Pairs<'a> {
    old: &'a [WrittenSpawn],
    new: &'a [WrittenSpawn],
    /// By old one.
    successors: Vec<Option<usize>>,
    /// By new one.
    is_taken: Vec<bool>,
}

impl<'a> Pairs<'a> {
    fn join(&mut self, old: usize, new: usize) {
        let (was, is) = (&self.old[old], &self.new[new]);
        let is_renamed = was.is_named && is.is_named && was.name != is.name;
        if self.successors[old].is_none() && !self.is_taken[new] && !is_renamed {
            (self.successors[old], self.is_taken[new]) = (Some(new), true);
        }
    }

    /// The old and the new ones that are left and share a key, in the order of their files.
    fn groups<K: Eq + Hash>(&self, key: impl Fn(&'a WrittenSpawn) -> Option<K>) -> Vec<(Vec<usize>, Vec<usize>)> {
        let mut groups = HashMap::<K, (Vec<_>, Vec<_>)>::new();
        for (index, old) in self.old.iter().enumerate().filter(|&(index, _)| self.successors[index].is_none()) {
            if let Some(key) = key(old) {
                groups.entry(key).or_default().0.push(index);
            }
        }
        for (index, new) in self.new.iter().enumerate().filter(|&(index, _)| !self.is_taken[index]) {
            if let Some(group) = key(new).and_then(|key| groups.get_mut(&key)) {
                group.1.push(index);
            }
        }
        groups.into_values().collect()
    }

    fn join_alike<K: Eq + Hash>(&mut self, key: impl Fn(&'a WrittenSpawn) -> Option<K>) {
        for (old, new) in self.groups(key) {
            old.into_iter().zip(new).for_each(|(old, new)| self.join(old, new));
        }
    }

    fn join_nearest(&mut self, old: &[usize], new: &[usize]) {
        // If none has come or gone, they may all have moved with their level.
        let sum = |all: &[WrittenSpawn], these: &[usize]| these.iter().map(|&index| all[index].at).sum::<Vec2>();
        let shift = (sum(self.new, new) - sum(self.old, old)) / old.len() as f32;
        let shift = if old.len() == new.len() { shift } else { Vec2::ZERO };

        let (neighbours, mut pairs) = ((MOST_PAIRS / 2 / old.len()).max(FEWEST_NEIGHBOURS), Vec::new());
        for (rank, &old) in old.iter().enumerate() {
            for &new in new.iter().take(rank + neighbours + 1).skip(rank.saturating_sub(neighbours)) {
                let (was, is) = (&self.old[old], &self.new[new]);
                let delay = was.start.unwrap_or(u32::MAX).abs_diff(is.start.unwrap_or(u32::MAX));
                pairs.push(((was.at + shift).distance(is.at), delay, old, new));
            }
        }
        pairs.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
        pairs.into_iter().for_each(|(.., old, new)| self.join(old, new));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tables::Tables;

    /// For each of the old points or waves, its place among the new.
    fn trace(section: &str, old: &[&str], new: &[&str]) -> Vec<Option<usize>> {
        let [(old, _), (new, tables)] = [old, new].map(|entries| {
            let entries = String::from_iter(entries.iter().map(|fields| format!("(monster: {fields}),")));
            let text = format!(r#"(monsters: [(id: 1, name: "a"), (id: 2, name: "b")], {section}: [{entries}])"#);
            let tables = Tables::parse(&text).unwrap();
            let Written { points, waves } = Written::of(&tables.0.spawns, &tables.0);
            ([points, waves].concat(), tables)
        });
        WrittenSpawn::trace(&old, &new, &tables.0)
    }

    #[test]
    fn a_point_is_found_when_it_is_reordered_tuned_or_nudged_beside_a_new_one() {
        let old = ["1, at: (0, 0)", "1, at: (9, 0)", "1, at: (0, 9)", "2, at: (5, 5)"];
        let new = ["1, at: (30, 30)", "1, at: (1, 9)", "1, at: (9, 0), count: 2", "1, at: (0, 0)"];
        assert_eq!(trace("spawn_points", &old, &new), [Some(3), Some(2), Some(1), None]);
    }

    #[test]
    fn points_that_move_with_their_level_keep_their_places() {
        let (old, new) = (["1, at: (0, 0)", "1, at: (9, 0)"], ["1, at: (19, 0)", "1, at: (10, 0)"]);
        assert_eq!(trace("spawn_points", &old, &new), [Some(1), Some(0)]);
    }

    #[test]
    fn a_point_can_gain_or_lose_a_name_but_another_name_is_another_point() {
        let old = ["1, at: (0, 0)", r#"1, at: (9, 0), name: "gate""#, r#"2, at: (5, 5), name: "den""#];
        let new = [r#"2, at: (5, 5), name: "lair""#, "1, at: (9, 0)", r#"1, at: (0, 0), name: "throne""#];
        assert_eq!(trace("spawn_points", &old, &new), [Some(2), Some(1), None]);
    }

    #[test]
    fn waves_in_one_place_are_told_apart_by_their_starts() {
        let old = ["1, at: (0, 0), start: 10", "1, at: (0, 0), start: 60"];
        let new = ["1, at: (0, 0), start: 5", "1, at: (0, 0), start: 10, count: 3", "1, at: (0, 0), start: 55"];
        assert_eq!(trace("waves", &old, &new), [Some(1), Some(2)]);
    }
}
