//! What a client knows of a unit and of a field, and how that changes.

use std::time::Duration;

use bevy_ecs::{prelude::*, query::QueryData};
use bevy_transform::components::Transform;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{
    base::{UnitId, points},
    index::{RosterEntry, Scene},
    tables::{Faction, Footprint},
    unit::{Attacks, BattleMove, CombatState, DesiredVelocity, LifeState, MonAttrs, Summon, Unit},
    world::GroundField,
};

/// A unit that the game moves faster than this, in table units a second, has been teleported.
const FASTEST: f32 = 40.0;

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
    /// Whose pet or summon it is, if the client knows of that one.
    pub master: Option<UnitId>,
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
    /// Whether the server's game moves it, so that its legs are not followed: a player, a [`Manual`](crate::Manual) monster, or
    /// one with a [`DesiredVelocity`].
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
    /// Where its area was when the cast began, if it has one that does not follow an unknown target.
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

impl CastView {
    /// For a client that does not know its target.
    pub(super) fn without_target(self) -> Self {
        Self { target: None, footprint: self.footprint.filter(|_| !self.follows_target), ..self }
    }
}

impl FieldView {
    pub(super) fn of(field: &GroundField, owner: Option<UnitId>) -> Self {
        // That of a disc would only show where its owner stood.
        let direction = if field.footprint.shape.is_directed() { field.footprint.direction } else { Vec2::X };
        Self {
            id: field.id,
            owner,
            effect: field.effect().into(),
            footprint: Footprint { direction, ..field.footprint },
            ends_at: field.ends_at(),
        }
    }
}

/// The components that a view is made from.
#[derive(QueryData)]
pub(super) struct Shown {
    pub unit: Ref<'static, Unit>,
    faction: Ref<'static, Faction>,
    pub movement: &'static BattleMove,
    transform: &'static Transform,
    pub combat: &'static CombatState,
    attrs: &'static MonAttrs,
    attacks: &'static Attacks,
    summon: Option<&'static Summon>,
    physics: Has<DesiredVelocity>,
}

impl ShownItem<'_, '_> {
    fn is_moved_by_the_game(&self, seen: &RosterEntry) -> bool {
        !seen.driven || self.physics
    }

    /// A monster that the game has thrown off its leg is shown where it landed, though the AI learns of that only at the next step.
    pub(super) fn position(&self, seen: &RosterEntry, scene: &Scene) -> Vec2 {
        let (movement, plane) = (self.movement, scene.settings.plane);
        let is_thrown = !movement.has_leg()
            && !self.is_moved_by_the_game(seen)
            && movement.was_moved(self.transform.translation, plane);
        if is_thrown { movement.drawn_at(self.transform, plane) } else { movement.position() }
    }

    fn identity(&self, seen: &RosterEntry) -> Identity {
        let unit = &*self.unit;
        Identity {
            entry: unit.entry(),
            name: unit.name().into(),
            title: unit.def().and_then(|def| def.looks.title.clone()),
            level: unit.level().get(),
            rank: unit.rank().name().into(),
            faction: self.faction.name().into(),
            radius: unit.radius(),
            prefab: unit.prefab().map(Into::into),
            prefab_scale: unit.prefab_scale(),
            is_moved_by_the_game: self.is_moved_by_the_game(seen),
        }
    }

    fn cast(&self, scene: &Scene) -> Option<CastView> {
        self.attacks.casts().first().map(|cast| CastView {
            skill: cast.skill.name.to_string(),
            target: Some(cast.target.id),
            began_at: cast.began_at.to_duration(),
            lands_at: scene.clock.first_step_from(cast.lands_at).to_duration(),
            footprint: cast.footprint,
            follows_target: cast.follows_target(),
        })
    }
}

