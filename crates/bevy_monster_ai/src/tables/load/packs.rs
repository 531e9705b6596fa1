//! The pack table.

use std::collections::{BTreeMap, BTreeSet};

use monster_ron::{Fields, MAX_ITEMS, Node, near_miss};

use super::entries::{Unique, items};
use crate::tables::spawning::{PackDef, Spawns};

/// Looking for a likely slip is slow.
const MOST_WARNINGS: usize = 20;
const RESPAWNS: [(&str, bool); 2] = [("Alone", false), ("Together", true)];

pub(super) fn read(files: &[Fields], all: &mut Spawns) {
    let (mut names, mut places) = (Unique::new("pack"), Vec::new());
    for node in items(files, "packs", MAX_ITEMS) {
        let Some(fields) = node.entry("pack", &["name", "respawn", "formation"]) else { continue };
        let def = PackDef {
            respawns_together: fields.or("respawn", false, |node| node.choice("way to respawn", &RESPAWNS)),
            keeps_formation: fields.or("formation", false, Node::boolean),
        };
        if let Some(name) = fields.require("name").and_then(|node| names.read(node)) {
            all.packs.insert(name.clone(), def);
            places.push((name, node));
        }
    }

    let nodes = BTreeMap::from_iter(places);
    for (name, other) in all.misspelt_packs(&BTreeSet::new()) {
        let warning = format!("no spawn point or wave has the pack {name:?}; did you mean {other:?}?");
        nodes.get(name).into_iter().for_each(|node| node.warn(&warning));
    }
}

impl Spawns {
    /// The packs that have an entry and no member, each with a like name that has members and no entry. The game may spawn a
    /// pack that the tables do not, so only such a slip is worth a warning. `also_spawned` are those of a scenario.
    pub(crate) fn misspelt_packs<'a>(&'a self, also_spawned: &BTreeSet<&'a str>) -> Vec<(&'a str, &'a str)> {
        let spawns =
            self.points.iter().map(|point| &point.spawn).chain(self.waves.iter().flat_map(|wave| &wave.spawns));
        let mut spawned: BTreeSet<&str> = spawns.filter_map(|spawn| spawn.outfit.pack.as_deref()).collect();
        spawned.extend(also_spawned);
        let unused = self.packs.keys().map(|name| &**name).filter(|name| !spawned.contains(name));
        let unknown = spawned.iter().copied().filter(|pack| !self.packs.contains_key(*pack));
        unused.take(MOST_WARNINGS).filter_map(|name| Some((name, near_miss(name, unknown.clone())?))).collect()
    }
}
