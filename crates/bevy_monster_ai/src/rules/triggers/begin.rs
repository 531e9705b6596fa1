//! `Begin`: the effect whose rule it is has been put on a unit that did not have it. It finds the source.

use super::*;
use crate::events::EffectChanged;

pub(super) const WORD: Trigger = Trigger {
    name: "Begin",
    hears,
    event: Some(EventKind::EffectChanged),
    audience: Audience::NewEffect,
    ..Trigger::USUAL
};

fn hears(report: &Report) -> Option<Cause> {
    let Report::EffectChanged(EffectChanged { entity, effect, stacks: 1.., by }) = report else { return None };
    Some(Cause { name: Some(effect.clone()), ..Cause::of(*entity, *by) })
}

#[cfg(test)]
mod tests {
    use crate::{Monster, Order, game::trial::Trial};

    #[test]
    fn it_comes_once_however_often_the_effect_is_renewed() {
        let mut trial = Trial::of_effect(r#"on: Begin, target: Found, do: Emit("x")"#);
        for fires in [vec![trial.monster], vec![]] {
            trial.order(Order::add_effect(trial.player, "tried").by(trial.monster));
            assert_eq!(trial.fires(1), fires);
        }
    }

    #[test]
    fn it_comes_for_an_effect_that_a_monster_is_born_with() {
        let mut trial = Trial::of_effect(r#"on: Begin, do: Emit("x")"#);
        let born = trial.spawn(Monster::new("ally").effect("tried"), 0.0, 20.0);
        assert_eq!(trial.fires(3), [born]);
    }
}
