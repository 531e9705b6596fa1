//! `Hurt`: the unit has taken damage, whether or not a shield took it instead. It finds the attacker.

use super::*;

pub(super) const WORD: Trigger = Trigger {
    name: "Hurt",
    hears,
    heeds: TriggerMask { wounds: true, ..TriggerMask::NOTHING },
    has_a_hit: true,
    answers: true,
    ..Trigger::USUAL
};

fn hears(report: &Report) -> Option<Cause> {
    let Report::Hurt(wound) = report else { return None };
    Some(Cause::taken(wound))
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn each_hit_is_judged_by_itself() {
        let mut trial = Trial::of("on: Hurt, do: To(Found, Damage(hit: 0.5, kind: Pure))");
        for damage in [10.0, 0.0, 30.0] {
            trial.hit(trial.monster, damage);
        }
        assert_eq!((trial.fires(3).len(), trial.hp(trial.player)), (2, 80.0));
    }

    #[test]
    fn thorns_do_not_answer_thorns() {
        let mut trial = Trial::with("talents: thorns,", r#"on: Spawn, do: Emit("x")"#);
        trial.order(Order::add_effect(trial.player, "thorns"));
        trial.hit(trial.monster, 20.0);
        trial.run(6);
        assert_eq!([trial.monster, trial.player].map(|unit| trial.hp(unit)), [80.0, 90.0]);
    }
}
