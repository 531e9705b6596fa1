//! Finding a spawn point or a wave again in a changed file.
//!
//! One with no `name` is called after its monster and its place in the file, so a change to others can rename it.

use std::{hash::Hash, sync::Arc};

use bevy_platform::collections::HashMap;
use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::{
    set::TableSet,
    spawning::{SpawnDef, Spawns},
};

/// An entry that has been tuned is looked for within this distance, in table units. One that has only moved is found anywhere.
const NEAR: f32 = 32.0;
/// How many entries of one monster are compared in each square of a search.
const MOST_COMPARED: usize = 64;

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
    /// Whether the file has lost it. It is then found again only by its name, or exactly as it was.
    pub is_gone: bool,
    /// The id and the name of each monster that it can make.
    pub monsters: SmallVec<[(u32, Arc<str>); 1]>,
    /// For a wave, the middle of its spawns.
    pub at: Vec2,
    /// Of a wave.
    pub start: Option<u32>,
    /// Of its counts, levels, ranks, packs and times.
    pub checksum: u32,
}

impl Written {
    pub(crate) fn of(spawns: &Spawns, tables: &TableSet) -> Self {
        let mut names = HashMap::<u32, Arc<str>>::new();
        let mut describe = |name: &Arc<str>, is_named, spawns: &[SpawnDef], start, times| {
            let defs = spawns.iter().flat_map(|spawn| spawn.monster.all()).filter_map(|id| tables.monsters.get(id));
            let monsters = defs.map(|def| (def.id, names.entry(def.id).or_insert_with(|| (*def.name).into()).clone()));
            WrittenSpawn {
                name: name.clone(),
                is_named,
                is_gone: false,
                monsters: monsters.collect(),
                at: spawns.iter().map(|spawn| spawn.at).sum::<Vec2>() / spawns.len().max(1) as f32,
                start,
                checksum: spawns.iter().map(|spawn| checksum(spawn, times)).fold(0, u32::wrapping_add),
            }
        };
        let points = Vec::from_iter(spawns.points.iter().map(|point| {
            let respawn = point.respawn.unwrap_or((u32::MAX, u32::MAX));
            describe(&point.name, point.is_named, std::slice::from_ref(&point.spawn), None, respawn)
        }));
        let waves = spawns.waves.iter();
        let waves =
            waves.map(|wave| describe(&wave.name, wave.is_named, &wave.spawns, wave.start, (wave.times, wave.every)));
        Self { points, waves: waves.collect() }
    }
}

fn checksum(SpawnDef { outfit, count, area, .. }: &SpawnDef, times: (u32, u32)) -> u32 {
    let (mut sum, numbers) =
        (crc32fast::Hasher::new(), [times.0, times.1, *count, outfit.levels.0.get(), area.radius().to_bits()]);
    sum.update(numbers.map(u32::to_le_bytes).as_flattened());
    sum.update(outfit.rank.first().name().as_bytes());
    sum.update(outfit.pack.as_deref().unwrap_or_default().as_bytes());
    sum.finalize()
}

impl WrittenSpawn {
    /// For each old one, its place among the new. A pair always shares a monster. Those with the same `name` pair up first,
    /// then those that are written alike, and then those that differ least.
    pub(crate) fn trace(old: &[Self], new: &[Self], tables: &TableSet) -> Vec<Option<usize>> {
        let [old, new] = [old, new].map(|all| Vec::from_iter(all.iter().map(|it| Candidate::of(it, tables))));
        let mut pairs =
            Pairs { old: &old, new: &new, successors: vec![None; old.len()], is_taken: vec![false; new.len()] };
        pairs.join_alike(|it, _| it.written.is_named.then_some(&it.written.name));
        pairs.join_alike(|it, _| Some(it.key(Vec2::ZERO)).filter(|_| !it.written.is_named));
        // If none has come or gone, they may all have moved with their level.
        if pairs.old_left().count() == pairs.new_left().count() {
            let corner = |lowest: Vec2, (_, it): (usize, &Candidate)| lowest.min(it.written.at);
            let corners = [pairs.old_left().fold(Vec2::MAX, corner), pairs.new_left().fold(Vec2::MAX, corner)];
            pairs.join_alike(|it, is_new| {
                Some(it.key(corners[usize::from(is_new)])).filter(|_| !it.written.is_named && !it.written.is_gone)
            });
        }
        for square in [NEAR, 32.0 * NEAR, f32::INFINITY] {
            pairs.join_most_alike(square);
        }
        pairs.successors
    }
}

