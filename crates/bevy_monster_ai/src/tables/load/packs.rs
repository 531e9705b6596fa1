//! The pack table.

use std::collections::BTreeSet;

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

    // The game or a scenario may spawn a pack that the tables do not, so only a likely slip is worth a warning.
    let spawns = all.points.iter().map(|point| &point.spawn).chain(all.waves.iter().flat_map(|wave| &wave.spawns));
    let spawned: BTreeSet<&str> = spawns.filter_map(|spawn| spawn.outfit.pack.as_deref()).collect();
    for (name, node) in places.iter().filter(|(name, _)| !spawned.contains(&**name)).take(MOST_WARNINGS) {
        if let Some(other) = near_miss(name, spawned.iter().copied().filter(|pack| !all.packs.contains_key(*pack))) {
            node.warn(format_args!("no spawn point or wave has the pack {name:?}; did you mean {other:?}?"));
        }
    }
}
