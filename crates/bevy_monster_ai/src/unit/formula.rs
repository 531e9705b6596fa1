//! How power becomes damage.

use std::{cell::RefCell, sync::Arc};

use bevy_ecs::prelude::*;

use super::{Defences, MonAttrs};
use crate::{
    base::Dice,
    tables::{Attr, DamageKind},
};

/// Turns an attack's power into damage. The default is `power × 100 / (100 + defence)`. Insert your own as a resource;
/// dodge, critical, lifesteal and burn follow either one.
///
/// ```
/// # use bevy_monster_ai::DamageFormula;
/// let formula = DamageFormula::new(|strike| (strike.power() - strike.defence()).max(1.0) * (0.9 + 0.2 * strike.roll()));
/// ```
#[derive(Resource, Clone, Default)]
pub struct DamageFormula(Option<Arc<dyn Fn(&Strike) -> f64 + Send + Sync>>);

impl DamageFormula {
    /// A result that is negative or not finite is reported as a [`Fault`](crate::Fault), and the hit is ignored.
    pub fn new(formula: impl Fn(&Strike) -> f64 + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(formula)))
    }

    /// The damage, and the luck behind it. `victim` and `dice` are called only if they are needed.
    #[inline(always)]
    pub(crate) fn roll<'a>(
        &self,
        attacker: Option<&MonAttrs>,
        (guard, victim): (&Defences, impl FnOnce() -> Option<&'a MonAttrs>),
        kind: DamageKind,
        power: f64,
        dice: impl FnOnce() -> Dice,
    ) -> (f64, Luck) {
        if kind == DamageKind::Pure {
            return (power, Luck::NONE);
        }
        let usual = power * 100.0 / (100.0 + guard.against(kind));
        if self.0.is_none() && guard.dodge <= 0.0 && !attacker.is_some_and(MonAttrs::needs_a_roll) {
            return (usual, Luck::NONE);
        }
        let mut dice = dice();
        let mut amount = match self.0.as_ref().and_then(|formula| Some((formula, victim()?))) {
            Some((formula, victim)) => {
                formula(&Strike { attacker, victim, kind, power, dice: RefCell::new(dice.clone().fork(0)) })
            }
            None => usual,
        };
        if dice.chance(guard.dodge - attacker.map_or(0.0, |attacker| attacker.added(Attr::Accuracy))) {
            return (0.0, Luck { outcome: Outcome::Dodged, ..Luck::NONE });
        }
        let of_attacker = |attr| attacker.map_or(0.0, |attacker| attacker.value(attr));
        let critical = dice.chance(of_attacker(Attr::Critical));
        if critical {
            amount *= 1.0 + of_attacker(Attr::CriticalDamage);
        }
        let outcome = if critical { Outcome::Critical } else { Outcome::Normal };
        let (steals, burns) = (of_attacker(Attr::Lifesteal) > 0.0, dice.chance(of_attacker(Attr::BurnChance)));
        (amount, Luck { outcome, steals, burns })
    }
}

/// An attack, as a [`DamageFormula`] sees it.
pub struct Strike<'a> {
    attacker: Option<&'a MonAttrs>,
    victim: &'a MonAttrs,
    kind: DamageKind,
    power: f64,
    dice: RefCell<Dice>,
}

impl Strike<'_> {
    /// The attacker's attributes, if it is a unit.
    pub fn attacker(&self) -> Option<&MonAttrs> {
        self.attacker
    }

    /// The victim's attributes.
    pub fn victim(&self) -> &MonAttrs {
        self.victim
    }

    /// Physical or magic.
    pub fn kind(&self) -> DamageKind {
        self.kind
    }

    /// The attacker's `ap` or `map`, a skill's amount, or the power of a reported hit.
    pub fn power(&self) -> f64 {
        self.power
    }

    /// The victim's `def` or `mdef`, whichever meets this kind.
    pub fn defence(&self) -> f64 {
        self.victim.guard().against(self.kind)
    }

    /// A random number in [0, 1) that is the same in every run with this seed.
    pub fn roll(&self) -> f64 {
        self.dice.borrow_mut().fraction()
    }
}

/// How a hit went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Outcome {
    /// An ordinary hit.
    Normal,
    /// It dealt `critical_damage` more.
    Critical,
    /// It dealt nothing, but counts as an attack.
    Dodged,
    /// It dealt nothing. If the victim is going home or has just respawned, it leaves nothing behind. If that is
    /// invulnerable or resists the element wholly, it still counts as an attack.
    Immune,
}

/// What the dice gave a hit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Luck {
    pub outcome: Outcome,
    pub steals: bool,
    pub burns: bool,
}

impl Luck {
    pub(crate) const NONE: Self = Self { outcome: Outcome::Normal, steals: false, burns: false };
}
