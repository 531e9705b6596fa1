//! Laying fields, and ending them.

use std::sync::Arc;

use super::{
    auras::Aura,
    units::{Edit, Units},
};
use crate::{
    base::{Millis, UnitRef},
    events::{FieldChanged, Outbox},
    tables::Area,
    unit::Aim,
    world::{GroundField, Sites},
};

/// How many fields one unit can have. One more ends its oldest.
const MOST_FIELDS: usize = 256;

fn report_ends(fields: impl IntoIterator<Item = GroundField>, outbox: &mut Outbox) {
    for field in fields {
        outbox.push(FieldChanged { entity: field.owner(), field, is_there: false });
    }
}

impl Edit<'_> {
    pub(super) fn end_fields(&mut self) {
        if self.fields.by_owner.contains_key(&self.who.id) {
            report_ends(self.fields.by_owner.remove(&self.who.id).unwrap_or_default(), self.outbox);
        }
    }
}

impl Units<'_, '_> {
    pub(crate) fn lay_field(&mut self, owner: UnitRef, effect: &Arc<str>, area: Area, aim: Aim, duration: u32) {
        let in_site = self.sites.states[self.roster.site_of(owner.id)].entity;
        let Some(mut unit) = self.edit(owner) else { return };
        unit.fields.last_id += 1;
        let field = GroundField {
            id: unit.fields.last_id,
            owner,
            site: unit.unit.site,
            in_site,
            effect: effect.clone(),
            footprint: aim.footprint(area.shape.scaled(unit.site.kinds.scale)),
            until: unit.now() + Millis::from(duration),
            faction: unit.faction(),
            power: unit.attrs.power(),
            on: area.on,
            at_most: area.at_most,
        };
        let own = unit.fields.by_owner.entry(owner.id).or_default();
        report_ends(own.drain(..(own.len() + 1).saturating_sub(MOST_FIELDS)), unit.outbox);
        own.push(field.clone());
        unit.outbox.push(FieldChanged { entity: owner.entity, field, is_there: true });
    }

    pub(super) fn end_fields(&mut self, is_over: impl Fn(&GroundField, &Sites) -> bool) {
        let is_over = |field: &GroundField| is_over(field, &self.sites);
        if self.fields.iter().any(is_over) {
            let mut ended = Vec::new();
            self.fields.by_owner.retain(|_, own| {
                ended.extend(own.extract_if(.., |field| is_over(field)));
                !own.is_empty()
            });
            report_ends(ended, self.outbox());
        }
    }

    /// Ends the fields whose time is up or whose effect the tables have lost, and gives the rest as auras.
    fn fields_as_auras(&mut self) -> Vec<Aura> {
        let (now, tables) = (self.clock.now, self.kinds.tables.clone());
        self.end_fields(|field, sites| {
            field.until <= now && !sites.is_still(field.site) || !tables.0.effects.contains_key(&field.effect)
        });
        let as_aura = |field: &GroundField| {
            let (effect, faction) =
                (tables.0.effects.get(&field.effect)?.clone(), tables.0.faction(&field.faction)? as u8);
            let &GroundField { owner, site, footprint, on, at_most, power, .. } = field;
            let is_orphaned = self.roster.in_site(site).present(owner.id).is_none();
            let provokes = effect.harms && !is_orphaned;
            Some(Aura {
                owner,
                effect,
                site,
                footprint,
                faction,
                on,
                at_most,
                power,
                is_orphaned,
                provokes,
                is_a_field: true,
            })
        };
        self.fields.iter().filter(|field| !self.sites.is_still(field.site)).filter_map(as_aura).collect()
    }
}

pub(crate) fn expire_fields(mut units: Units) -> Vec<Aura> {
    units.fields_as_auras()
}
