//! A unit after a step.

use bevy_ecs::prelude::*;
use bevy_monster_ai::{
    AiSlots, Attacks, BattleMove, CombatState, InSite, MonAttrs, MonsterAiClock, Site, Summon, Unit,
};
use bevy_transform::components::Transform;
use glam::Vec2;
use serde::Serialize;

use super::event::pair;
use crate::scenario::sites::MAIN;
use crate::stage::{
    cast::{Cast, Member},
    director::Walk,
    sites::site_name,
};

pub(crate) struct View<'a> {
    pub member: &'a Member,
    pub unit: &'a Unit,
    pub movement: &'a BattleMove,
    pub attrs: &'a MonAttrs,
    pub combat: &'a CombatState,
    entity: EntityRef<'a>,
    world: &'a World,
}

/// One line of `--states`.
#[derive(Serialize)]
pub(crate) struct State<'a> {
    t: f64,
    unit: &'a Member,
    pos: [f32; 2],
    leg: Vec<[f32; 2]>,
    hp: f64,
    state: String,
    combat: bool,
    target: Option<&'a Member>,
    slot: Option<usize>,
    /// Left out for the main one.
    #[serde(skip_serializing_if = "is_main")]
    site: Option<&'a str>,
}

fn is_main(site: &Option<&str>) -> bool {
    *site == Some(MAIN)
}

impl<'a> View<'a> {
    pub(super) fn of(world: &'a World, member: &'a Member) -> Option<Self> {
        let entity = world.get_entity(member.entity).ok()?;
        Some(Self {
            member,
            unit: entity.get()?,
            movement: entity.get()?,
            attrs: entity.get()?,
            combat: entity.get()?,
            entity,
            world,
        })
    }

    pub(crate) fn position(&self) -> Vec2 {
        self.entity.get::<Transform>().map_or(Vec2::ZERO, |transform| transform.translation.truncate())
    }

    pub(crate) fn target(&self) -> Option<&'a Member> {
        self.world.resource::<Cast>().of(self.combat.target()?)
    }

    pub(crate) fn master(&self) -> Option<&'a Member> {
        self.world.resource::<Cast>().of(self.entity.get::<Summon>()?.master())
    }

    /// `None` if it has been unloaded.
    pub(crate) fn site(&self) -> Option<&'a str> {
        site_name(self.world, self.entity.id())
    }

    pub(crate) fn slot(&self) -> Option<usize> {
        self.entity.get::<AiSlots>()?.fired()
    }

    /// The skill that it is casting.
    pub(crate) fn casting(&self) -> Option<&'a str> {
        Some(self.entity.get::<Attacks>()?.cast(self.world.resource())?.skill)
    }

    pub(crate) fn leg(&self) -> Vec<Vec2> {
        let Some(walk) = self.entity.get::<Walk>().filter(|_| self.combat.is_alive()) else {
            // In a site that stands still, a leg waits to be walked.
            let site = self.entity.get::<InSite>().map(|site| site.0);
            return if Site::is_running(self.world, site) { self.movement.leg().into() } else { Vec::new() };
        };
        let next = walk.position(self.world.resource::<MonsterAiClock>().time());
        Vec::from_iter((next != self.position()).then_some(next))
    }

    pub(crate) fn state(&self, t: f64) -> State<'a> {
        State {
            t,
            unit: self.member,
            pos: pair(self.position()),
            leg: self.leg().into_iter().map(pair).collect(),
            hp: self.attrs.hp(),
            state: self.combat.state().to_string(),
            combat: self.combat.is_in_combat(),
            target: self.target(),
            slot: self.slot(),
            site: self.site(),
        }
    }
}