/// One difference between two views of a unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum ViewChange {
    /// It has walked its last leg, and the next goes straight to this point. It is all that a walker costs.
    StraightLeg(#[serde(with = "points::one")] Vec2),
    /// The same for a leg of no point, or of several.
    Leg(#[serde(with = "points::many")] Vec<Vec2>),
    /// Its new leg does not begin where the last one ended.
    Position(#[serde(with = "points::one")] Vec2),
    /// It did not walk there.
    Teleported,
    Heading(#[serde(with = "points::one")] Vec2),
    Hp(f32),
    HpMax(f32),
    State(LifeState, bool),
    Target(Option<UnitId>),
    Master(Option<UnitId>),
    Cast(Option<Box<CastView>>),
    Effects(Vec<(String, u32)>),
    Identity(Box<Identity>),
}

/// Both ends work it out from the leg, so that it need not be sent.
fn heading_along(position: Vec2, leg: &[Vec2]) -> Option<Vec2> {
    let (end, before) = leg.split_last()?;
    (*end - *before.last().unwrap_or(&position)).try_normalize()
}

impl UnitView {
    /// It has only the unit's identity, until [`Self::catch_up`].
    pub(super) fn blank(shown: &ShownItem, seen: &RosterEntry) -> Self {
        let (state, in_combat, position, leg, hp, hp_max, target, master, cast, effects) = Default::default();
        let (id, identity, heading) = (seen.who.id, shown.identity(seen), Vec2::X);
        Self { id, identity, state, in_combat, position, leg, heading, hp, hp_max, target, master, cast, effects }
    }

    /// Becomes the view of the unit as it is now, and adds to `changes` what that takes.
    pub(super) fn catch_up(
        &mut self,
        shown: &ShownItem,
        seen: &RosterEntry,
        scene: &Scene,
        changes: &mut Vec<ViewChange>,
    ) {
        let (ShownItem { movement, combat, attrs, .. }, first) = (shown, changes.len());
        let (position, leg) = (shown.position(seen, scene), movement.leg());
        if (self.position, &*self.leg) != (position, leg) {
            changes.push(if let &[end] = leg { ViewChange::StraightLeg(end) } else { ViewChange::Leg(leg.into()) });
            if position != self.leg_end() {
                changes.push(ViewChange::Position(position));
            }
            let furthest = FASTEST * scene.scale * scene.clock.seconds();
            let is_revived = self.state == LifeState::Dead && combat.is_alive();
            if shown.is_moved_by_the_game(seen) && (is_revived || position.distance(self.position) > furthest) {
                changes.push(ViewChange::Teleported);
            }
        }
        let mut note = |differs: bool, change: &dyn Fn() -> ViewChange| changes.extend(differs.then(change));
        if heading_along(position, leg).is_none() {
            note(self.heading != movement.heading(), &|| ViewChange::Heading(movement.heading()));
        }
        let (hp, hp_max, target) = (attrs.hp() as f32, attrs.hp_max() as f32, combat.target.map(|target| target.id));
        note(self.hp != hp, &|| ViewChange::Hp(hp));
        note(self.hp_max != hp_max, &|| ViewChange::HpMax(hp_max));
        let state = (combat.state, combat.in_combat);
        note((self.state, self.in_combat) != state, &|| ViewChange::State(state.0, state.1));
        note(self.target != target, &|| ViewChange::Target(target));
        let master = shown.summon.map(|summon| summon.master.id);
        note(self.master != master, &|| ViewChange::Master(master));
        let cast = shown.cast(scene);
        note(self.cast != cast, &|| ViewChange::Cast(cast.clone().map(Box::new)));
        let stacks = || attrs.active().iter().map(|effect| (&*effect.def.name, u32::from(effect.stacks)));
        let effects = || ViewChange::Effects(stacks().map(|(name, stacks)| (name.into(), stacks)).collect());
        note(stacks().ne(self.effects.iter().map(|(name, stacks)| (&**name, *stacks))), &effects);
        if shown.unit.is_changed()
            || shown.faction.is_changed()
            || self.identity.is_moved_by_the_game != shown.is_moved_by_the_game(seen)
        {
            note(self.identity != shown.identity(seen), &|| ViewChange::Identity(shown.identity(seen).into()));
        }
        self.apply(&changes[first..]);
    }

    /// Whom it fights, whom its cast is aimed at, and its master.
    pub(super) fn named(&self) -> [Option<UnitId>; 3] {
        [self.target, self.cast.as_ref().and_then(|cast| cast.target), self.master]
    }

    fn leg_end(&self) -> Vec2 {
        self.leg.last().copied().unwrap_or(self.position)
    }

    fn begin_leg(&mut self, leg: &[Vec2]) {
        self.position = self.leg_end();
        leg.clone_into(&mut self.leg);
    }

    pub(super) fn apply<'a>(&mut self, changes: impl IntoIterator<Item = &'a ViewChange>) {
        for change in changes {
            match *change {
                ViewChange::StraightLeg(end) => self.begin_leg(&[end]),
                ViewChange::Leg(ref leg) => self.begin_leg(leg),
                ViewChange::Position(position) => self.position = position,
                ViewChange::Teleported => {}
                ViewChange::Heading(heading) => self.heading = heading,
                ViewChange::Hp(hp) => self.hp = hp,
                ViewChange::HpMax(hp_max) => self.hp_max = hp_max,
                ViewChange::State(state, in_combat) => (self.state, self.in_combat) = (state, in_combat),
                ViewChange::Target(target) => self.target = target,
                ViewChange::Master(master) => self.master = master,
                ViewChange::Cast(ref cast) => self.cast = cast.as_deref().cloned(),
                ViewChange::Effects(ref effects) => self.effects.clone_from(effects),
                ViewChange::Identity(ref identity) => self.identity.clone_from(identity),
            }
        }
        self.heading = heading_along(self.position, &self.leg).unwrap_or(self.heading);
    }
}
