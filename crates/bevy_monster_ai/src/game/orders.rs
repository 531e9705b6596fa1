//! What a game tells the plugin. Trigger these in any frame; each takes effect at once.

use std::{sync::Arc, time::Duration};

use bevy_ecs::prelude::*;
use glam::Vec2;

use crate::tables::{DamageKind, Rank, build::Value};

/// A hit that the game reports. Health drops and [`Died`](crate::Died) fires at once, and the victim reacts at the next
/// step. A hit on something that is dead, gone or no unit is ignored; a negative or NaN one is also a
/// [`Fault`](crate::Fault).
#[derive(EntityEvent, Clone, Debug)]
pub struct Hit {
    #[event_target]
    pub(crate) entity: Entity,
    pub(crate) by: Option<Entity>,
    pub(crate) amount: f64,
    pub(crate) kind: DamageKind,
    pub(crate) element: Option<Arc<str>>,
}

impl Hit {
    /// A hit that deals `damage`, whatever the victim's defence. Its `damage_taken`, resistances and shields still apply.
    pub fn new(victim: Entity, damage: f64) -> Self {
        Self::with_power(victim, DamageKind::Pure, damage)
    }

    /// A hit whose `power` goes through the [`DamageFormula`](crate::DamageFormula), dodge and critical.
    pub fn with_power(victim: Entity, kind: DamageKind, power: f64) -> Self {
        Self { entity: victim, by: None, amount: power, kind, element: None }
    }

    /// Gives it one of the tables' `elements`. With an unknown one the hit is a [`Fault`](crate::Fault), and is ignored.
    pub fn element(self, name: &str) -> Self {
        Self { element: Some(name.into()), ..self }
    }

    /// Names the attacker. Only a hit by an enemy starts or prolongs a fight.
    pub fn by(self, attacker: Entity) -> Self {
        Self { by: Some(attacker), ..self }
    }
}

/// A command for one unit. An order for something that is gone or no unit is ignored; an unknown name or an impossible
/// number is a [`Fault`](crate::Fault).
#[derive(EntityEvent, Clone, Debug)]
pub struct Order {
    #[event_target]
    pub(crate) entity: Entity,
    pub(crate) by: Option<Entity>,
    pub(crate) kind: OrderKind,
}

