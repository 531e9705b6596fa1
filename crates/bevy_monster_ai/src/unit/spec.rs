//! The components that a game writes to ask for a unit.

use std::sync::Arc;

use bevy_ecs::{entity::MapEntities, prelude::*};
use bevy_transform::components::Transform;
use glam::Vec2;

use crate::{
    base::{Dice, Purpose},
    tables::{Choice, Idle, MonsterRef, Origin, Outfit, Rank},
};

/// Makes an entity a unit from the monster table, at its `Transform`. Heroes that the AI plays are monsters too.
///
/// The unit is built as soon as the tables have loaded, and announced with [`Spawned`](crate::Spawned). An unknown
/// monster or rank, or level 0, is reported as a [`Fault`](crate::Fault). Remove this component to take the entity out
/// of the fight, along with all that the plugin put on it.
#[derive(Component, Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
#[component(immutable, map_entities)]
#[require(Transform)]
pub struct Monster {
    pub(crate) entry: MonsterRef,
    pub(crate) level: u32,
    /// `None` if the table added it, and it is among the extras.
    pub(crate) rank: Option<BuiltInRank>,
    /// None or one, since most monsters have no use for them and reflection cannot see into a `Box`.
    pub(crate) extras: Vec<Extras>,
}

impl MapEntities for Monster {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.extras.iter_mut().for_each(|extras| extras.summoner.map_entities(mapper));
    }
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub(crate) enum BuiltInRank {
    Normal,
    Elite,
    Boss,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub(crate) struct Extras {
    pub rank: Rank,
    pub effects: Vec<Arc<str>>,
    pub summoner: Option<Entity>,
    /// Whether it goes its own way, so that it is no [`Summon`](crate::Summon) of its summoner.
    pub is_free: bool,
    /// The entries of the masters that it descends from, if the plugin summoned it.
    pub masters: Vec<u32>,
    /// The base attributes that the game has set.
    pub attrs: Vec<(Arc<str>, f64)>,
    /// Whether the plugin made it, as a skill's summon.
    pub by_skill: bool,
    /// Whether a death rule summoned it in place of a monster that a spawn point will bring back.
    pub stands_in: bool,
    /// In world units.
    pub idle: Idle,
    /// In degrees.
    pub facing: Option<f32>,
    pub pack: Option<Arc<str>>,
    /// Its home, if that is not where it appears.
    pub home: Option<Vec2>,
    /// Set on a respawn.
    pub grace: Option<u32>,
}

impl Monster {
    /// The entry with this id or name, at level 1 and normal rank.
    pub fn new(entry: impl Into<MonsterRef>) -> Self {
        Self { entry: entry.into(), level: 1, rank: Some(BuiltInRank::Normal), extras: Vec::new() }
    }

    /// Sets the level, from 1.
    pub fn level(self, level: u32) -> Self {
        Self { level, ..self }
    }

    /// Sets the rank.
    pub fn rank(self, rank: Rank) -> Self {
        match rank {
            Rank::Normal => Self { rank: Some(BuiltInRank::Normal), ..self },
            Rank::Elite => Self { rank: Some(BuiltInRank::Elite), ..self },
            Rank::Boss => Self { rank: Some(BuiltInRank::Boss), ..self },
            other => Self { rank: None, ..self }.with(|extras| extras.rank = other),
        }
    }

    /// The entry, level and rank that it asks for.
    pub(crate) fn wanted(&self) -> (MonsterRef, u32, Rank) {
        (self.entry.clone(), self.level, self.wanted_rank())
    }

    pub(crate) fn wanted_rank(&self) -> Rank {
        match self.rank {
            Some(BuiltInRank::Normal) => Rank::Normal,
            Some(BuiltInRank::Elite) => Rank::Elite,
            Some(BuiltInRank::Boss) => Rank::Boss,
            None => self.extras().map(|extras| extras.rank.clone()).unwrap_or_default(),
        }
    }

    /// Adds an effect from the tables that it starts with.
    pub fn effect(self, name: &str) -> Self {
        self.with(|extras| extras.effects.push(name.into()))
    }

    /// Makes it a [`Summon`](crate::Summon) of `master`, on the master's side.
    pub fn summoner(self, master: Entity) -> Self {
        self.with(|extras| extras.summoner = Some(master))
    }

    /// Links it to the other monsters with this pack name: they join a fight and reset together.
    pub fn pack(self, name: &str) -> Self {
        self.with(|extras| extras.pack = Some(name.into()))
    }

    /// Out of combat it strolls within `radius` world units of home.
    pub fn wander(self, radius: f32) -> Self {
        self.with(|extras| extras.idle = Idle::Wander(radius))
    }

    /// Out of combat it walks round these points, over and over.
    pub fn patrol(self, points: impl IntoIterator<Item = Vec2>) -> Self {
        self.with(|extras| extras.idle = Idle::Patrol(points.into_iter().collect()))
    }

    /// It faces this way when it spawns, and whenever it stands at home: in degrees, from +x towards +y (+z on XZ).
    pub fn facing(self, degrees: f32) -> Self {
        self.with(|extras| extras.facing = Some(degrees))
    }

    /// It marches along its [`Lane`](crate::Lane) to this x, in world units.
    pub fn march(self, target_x: f32) -> Self {
        self.with(|extras| extras.idle = Idle::March(target_x))
    }

    /// The name that [`Self::pack`] gave it.
    pub fn pack_name(&self) -> Option<&str> {
        self.extras()?.pack.as_deref()
    }

    /// What a spawn's choices come to for one `roll`. `scale` is the world units in a table unit.
    pub(crate) fn rolled(entry: &Choice<u32>, outfit: &Outfit, scale: f32, roll: u64) -> Self {
        let (dice, (lowest, highest)) = (&mut Dice::new(roll, 0, 0, Purpose::Spawn), outfit.levels);
        let monster = Self::new(*entry.pick(dice)).level(dice.between((lowest.get(), highest.get())) as u32);
        let effects = outfit.effects.iter().filter_map(|effect| effect.pick(dice).clone()).collect();
        monster.rank(outfit.rank.pick(dice).clone()).outfit(effects, outfit, scale)
    }

    fn first_of(id: u32, outfit: &Outfit) -> Self {
        let effects = outfit.effects.iter().filter_map(|effect| effect.first().clone()).collect();
        Self::new(id).level(outfit.levels.0.get()).rank(outfit.rank.first().clone()).outfit(effects, outfit, 1.0)
    }

    fn outfit(self, effects: Vec<Arc<str>>, Outfit { idle, facing, pack, .. }: &Outfit, scale: f32) -> Self {
        let mut monster = self;
        if !effects.is_empty() || pack.is_some() {
            monster = monster.with(|extras| (extras.effects, extras.pack) = (effects, pack.clone()));
        }
        monster = facing.iter().copied().fold(monster, Self::facing);
        match idle {
            Idle::Stand => monster,
            Idle::Wander(radius) => monster.wander(radius * scale),
            Idle::Patrol(points) => monster.patrol(points.iter().map(|&point| point * scale)),
            Idle::March(x) => monster.march(x * scale),
        }
    }

    /// The base attributes that the game has set.
    pub(crate) fn fixed_attrs(&self) -> &[(Arc<str>, f64)] {
        self.extras().map_or(&[], |extras| &extras.attrs)
    }

    pub(crate) fn stands_in(&self) -> bool {
        self.extras().is_some_and(|extras| extras.stands_in)
    }

    pub(crate) fn extras(&self) -> Option<&Extras> {
        self.extras.first()
    }

    pub(crate) fn with(mut self, change: impl FnOnce(&mut Extras)) -> Self {
        if self.extras.is_empty() {
            self.extras = vec![Extras::default()];
        }
        change(&mut self.extras[0]);
        self
    }
}

/// What a spawn point or a wave makes, with the first of each choice and one world unit to a table unit.
impl From<&Origin<'_>> for Monster {
    fn from(origin: &Origin) -> Self {
        Self::first_of(origin.monster, &origin.spawn.outfit)
    }
}

