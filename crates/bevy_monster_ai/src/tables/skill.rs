//! Skills and timed effects. Distances are in table units, times in milliseconds.

use std::sync::Arc;

#[derive(Debug, Default)]
pub(crate) struct SkillDef {
    pub name: Arc<str>,
    pub range: f32,
    pub cooldown: u32,
    pub mana: f64,
    pub cast_time: u32,
    /// Centred on the skill's target. With none, the effects land on the target alone.
    pub area: Option<Area>,
    pub effects: Vec<SkillEffect>,
}

impl SkillDef {
    /// Whether it heals, at once or over time.
    pub(crate) fn heals(&self) -> bool {
        self.effects.iter().any(|effect| match effect {
            SkillEffect::Heal(_) => true,
            SkillEffect::Apply(effect) => effect.heal.is_some(),
            SkillEffect::Damage(..) | SkillEffect::Summon { .. } | SkillEffect::Remove(_) | SkillEffect::Taunt(_) => {
                false
            }
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub radius: f32,
    pub on: Side,
}

/// As seen by the caster, who counts among its own allies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Allies,
    Enemies,
}

#[derive(Debug)]
pub(crate) enum SkillEffect {
    Damage(Amount, DamageKind),
    Heal(Amount),
    /// Beside the caster, once a cast, while it has fewer than `cap` summons. They have the caster's level.
    Summon {
        monster: u32,
        count: u32,
        cap: u32,
    },
    Apply(Arc<EffectDef>),
    Remove(Arc<EffectDef>),
    /// For this long.
    Taunt(u32),
}

/// `flat + ap × the source's ap + map × the source's map + hp_max × the receiver's hp_max`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Amount {
    pub flat: f64,
    pub ap: f64,
    pub map: f64,
    pub hp_max: f64,
}

impl Amount {
    pub(crate) fn of(&self, [ap, map]: [f64; 2], hp_max: f64) -> f64 {
        self.flat + self.ap * ap + self.map * map + self.hp_max * hp_max
    }
}

/// Which defence an attack meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum DamageKind {
    /// Meets `def`.
    Physical,
    /// Meets `mdef`.
    Magic,
    /// Final damage: it does not go through the formula.
    Pure,
}

/// A timed effect, a talent or an aura. A unit holds at most one of each name.
#[derive(Debug, Default)]
pub(crate) struct EffectDef {
    pub name: Arc<str>,
    /// With none it lasts until the unit dies or resets. Talents and effects held by an aura ignore it.
    pub duration: Option<u32>,
    /// Between ticks of `damage` and `heal`; at least 10. The first tick comes one period after it is applied.
    pub period: u32,
    /// Pure damage for each tick and stack.
    pub damage: Option<Amount>,
    pub heal: Option<Amount>,
    pub bonuses: Vec<Bonus>,
    pub statuses: Statuses,
    pub stacking: Stacking,
    /// The effect that this one holds on units in an area round its bearer. That effect has no aura itself.
    pub aura: Option<(Area, Arc<EffectDef>)>,
}

impl EffectDef {
    /// The effect that `burn_chance` applies. Every set of tables has one of this name.
    pub(crate) const BURN: &str = "burn";

    /// Whether it damages or heals its bearer.
    pub(crate) fn ticks(&self) -> bool {
        self.damage.is_some() || self.heal.is_some()
    }
}

/// For each stack: `add + share × the base value`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bonus {
    pub attr: usize,
    pub add: f64,
    pub share: f64,
}

/// What applying an effect does to a unit that already has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stacking {
    /// Restarts its duration.
    #[default]
    Refresh,
    /// Adds a stack, up to this many, and restarts its duration.
    Stack(u16),
    /// Nothing.
    Ignore,
}

/// A negative status that an effect puts on a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Status {
    /// Cannot move, attack, cast, call or answer.
    Stun,
    /// Cannot move.
    Root,
    /// Has an effect that lowers its `speed`.
    Slow,
    /// Cannot use skills.
    Silence,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub(crate) struct Statuses(u64);

impl Statuses {
    pub(crate) fn has(self, status: Status) -> bool {
        self.0 & (1 << status as u8) != 0
    }

    pub(crate) fn with(self, status: Status) -> Self {
        Self(self.0 | 1 << status as u8)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
