//! What a client knows of a unit and of a field, and how that changes.

use std::time::Duration;

use bevy_ecs::{prelude::*, query::QueryData};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{
    points,
    tables::Faction,
    tables::Footprint,
    unit::{Attacks, BattleMove, CombatState, LifeState, MonAttrs, Unit, UnitId},
    zone::{GroundField, MonsterAiClock},
};

/// All that a client needs to show a unit. On a client it is a component of the unit's entity. Distances are in world units.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UnitView {
    /// Its id in the server's zone.
    pub id: UnitId,
    /// What it is.
    pub identity: Identity,
    /// Whether it lives.
    pub state: LifeState,
    /// Whether it fights.
    pub in_combat: bool,
    /// Where it stood at the latest step, or where its leg was cut short.
    #[serde(with = "points::one")]
    pub position: Vec2,
    /// The points that it walks through before the next step.
    #[serde(with = "points::many")]
    pub leg: Vec<Vec2>,
    /// The way that it faces at the end of its leg, of length 1.
    #[serde(with = "points::one")]
    pub heading: Vec2,
    /// Its health.
    pub hp: f32,
    /// The most that that can be.
    pub hp_max: f32,
    /// Whom it fights, if the client knows of that one.
    pub target: Option<UnitId>,
    /// The skill that it is casting.
    pub cast: Option<CastView>,
    /// The names of its effects, with their stacks.
    pub effects: Vec<(String, u32)>,
}

/// The part of a [`UnitView`] that seldom changes. Each field is what [`Unit`] gives by that name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// `None` for a player.
    pub entry: Option<u32>,
    /// Of its entry.
    pub name: String,
    /// `None` if it is the name.
    pub title: Option<String>,
    /// From 1.
    pub level: u32,
    /// The name of its rank.
    pub rank: String,
    /// The name of its side.
    pub faction: String,
    /// Of its body.
    pub radius: f32,
    /// A path for the game to load.
    pub prefab: Option<String>,
    /// How large to draw that.
    pub prefab_scale: f32,
    /// Whether the server's game moves it, so that it has no legs: a player, or a [`Manual`](crate::Manual) monster.
    pub is_moved_by_the_game: bool,
}

/// A cast. Its times are the server's, to compare with [`MonsterClient::time`](super::MonsterClient::time).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CastView {
    /// The skill's name.
    pub skill: String,
    /// Whom it is aimed at, if the client knows of that one.
    pub target: Option<UnitId>,
    /// When it began.
    pub began_at: Duration,
    /// When it lands.
    pub lands_at: Duration,
    /// Where its area was when the cast began, if it has one.
    pub footprint: Option<Footprint>,
    /// Whether that area moves with the target.
    pub follows_target: bool,
}

/// A field on the ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FieldView {
    /// A serial number that no other field of the zone has had.
    pub id: u64,
    /// Who laid it, if the client knew of that one when it was sent.
    pub owner: Option<UnitId>,
    /// The name of the effect that it holds.
    pub effect: String,
    /// Its shape and its place.
    pub footprint: Footprint,
    /// By the server's clock.
    pub ends_at: Duration,
}

impl FieldView {
    pub(super) fn of(field: &GroundField, owner: Option<UnitId>) -> Self {
        Self {
            id: field.id,
            owner,
            effect: field.effect().into(),
            footprint: field.footprint,
            ends_at: field.ends_at(),
        }
    }
}

/// The components that a view is made from.
#[derive(QueryData)]
pub(super) struct Shown {
    pub unit: &'static Unit,
    pub faction: &'static Faction,
    pub movement: &'static BattleMove,
    pub combat: &'static CombatState,
    pub attrs: &'static MonAttrs,
    pub attacks: &'static Attacks,
}

