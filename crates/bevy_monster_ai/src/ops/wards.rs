//! What stands between a hit and its victim's health, besides defence: resistances, shields and floors.

use crate::{
    tables::{Attr, Status},
    unit::{MonAttrs, Outcome},
};

/// What is left of a hit.
#[derive(Clone, Copy)]
pub(super) struct Landed {
    /// What comes off its victim's health.
    pub amount: f64,
    /// What shields and a floor have taken.
    pub absorbed: f64,
    /// What a resistance above 1 has turned into healing.
    pub heals: f64,
    pub outcome: Outcome,
    pub breaks_a_shield: bool,
    /// The victim's health afterwards, if a floor has decided that.
    pub floor: Option<f64>,
}

impl Landed {
    pub(super) fn whole(amount: f64, outcome: Outcome) -> Self {
        Self { amount, absorbed: 0.0, heals: 0.0, outcome, breaks_a_shield: false, floor: None }
    }

    /// Passes it through the wards of a victim that has `hp` left, and spends its shields, the oldest first.
    pub(super) fn warded(mut self, element: Option<u8>, victim: &mut MonAttrs, hp: f64) -> Self {
        let resistance = element.map_or(0.0, |element| victim.resistance(element));
        if resistance >= 1.0 || victim.has_status(Status::Invulnerable) {
            return Self { heals: self.amount * (resistance - 1.0).max(0.0), ..Self::whole(0.0, Outcome::Immune) };
        }
        self.amount *= (1.0 - resistance) * (1.0 + victim.added(Attr::DamageTaken));

        let hp_max = victim.hp_max;
        for effect in victim.active_mut().iter_mut().filter(|effect| effect.def.absorb.is_some()) {
            let (left, taken) = (effect.shield(hp_max), effect.shield(hp_max).min(self.amount));
            effect.absorbed = if taken < left { effect.absorbed + taken } else { effect.whole_shield(hp_max) };
            self.breaks_a_shield |= taken == left;
            (self.amount, self.absorbed) = (self.amount - taken, self.absorbed + taken);
        }
        let floor = (victim.health_floor() * hp_max).min(hp);
        if floor > 0.0 && hp - self.amount <= floor {
            (self.amount, self.absorbed, self.floor) =
                (hp - floor, self.absorbed + self.amount - (hp - floor), Some(floor));
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Order, game::trial::Trial};

    #[test]
    fn a_resistance_softens_a_hit_of_its_element_and_no_other() {
        let mut trial = Trial::plain("");
        trial.order(Order::set_attribute(trial.monster, "fire_resist", 0.25));
        let mut attrs = trial.get::<MonAttrs>(trial.monster).clone();
        let hit = Landed::whole(40.0, Outcome::Normal);
        assert_eq!([Some(0), None].map(|element| hit.warded(element, &mut attrs, 100.0).amount), [30.0, 40.0]);
    }
}