/// Calls a macro with the declaration of every order: `Kind = constructor(unit, argument: Type)`. An argument is kept as the type
/// after its `as`, if it has one. An order that ends in `by` takes notice of [`Order::by`].
#[doc(hidden)]
#[cfg_attr(feature = "simulator", macro_export)]
macro_rules! with_orders {
    ($then:ident) => {
        $then! {
            /// Heals a living unit.
            Heal = heal(unit, amount: f64) by;

            /// Kills a unit, even one that cannot be hurt.
            Kill = kill(unit) by;

            /// Brings a dead unit back with full health, where its `Transform` is. Its enemies have forgotten it.
            /// That health comes as a [`Healed`](crate::Healed), for a game that keeps its own.
            Revive = revive(unit);

            /// Reports a living unit's health; 0 kills it. If the plugin keeps the health, it takes the fraction `hp / hp_max`
            /// of the unit's own maximum.
            ReportHealth = report_health(unit, hp: f64, hp_max: f64) by;

            /// Makes a monster fight `taunter` for a time, and gives the taunter as much threat as anyone has.
            Taunt = taunt(monster, taunter: Entity, duration: Duration);

            /// Has any unit use any skill of the tables on `target`, which may be itself. The game judges the range; cooldown,
            /// mana, cast time and statuses apply, and a refusal fires [`Interrupted`](crate::Interrupted).
            Cast = cast(caster, skill: &str as Arc<str>, target: Entity);

            /// As [`Self::cast`], at a point of the plane. A cone or a line points at it, any other area lies round it, and a skill
            /// with no area has no victim. With a `range` of 0 it lands on the caster's own place; [`Tables::skill`](crate::Tables::skill)
            /// has the range, for the game to judge. Its events name the caster as the target.
            CastAt = cast_at(caster, skill: &str as Arc<str>, point: Vec2);

            /// As [`Self::cast_at`], at the point that lies the skill's `range` away in a direction, of any length but 0.
            CastToward = cast_toward(caster, skill: &str as Arc<str>, direction: Vec2);

            /// Lands one plain attack of a unit, with all the actions of its entry's `attack`: the projectile of a monster with
            /// [`GameHits`](crate::GameHits) has arrived, for instance. The attacker may be a corpse, but not despawned.
            LandAttack = land_attack(attacker, target: Entity);

            /// Applies an effect of the tables.
            AddEffect = add_effect(unit, effect: &str as Arc<str>) by;

            /// Applies an effect as a talent: it ignores its duration, and lasts through resets and deaths until it is removed.
            AddLastingEffect = add_lasting_effect(unit, effect: &str as Arc<str>) by;

            /// Ends an effect, if the unit has it.
            RemoveEffect = remove_effect(unit, effect: &str as Arc<str>) by;

            /// Gives a monster another level, from 1. It keeps its id, its share of health, its effects and its fight.
            SetLevel = set_level(monster, level: u32);

            /// As [`Self::set_level`], for its rank.
            SetRank = set_rank(monster, rank: Rank);

            /// Sets what [`MonAttrs::base`](crate::MonAttrs::base) gives for a monster or a [`Player`](crate::Player), within the
            /// attribute's bounds. It then no longer follows level, rank or the entry, until a `Become`. The unit keeps its
            /// share of health.
            SetAttribute = set_attribute(unit, name: &str as Arc<str>, value: f64);

            /// Fixes a unit's target until that dies or cannot be reached, a taunt overrides it, or the fight ends.
            SetTarget = set_target(unit, target: Entity);

            /// Drops a unit's target, and leaves the next choice to the AI.
            ClearTarget = clear_target(unit);

            /// Moves the centre of a monster's leash. Out of combat it walks there.
            SetHome = set_home(monster, to: Vec2);

            /// Has a monster, even a [`Manual`](crate::Manual) one, walk to a place from the next step on, whatever its leash and target, and make its home there.
            /// [`Arrived`](crate::Arrived) or [`Halted`](crate::Halted) follows.
            MoveTo = move_to(monster, to: Vec2);

            /// Ends a [`Self::move_to`] at the next step. The monster makes its home where it then stands.
            CancelMove = cancel_move(monster);
        }
    };
}

