//! Which units each site has, and what bodies.

use std::collections::{BTreeMap, BTreeSet};

use monster_nav::Moves;

use super::{Roster, RosterEntry};
use crate::{
    base::{UnitId, UnitRef},
    world::SiteId,
};

/// Of one site.
#[derive(Debug, Default)]
pub(super) struct Census {
    /// How many units have each body.
    bodies: BTreeMap<Body, u32>,
    /// It is empty for the main site, so that a game with no other pays nothing for it.
    units: BTreeSet<UnitId>,
}

/// Bodies order by radius, as the bits of positive numbers do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Body {
    radius_bits: u32,
    /// `None` if it never moves.
    moves: Option<Moves>,
}

impl Roster {
    /// Counts the unit in a row in its site or, with -1, no longer.
    pub(super) fn count(&mut self, row: usize, more: i32) {
        let RosterEntry { who, site, radius, moves, stops_at, .. } = self.rows[row];
        if self.censuses.len() <= usize::from(site.0) {
            self.censuses.resize_with(usize::from(site.0) + 1, Census::default);
        }
        let Census { bodies, units } = &mut self.censuses[usize::from(site.0)];
        if site != SiteId::MAIN {
            _ = if more > 0 { units.insert(who.id) } else { units.remove(&who.id) };
        }
        // A unit has no body until it is described.
        if radius == 0.0 && stops_at.is_infinite() {
            return;
        }
        let body = Body { radius_bits: radius.abs().to_bits(), moves: stops_at.is_finite().then_some(moves) };
        let count = bodies.entry(body).or_default();
        *count = count.saturating_add_signed(more);
        if *count == 0 {
            bodies.remove(&body);
        } else if *count == 1 && more > 0 {
            self.with_new_bodies.insert(site);
        }
    }

    fn census(&self, site: SiteId) -> Option<&Census> {
        self.censuses.get(usize::from(site.0))
    }

    /// A site's units, dead or alive, in id order.
    pub(crate) fn units_in(&self, site: SiteId) -> Vec<UnitRef> {
        let who = |&id| self.in_site(site).get(id).map(|seen| seen.who);
        if site == SiteId::MAIN {
            return self.ids.iter().filter_map(who).collect();
        }
        self.census(site).into_iter().flat_map(|census| &census.units).filter_map(who).collect()
    }

    /// Of any site but the main one.
    pub(crate) fn is_empty(&self, site: SiteId) -> bool {
        self.census(site).is_none_or(|census| census.units.is_empty())
    }

    /// The largest radius of any unit of a site that is no larger than `most`.
    pub(super) fn widest(&self, site: SiteId, most: f32) -> f32 {
        let radius = |(body, _): (&Body, _)| f32::from_bits(body.radius_bits);
        let Some(Census { bodies, .. }) = self.census(site) else { return 0.0 };
        let widest = bodies.last_key_value().map_or(0.0, radius);
        let above = Body { radius_bits: most.to_bits() + 1, moves: None };
        if widest <= most { widest } else { bodies.range(..above).next_back().map_or(0.0, radius) }
    }

    /// The radii of a site's monsters that can get about, and how they do.
    pub(crate) fn moving_bodies(&self, site: SiteId) -> impl Iterator<Item = (f32, Moves)> {
        let bodies = self.census(site).into_iter().flat_map(|census| census.bodies.keys());
        bodies.filter_map(|body| Some((f32::from_bits(body.radius_bits), body.moves?)))
    }
}