struct Candidate<'a> {
    written: &'a WrittenSpawn,
    /// By their ids in the tables in use, in order. A patch may rename a monster, or give it another id.
    monsters: SmallVec<[u32; 4]>,
}

impl<'a> Candidate<'a> {
    fn of(written: &'a WrittenSpawn, tables: &TableSet) -> Self {
        let ids = written.monsters.iter().map(|(id, name)| *tables.monster_ids.get(&**name).unwrap_or(id));
        let mut monsters: SmallVec<_> = ids.collect();
        monsters.sort_unstable();
        monsters.dedup();
        Self { written, monsters }
    }

    /// All that it says, with its place measured from `origin` and rounded.
    fn key(&self, origin: Vec2) -> (&[u32], IVec2, Option<u32>, u32) {
        let WrittenSpawn { at, start, checksum, .. } = *self.written;
        (&self.monsters, ((at - origin) * 64.0).round().as_ivec2(), start, checksum)
    }

    fn may_become(&self, new: &Self) -> bool {
        let is_renamed = self.written.is_named && new.written.is_named && self.written.name != new.written.name;
        !is_renamed && self.monsters.iter().any(|monster| new.monsters.binary_search(monster).is_ok())
    }

    /// How unlike it a new one is; `None` if that is another altogether. Any move counts for more than any tuning. So do
    /// a further 8 units of distance, and a change of a wave's start by over half a minute.
    fn difference(&self, new: &Self) -> Option<f32> {
        let (was, is) = (self.written, new.written);
        let (distance, is_tuned) =
            (was.at.distance(is.at), was.checksum != is.checksum || self.monsters != new.monsters);
        let delay = was.start.unwrap_or(u32::MAX).abs_diff(is.start.unwrap_or(u32::MAX)) as f32 / 1000.0;
        let parts = [
            (distance > 0.0, 1.2 + distance / 8.0),
            (delay > 0.0, 0.5 + delay / (delay + 30.0)),
            (is_tuned, 1.0),
            (was.is_named != is.is_named, 0.1),
        ];
        let is_another = was.is_gone || distance > NEAR && (is_tuned || delay > 0.0 || was.is_named != is.is_named);
        (self.may_become(new) && !is_another).then(|| parts.iter().filter(|part| part.0).map(|part| part.1).sum())
    }
}

struct Pairs<'a> {
    old: &'a [Candidate<'a>],
    new: &'a [Candidate<'a>],
    /// By old one.
    successors: Vec<Option<usize>>,
    /// By new one.
    is_taken: Vec<bool>,
}

impl<'a> Pairs<'a> {
    fn old_left(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Candidate<'a>)> {
        self.old.iter().enumerate().filter(|&(index, _)| self.successors[index].is_none())
    }

    fn new_left(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Candidate<'a>)> {
        self.new.iter().enumerate().filter(|&(index, _)| !self.is_taken[index])
    }

    fn join(&mut self, old: usize, new: usize) {
        if self.successors[old].is_none() && !self.is_taken[new] && self.old[old].may_become(&self.new[new]) {
            (self.successors[old], self.is_taken[new]) = (Some(new), true);
        }
    }

    /// Pairs those that share a key, in the order of their files. `key` is also told whether its candidate is a new one.
    fn join_alike<K: Eq + Hash>(&mut self, key: impl Fn(&'a Candidate<'a>, bool) -> Option<K>) {
        let mut by_key = HashMap::<K, SmallVec<[usize; 2]>>::new();
        for (index, key) in self.old_left().rev().filter_map(|(index, old)| Some((index, key(old, false)?))) {
            by_key.entry(key).or_default().push(index);
        }
        for (index, new) in Vec::from_iter(self.new_left()) {
            if let Some(old) = key(new, true).and_then(|key| by_key.get_mut(&key)?.pop()) {
                self.join(old, index);
            }
        }
    }