macro_rules! declare_orders {
    ($($(#[$doc:meta])* $kind:ident = $make:ident($unit:ident $(, $name:ident: $type:ty $(as $kept:ty)?)*) $(by)?;)*) => {
        #[derive(Clone, Debug)]
        pub(crate) enum OrderKind {
            $($kind { $($name: declare_orders!(@first $($kept,)? $type)),* },)*
        }

        impl Order {$(
            $(#[$doc])*
            pub fn $make($unit: Entity $(, $name: $type)*) -> Self {
                Self { entity: $unit, by: None, kind: OrderKind::$kind { $($name: $name.into()),* } }
            }
        )*}
    };
    (@first $first:ty $(, $second:ty)?) => { $first };
}

with_orders!(declare_orders);

impl Order {
    /// Names who heals, applies the effect, or kills, by [`Self::kill`] or a report of no health.
    pub fn by(self, source: Entity) -> Self {
        Self { by: Some(source), ..self }
    }
}

/// A noise that the game reports: a footstep, a thrown stone. At the next step each monster that hears it, has a
/// `search_time` and has no target goes to look. A place that is not finite, or a radius that is negative or NaN, is a
/// [`Fault`](crate::Fault).
#[derive(Event, Clone, Debug)]
pub struct Noise {
    pub(crate) at: Vec2,
    pub(crate) radius: f32,
    pub(crate) by: Option<Entity>,
    pub(crate) site: Option<Entity>,
}

impl Noise {
    /// It carries for `radius` world units, round walls and not through them.
    pub fn new(at: Vec2, radius: f32) -> Self {
        Self { at, radius, by: None, site: None }
    }

    /// Where it is made, for an observer that plays the sound.
    pub fn at(&self) -> Vec2 {
        self.at
    }

    /// How far it carries, in world units.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Names who made it. Monsters of that unit's faction pay it no heed.
    pub fn by(self, maker: Entity) -> Self {
        Self { by: Some(maker), ..self }
    }

    /// Names the [`Site`](crate::Site) that it is made in. Without this it is in its maker's, or else in the main one.
    pub fn in_site(self, site: Entity) -> Self {
        Self { site: Some(site), ..self }
    }
}

/// Starts a wave of the tables at the next step.
#[derive(Event, Clone, Debug)]
pub struct StartWave {
    pub(crate) name: Arc<str>,
    pub(crate) site: Option<Entity>,
}

impl StartWave {
    /// The wave with this name.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), site: None }
    }

    /// The wave of that name in a [`Site`](crate::Site).
    pub fn in_site(self, site: Entity) -> Self {
        Self { site: Some(site), ..self }
    }
}

/// Starts the zone afresh, with all its sites. Every monster that the plugin made is despawned, and the spawn points and
/// timed waves begin again at the next step. Monsters that the game spawned, pets too, are put home, whole and at peace, and
/// revived if their corpses remain. Players only leave combat.
#[derive(Event, Clone, Debug, Default)]
#[non_exhaustive]
pub struct ResetZone;

impl ResetZone {
    /// The event, for `commands.trigger(ResetZone::new())`.
    pub fn new() -> Self {
        Self
    }
}

/// A command for one [`Site`](crate::Site): its entity, or `None` for the main site. One for an entity that is no site is
/// a [`Fault`](crate::Fault).
#[derive(Event, Clone, Debug)]
pub struct SiteOrder {
    pub(crate) site: Option<Entity>,
    pub(crate) what: SiteChange,
}

#[derive(Clone, Debug)]
pub(crate) enum SiteChange {
    Reset,
    Pause(bool),
    AddSpawnPoint(Value),
    RemoveSpawnPoint(Arc<str>),
    StartWave(Arc<str>),
}

impl SiteOrder {
    /// As [`ResetZone`], for this site alone.
    pub fn reset(site: impl Into<Option<Entity>>) -> Self {
        Self { site: site.into(), what: SiteChange::Reset }
    }

    /// Stops its time: no unit in it moves or decides, and no effect, cooldown, cast, respawn or wave runs on. Hits and
    /// orders still apply.
    pub fn pause(site: impl Into<Option<Entity>>) -> Self {
        Self { site: site.into(), what: SiteChange::Pause(true) }
    }

    /// Has it go on from where it was paused.
    pub fn resume(site: impl Into<Option<Entity>>) -> Self {
        Self { site: site.into(), what: SiteChange::Pause(false) }
    }

    /// Adds a spawn point, in place of any of its name. It has the fields of a table's, and must have a `name`. It lasts
    /// through resets, reloads and saves. A mistake in it is a [`Fault`](crate::Fault).
    ///
    /// ```
    /// # use bevy_monster_ai::{SiteOrder, build::Value};
    /// let den = Value::named("den").set("monster", "wolf").set("count", 3).set("at", (20, 8)).set("level", (3, 5));
    /// let order = SiteOrder::add_spawn_point(None, den);
    /// ```
    pub fn add_spawn_point(site: impl Into<Option<Entity>>, point: Value) -> Self {
        Self { site: site.into(), what: SiteChange::AddSpawnPoint(point) }
    }

    /// Removes a spawn point, wherever it came from. Its monsters stay, and are not replaced.
    pub fn remove_spawn_point(site: impl Into<Option<Entity>>, name: &str) -> Self {
        Self { site: site.into(), what: SiteChange::RemoveSpawnPoint(name.into()) }
    }
}
