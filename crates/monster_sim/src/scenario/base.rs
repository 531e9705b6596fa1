//! `based_on`: a scenario that takes its tables, map and settings from another file.

use std::path::Path;

use bevy_monster_ai::{
    Tables,
    input::{Document, Fields, Node},
};

use super::{Accept, Scenario};

/// Loads the file that `node` names, for a scenario that lies at `path`.
pub(super) fn load(node: Node, path: Option<&Path>) -> Option<Scenario> {
    let name = node.text()?;
    let Some(folder) = path.and_then(Path::parent) else {
        node.error("a scenario that is not read from disk cannot be based on a file");
        return None;
    };
    let path = folder.join(&*name);
    let refuse = |inner: Node| {
        inner.error_with("another scenario is based on this one", "base that on the file that has the tables");
        None
    };
    let base = Document::load(&path).and_then(|file| Scenario::read(&file, Some(&path), Accept::TablesToo, &refuse));
    base.inspect_err(|error| node.error(format_args!("{name:?} cannot be used: {error}"))).ok()
}

/// `None` if it has any.
pub(super) fn refuse_own_tables(root: &Fields) -> Option<()> {
    let mut sections = Tables::SECTIONS.iter().chain(&["include"]).filter_map(|name| root.get(name));
    let Some(section) = sections.next() else { return Some(()) };
    let advice = "put entries in the file that it is based on or in `kit`, and units in `spawns`";
    section.error_with("a scenario with `based_on` has no tables of its own", advice);
    None
}

/// `None` if a scenario that is based on nothing has one.
pub(super) fn refuse_kit(root: &Fields) -> Option<()> {
    let Some(kit) = root.get("kit") else { return Some(()) };
    kit.error_with("only a scenario with `based_on` has a kit", "write its `effects` and `skills` beside `duration`");
    None
}
