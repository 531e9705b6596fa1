//! The `sites` of a scenario.

use std::{collections::BTreeSet, sync::Arc};

use bevy_monster_ai::{
    Plane, Site, Tables,
    input::{Fields, Node},
    simulator,
};

use super::limits;

/// What a scenario calls the site that has its own map, spawn points and waves.
pub(crate) const MAIN: &str = "main";

/// A site's place among a scenario's; `None` is the main one.
pub(crate) type SiteIndex = Option<usize>;

#[derive(Clone, Debug)]
pub(crate) struct PlannedSite {
    pub site: Site,
    /// With its spawn points and waves.
    pub tables: Tables,
    /// Whether it is there from the start.
    pub is_loaded: bool,
}

pub(super) fn read(root: &Fields, tables: &Tables, plane: Plane) -> Vec<PlannedSite> {
    let (known, mut sites) =
        ([&["name", "file", "loaded"], simulator::SITE_FIELDS].concat(), Vec::<PlannedSite>::new());
    let mut names = BTreeSet::new();
    for node in root.get("sites").map(|node| node.items_up_to(limits::SITES)).unwrap_or_default() {
        let Some(fields) = node.entry("site", &known) else { continue };
        let Some((place, name)) = fields.require("name").and_then(|node| Some((node, node.name()?))) else { continue };
        if name == MAIN || !names.insert(name.to_string()) {
            place.error(format_args!("there is already a site {name:?}"));
        }
        // One that is at fault stays, so that it is not reported again wherever it is named.
        let site = simulator::read_site(&name, &fields, tables, plane).unwrap_or_else(|| Site::new(&name));
        let tables = tables.of_site(&site).unwrap_or_else(|_| tables.clone());
        sites.push(PlannedSite { site, tables, is_loaded: fields.or("loaded", true, Node::boolean) });
    }
    sites
}

pub(crate) fn name_of(sites: &[PlannedSite], site: SiteIndex) -> Arc<str> {
    site.map_or(MAIN, |index| sites[index].site.name()).into()
}
