//! `Dash`: the actor rushes in a straight line to its target, or to the point that it aims at.

use super::*;
use crate::index::stop_inside;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Dash", read: |node, _| bare(node).map(|()| Box::new(Dash) as _) };

#[derive(Debug)]
struct Dash;

/// The point that is aimed at, or else the place on the actor's side of its target where the two touch. It goes no further
/// than its leash.
pub(super) fn goal(act: &Act) -> Option<Vec2> {
    let (units, from) = (&act.skills.units, act.skills.units.place_of(act.who)?);
    let goal = match act.activation.aim {
        Some(aim) => aim.end,
        None => {
            let touch = units.get(act.who)?.unit.radius() + units.get(act.target)?.unit.radius();
            units.place_of(act.target)?.move_towards(from, touch)
        }
    };
    Some(act.leash().map_or(goal, |leash| stop_inside(leash, from, goal)))
}

impl Action for Dash {
    fn describe(&self) -> String {
        "dash".into()
    }

    fn run(&self, act: &mut Act) {
        let can_run = act.skills.units.get(act.who).is_some_and(|me| !me.attrs.is_immobile());
        if let Some(goal) = goal(act).filter(|_| can_run) {
            act.skills.units.with_legs(act.who, |legs| legs.rush(goal, Reason::Dashed));
        }
    }

    fn nature(&self) -> Nature {
        Nature {
            bearing: Bearing::Harms,
            lands_late: true,
            moves: true,
            notes: &[Note::NeedsALivingActor, Note::NeedsAnother, Note::MovesTheActor],
            ..USUAL
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Map, game::trial::Trial};

    #[test]
    fn it_ends_at_the_target_or_at_the_water() {
        let mut trial = Trial::of("do: Dash");
        trial.run(1);
        assert!((trial.position().x - 4.2).abs() < 1e-5);

        let mut trial = Trial::of("do: Dash");
        trial.lay(Map::from_rows(["....~..."; 3], crate::Plane::Xy).unwrap());
        trial.hit(trial.monster, 1.0);
        trial.run(1);
        assert!((3.0..3.61).contains(&trial.position().x), "{}", trial.position());
    }
}