/// One difference between two views of a unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Change {
    /// It has walked its last leg, and this is the next. It is all that a walker costs.
    Leg(#[serde(with = "points::many")] Vec<Vec2>),
    Position(#[serde(with = "points::one")] Vec2),
    Heading(#[serde(with = "points::one")] Vec2),
    Hp(f32),
    HpMax(f32),
    State(LifeState, bool),
    Target(Option<UnitId>),
    Cast(Option<CastView>),
    Effects(Vec<(String, u32)>),
    Identity(Identity),
}

/// Both ends work it out from the leg, so that it need not be sent.
fn heading_along(position: Vec2, leg: &[Vec2]) -> Option<Vec2> {
    let (end, before) = leg.split_last()?;
    (*end - *before.last().unwrap_or(&position)).try_normalize()
}

impl UnitView {
    pub(super) fn of(shown: &ShownItem, is_driven: bool, clock: &MonsterAiClock) -> Self {
        let ShownItem { unit, faction, movement, combat, attrs, attacks } = shown;
        let cast = attacks.casts().first().map(|cast| CastView {
            skill: cast.skill.name.to_string(),
            target: Some(cast.target.id),
            began_at: Duration::from_millis(cast.began_at),
            lands_at: Duration::from_millis(clock.first_step_from(cast.lands_at)),
            footprint: cast.footprint,
            follows_target: cast.footprint.is_some() && cast.aim.is_none(),
        });
        Self {
            id: unit.id(),
            identity: Identity {
                entry: unit.entry(),
                name: unit.name().into(),
                title: unit.def().and_then(|def| def.title.clone()),
                level: unit.level().get(),
                rank: unit.rank().name().into(),
                faction: faction.name().into(),
                radius: unit.radius(),
                prefab: unit.prefab().map(Into::into),
                prefab_scale: unit.prefab_scale(),
                is_moved_by_the_game: !is_driven,
            },
            state: combat.state(),
            in_combat: combat.is_in_combat(),
            position: movement.position(),
            leg: movement.leg().into(),
            heading: heading_along(movement.position(), movement.leg()).unwrap_or(movement.heading()),
            hp: attrs.hp() as f32,
            hp_max: attrs.hp_max() as f32,
            target: combat.target.map(|target| target.id),
            cast,
            effects: attrs.effects().map(|(name, stacks)| (name.into(), stacks)).collect(),
        }
    }

    /// The same without the units that a client does not know, or `None` if it names none of those.
    pub(super) fn masked(&self, knows: impl Fn(UnitId) -> bool) -> Option<Self> {
        let aimed_at = self.cast.as_ref().and_then(|cast| cast.target);
        if self.target.into_iter().chain(aimed_at).all(&knows) {
            return None;
        }
        let cast = self.cast.clone().map(|cast| CastView { target: aimed_at.filter(|&id| knows(id)), ..cast });
        Some(Self { target: self.target.filter(|&id| knows(id)), cast, ..self.clone() })
    }

    fn leg_end(&self) -> Vec2 {
        self.leg.last().copied().unwrap_or(self.position)
    }

    /// What [`Self::apply`] needs to make `new` of this.
    pub(super) fn changes_to(&self, new: &Self) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut note = |differs: bool, change: &dyn Fn() -> Change| changes.extend(differs.then(change));
        let has_moved = (self.position, &self.leg) != (new.position, &new.leg);
        note(has_moved, &|| Change::Leg(new.leg.clone()));
        note(has_moved && new.position != self.leg_end(), &|| Change::Position(new.position));
        note(heading_along(new.position, &new.leg).unwrap_or(self.heading) != new.heading, &|| {
            Change::Heading(new.heading)
        });
        note(self.hp != new.hp, &|| Change::Hp(new.hp));
        note(self.hp_max != new.hp_max, &|| Change::HpMax(new.hp_max));
        note((self.state, self.in_combat) != (new.state, new.in_combat), &|| Change::State(new.state, new.in_combat));
        note(self.target != new.target, &|| Change::Target(new.target));
        note(self.cast != new.cast, &|| Change::Cast(new.cast.clone()));
        note(self.effects != new.effects, &|| Change::Effects(new.effects.clone()));
        note(self.identity != new.identity, &|| Change::Identity(new.identity.clone()));
        changes
    }

    pub(super) fn apply(&mut self, changes: Vec<Change>) {
        for change in changes {
            match change {
                Change::Leg(leg) => (self.position, self.leg) = (self.leg_end(), leg),
                Change::Position(position) => self.position = position,
                Change::Heading(heading) => self.heading = heading,
                Change::Hp(hp) => self.hp = hp,
                Change::HpMax(hp_max) => self.hp_max = hp_max,
                Change::State(state, in_combat) => (self.state, self.in_combat) = (state, in_combat),
                Change::Target(target) => self.target = target,
                Change::Cast(cast) => self.cast = cast,
                Change::Effects(effects) => self.effects = effects,
                Change::Identity(identity) => self.identity = identity,
            }
        }
        self.heading = heading_along(self.position, &self.leg).unwrap_or(self.heading);
    }
}
