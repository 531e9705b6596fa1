//! `End`: the effect whose rule it is has ended, in any way but by a reset. It finds the source.

use super::*;
use crate::events::EffectChanged;

pub(super) const WORD: Trigger = Trigger {
    name: "End",
    hears,
    event: Some(EventKind::EffectChanged),
    audience: Audience::EndedEffect,
    timing: Timing::Always,
    ..Trigger::USUAL
};

fn hears(report: &Report) -> Option<Cause> {
    let Report::EffectChanged(EffectChanged { entity, effect, stacks: 0, by }) = report else { return None };
    Some(Cause { name: Some(effect.clone()), ..Cause::of(*entity, *by) })
}

#[cfg(test)]
mod tests {
    use crate::{Order, ResetZone, game::trial::Trial};

    #[test]
    fn it_comes_with_time_removal_or_death_but_not_with_a_reset() {
        for (ending, fires) in [("time", 1), ("removal", 1), ("death", 1), ("reset", 0)] {
            let mut trial = Trial::of_effect(r#"on: End, do: Emit("x")"#);
            trial.order(Order::add_effect(trial.monster, "tried"));
            assert_eq!(trial.fires(1), []);
            match ending {
                "removal" => trial.order(Order::remove_effect(trial.monster, "tried")),
                "death" => trial.order(Order::kill(trial.monster)),
                "reset" => trial.app.world_mut().trigger(ResetZone::new()),
                _ => trial.run(3),
            }
            assert_eq!([1, 9].map(|steps| trial.fires(steps).len()), [fires, 0], "{ending}");
        }
    }
}