    /// Pairs those that lie in neighbouring squares of this size, the most alike first.
    fn join_most_alike(&mut self, size: f32) {
        let square = |it: &Candidate| (it.written.at / size).floor().as_ivec2();
        let mut squares = HashMap::<(u32, IVec2), Vec<usize>>::new();
        for (index, new) in self.new_left() {
            new.monsters.iter().for_each(|&monster| squares.entry((monster, square(new))).or_default().push(index));
        }
        let mut pairs = Vec::new();
        for (index, old) in self.old_left() {
            let around = (0..9).map(|place| square(old) + IVec2::new(place % 3 - 1, place / 3 - 1));
            let near = around.flat_map(|square| old.monsters.iter().map(move |&monster| (monster, square)));
            for in_square in near.filter_map(|key| squares.get(&key)) {
                // In a heap, those that are nearest to it in the file.
                let middle = in_square.partition_point(|&new| new < index);
                let first = middle.saturating_sub(MOST_COMPARED / 2).min(in_square.len().saturating_sub(MOST_COMPARED));
                let compared = in_square[first..].iter().take(MOST_COMPARED);
                pairs.extend(compared.filter_map(|&new| Some((old.difference(&self.new[new])?, index, new))));
            }
        }
        pairs.sort_by(|one, other| one.0.total_cmp(&other.0));
        pairs.into_iter().for_each(|(_, old, new)| self.join(old, new));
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
        let new = ["1, at: (0, 0), start: 200", "1, at: (0, 0), start: 10, count: 3", "1, at: (0, 0), start: 55"];
        assert_eq!(trace("waves", &old, &new), [Some(1), Some(2)]);

        let old = ["1, at: (0, 0), start: 8", "1, at: (0, 0), start: 14, count: 2"];
        let later = ["1, at: (0, 0), start: 14", "1, at: (0, 0), start: 20, count: 2"];
        assert_eq!(trace("waves", &old, &later), [Some(0), Some(1)]);
    }

    #[test]
    fn a_boss_that_has_moved_is_not_taken_for_a_new_guard_at_its_old_place() {
        let new = ["1, at: (1, 0)", "1, at: (5, 0), rank: Boss"];
        assert_eq!(trace("spawn_points", &["1, at: (0, 0), rank: Boss"], &new), [Some(1)]);
    }

    #[test]
    fn a_point_is_found_with_other_choices_but_not_with_another_monster() {
        let old = ["OneOf([1, 2]), at: (0, 0)", "2, at: (9, 0)", r#"1, at: (0, 9), name: "den""#];
        let new = ["OneOf([2, 1]), at: (0, 0)", "OneOf([1, 2]), at: (9, 0)", r#"2, at: (0, 9), name: "den""#];
        assert_eq!(trace("spawn_points", &old, &new), [Some(0), Some(1), None]);
    }

    #[test]
    fn far_off_it_is_found_only_if_nothing_else_has_changed() {
        let old = ["1, at: (0, 0)", "2, at: (0, 0)"];
        let new = ["1, at: (500, 0)", "2, at: (900, 0), count: 3", "2, at: (0, 700), level: 2"];
        assert_eq!(trace("spawn_points", &old, &new), [Some(0), None]);
    }

    #[test]
    fn a_thousand_are_found_when_they_are_nudged_and_reversed_beside_a_new_one() {
        let place = |index: usize, shift| format!("1, at: ({}, {})", index % 40 * 10 + shift, index / 40 * 10);
        let old = Vec::from_iter((0..1000).map(|index| place(index, 0)));
        let new = Vec::from_iter((0..1001).rev().map(|index| place(index, 1)));
        let [old, new] = [&old, &new].map(|all| Vec::from_iter(all.iter().map(String::as_str)));
        assert!(trace("spawn_points", &old, &new).into_iter().eq((1..1001).rev().map(Some)));
    }
}
