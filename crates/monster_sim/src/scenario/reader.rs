//! What the sections of a scenario are checked against.

use std::{cell::Cell, sync::Arc, time::Duration};

use bevy_monster_ai::{
    Faction, Map, Section, Tables,
    input::{Fields, Node},
};
use glam::Vec2;

use super::{
    labels::{Label, Labels},
    sites::{MAIN, PlannedSite, SiteIndex},
};
use crate::text;

pub(super) struct Reader<'a> {
    pub tables: &'a Tables,
    map: Option<&'a Map>,
    pub sites: &'a [PlannedSite],
    /// The names of the spawn points that the script adds.
    pub added_points: Vec<Arc<str>>,
    pub labels: Labels,
    /// `None` if the duration is at fault.
    pub last_step: Option<u64>,
    step_millis: u64,
    /// Advice is slow to find, and only the first faults are shown.
    advice_left: Cell<u32>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        tables: &'a Tables,
        map: Option<&'a Map>,
        sites: &'a [PlannedSite],
        step: Duration,
        duration: Option<Duration>,
    ) -> Self {
        let step_millis = step.as_millis() as u64;
        let last_step = duration.map(|duration| duration.as_millis() as u64 / step_millis);
        Self {
            tables,
            map,
            sites,
            added_points: Vec::new(),
            labels: Labels::default(),
            last_step,
            step_millis,
            advice_left: Cell::new(100),
        }
    }

    pub(super) fn unit(&self, node: Node) -> Option<Label> {
        let label = node.name()?;
        if self.labels.admits(&label, self.tables) {
            return Some(label.into());
        }
        let advise = self.advice_left.replace(self.advice_left.get().saturating_sub(1)) > 0;
        match advise.then(|| self.labels.advice(&label, self.tables)).flatten() {
            Some(advice) => node.error_with(format_args!("unknown unit {label:?}"), advice),
            None => node.error(format_args!("unknown unit {label:?}")),
        }
        None
    }

    pub(super) fn name(&self, section: Section, node: Node) -> Option<Arc<str>> {
        self.tables.read_name(section, node).map(Arc::from)
    }

    pub(super) fn faction(&self, node: Node) -> Option<Faction> {
        self.tables.read_name(Section::Factions, node).map(Faction::named)
    }

    pub(super) fn site(&self, node: Node) -> Option<SiteIndex> {
        let (name, names) = (node.name()?, self.sites.iter().map(|planned| planned.site.name()));
        let found = names.clone().position(|known| known == name).map(Some).or((name == MAIN).then_some(None));
        if found.is_none() {
            node.unknown("site", names.chain([MAIN]));
        }
        found
    }

    /// The field `site`, or else the main one.
    pub(super) fn site_in(&self, fields: &Fields) -> SiteIndex {
        fields.or("site", None, |node| self.site(node))
    }

    pub(super) fn map(&self, site: SiteIndex) -> Option<&'a Map> {
        site.map_or(self.map, |index| self.sites[index].site.map())
    }

    /// With a site's spawn points and waves.
    pub(super) fn tables_of(&self, site: SiteIndex) -> &'a Tables {
        site.map_or(self.tables, |index| &self.sites[index].tables)
    }

    /// A point for a unit that may be in any site by then.
    pub(super) fn place(&self, node: Node) -> Option<Vec2> {
        if self.sites.is_empty() { self.place_in(None, node) } else { node.point() }
    }

    /// A point for a unit to stand at.
    pub(super) fn place_in(&self, site: SiteIndex, node: Node) -> Option<Vec2> {
        let point = node.point()?;
        if let Some(size) = self.map(site).map(|map| map.size())
            && (point.cmplt(Vec2::ZERO).any() || point.cmpgt(Vec2::new(size.x as f32, size.y as f32)).any())
        {
            node.warn(format_args!("this lies outside the map, which spans (0, 0) to ({}, {})", size.x, size.y));
        }
        Some(point)
    }

    /// A time, and the first step at or after it.
    pub(super) fn moment(&self, node: Node) -> Option<(Duration, u64)> {
        let time = node.seconds()?;
        let step = (time.as_millis() as u64).div_ceil(self.step_millis);
        self.within_duration(node, step).map(|step| (time, step))
    }

    /// The last step at or before a time.
    pub(super) fn deadline(&self, node: Node) -> Option<u64> {
        self.within_duration(node, node.seconds()?.as_millis() as u64 / self.step_millis)
    }

    fn within_duration(&self, node: Node, step: u64) -> Option<u64> {
        let Some(last) = self.last_step.filter(|&last| step > last) else { return Some(step) };
        let end = text::round((last * self.step_millis) as f64 / 1000.0, 3);
        node.error_with(format_args!("this is after the last step, which is at {end} s"), "raise `duration`");
        None
    }
}