/// Makes an entity a unit that the game moves and the plugin keeps the health of. It is one of the
/// [`Faction::HEROES`](crate::Faction::HEROES) unless it is spawned with another faction. Insert a new one to change
/// its attributes; it keeps its health fraction, effects and enemies.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
#[component(immutable)]
#[require(Transform)]
pub struct Player {
    pub(crate) attrs: Vec<(String, f64)>,
    pub(crate) radius: Option<f32>,
}

impl Player {
    /// A player whose attributes all have their table defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets an attribute, such as `"hp_max"` or `"def"`. An unknown one is reported as a [`Fault`](crate::Fault).
    pub fn attr(mut self, name: &str, value: f64) -> Self {
        self.attrs.push((name.into(), value));
        self
    }

    /// Sets the body radius in world units. The default is 0.4 table units.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius: Some(radius), ..self }
    }
}

/// While a [`Monster`] has this, it decides nothing: the game moves it and attacks for it, or sends it somewhere with
/// [`Order::move_to`](crate::Order::move_to). It keeps its attributes, effects and skills, and is still fought. Its
/// fight, with its phase and its summons, goes on for as long as it has an enemy.
#[derive(Component, Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
pub struct Manual;

/// The game keeps this unit's health. Hits feed its ledger and fire [`Damaged`](crate::Damaged), and the game answers
/// with [`Order::report_health`](crate::Order::report_health), [`Order::kill`](crate::Order::kill) and
/// [`Order::revive`](crate::Order::revive). A unit that is only a [`Faction`](crate::Faction) is always treated so.
/// Once the game has reported a maximum, bonuses to `hp_max` no longer change it.
#[derive(Component, Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
pub struct GameHealth;

/// The game lands this monster's attacks, with a projectile for instance. They fire [`Attacked`](crate::Attacked) and
/// deal nothing until the game reports a [`Hit`](crate::Hit).
#[derive(Component, Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
pub struct GameHits;

/// This monster's corpse is left for the game to despawn.
#[derive(Component, Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
pub struct KeepCorpse;
