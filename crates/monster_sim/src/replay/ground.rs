//! The maps of a fight's sites, the cells that change, and whether each runs.

use std::collections::{BTreeMap, BTreeSet};

use bevy_monster_ai::Plane;
use glam::IVec2;
use monster_levels::letter;

use super::Records;
use crate::fight::Fight;

#[derive(Default)]
pub(super) struct Grounds {
    /// For each site whose map has been recorded, the cells that differ from its file.
    edits: BTreeMap<String, BTreeMap<[i32; 2], char>>,
    /// For each site that is loaded, whether it runs.
    runs: BTreeMap<String, bool>,
}

impl Grounds {
    pub(super) fn record(&mut self, fight: &Fight, records: &mut Records) -> Result<(), String> {
        let mut old =
            std::mem::replace(&mut self.runs, fight.sites().map(|(site, runs)| (site.into(), runs)).collect());
        for (site, &runs) in self.runs.iter().filter(|&(site, &runs)| old.remove(site) != Some(runs)) {
            records.add(("site", site, if runs { "running" } else { "paused" }))?;
        }
        old.keys().try_for_each(|site| records.add(("site", site, "not loaded")))?;
        for (site, map) in fight.maps() {
            let edits: BTreeMap<_, _> = map.edits().map(|(at, cell)| (at.to_array(), letter(cell))).collect();
            let Some(old) = self.edits.insert(site.into(), edits.clone()) else {
                let place = (map.origin().to_array(), map.cell_size(), map.size().to_array());
                records.add(("map", site, place, runs(&map.to_text(Plane::Xy))))?;
                continue;
            };
            let changed = old.keys().chain(edits.keys()).filter(|&at| old.get(at) != edits.get(at));
            for &at in BTreeSet::from_iter(changed) {
                records.add(("cell", site, at, letter(map.get(IVec2::from(at)))))?;
            }
        }
        Ok(())
    }
}

/// Rows as one text of runs, such as `3#12.`.
fn runs(rows: &str) -> String {
    let letters = rows.replace('\n', "").into_bytes();
    letters.chunk_by(u8::eq).map(|run| format!("{}{}", run.len(), char::from(run[0]))).collect()
}
