//! The pack table.

use super::entries::{Unique, items};
use crate::{
    input::{Fields, MAX_ITEMS, Node},
    tables::{set::TableSet, spawning::PackDef},
};

const RESPAWNS: [(&str, bool); 2] = [("Alone", false), ("Together", true)];

pub(super) fn read(files: &[Fields], set: &mut TableSet) {
    let mut names = Unique::new("pack");
    for node in items(files, "packs", MAX_ITEMS) {
        let Some(fields) = node.entry("pack", &["name", "respawn", "formation"]) else { continue };
        let def = PackDef {
            respawns_together: fields.or("respawn", false, |node| node.choice("way to respawn", &RESPAWNS)),
            keeps_formation: fields.or("formation", false, Node::boolean),
        };
        if let Some(name) = fields.require("name").and_then(|node| names.read(node)) {
            set.packs.insert(name, def);
        }
    }
}
