//! `Push(3)`: moves the target that far from the actor; below 0, towards it. `Push(3, Aside)` moves it out of the line
//! that the actor aims along.

use glam::Vec2;

use super::{Act, Action, Bearing, Scope};
use crate::{input::Node, rules::Word, tables::TableSet};

pub(super) const WORD: Word<dyn Action> = Word { name: "Push", read };

fn read(node: Node, _: &TableSet) -> Option<Box<dyn Action>> {
    let (distance, is_aside) = match node.arguments()?[..] {
        [distance, way] => (distance, way.choice("way to push", &[("Away", false), ("Aside", true)])?),
        _ => (node.args::<1>()?[0], false),
    };
    Some(Box::new(Push { distance: distance.coordinate()?, is_aside }))
}

#[derive(Debug)]
struct Push {
    distance: f32,
    is_aside: bool,
}

impl Push {
    /// Where the target is bound for. A pull ends where the two bodies touch.
    fn goal(&self, act: &Act) -> Option<Vec2> {
        let units = &act.skills.units;
        let (me, victim) = (units.get(act.who)?, units.get(act.target)?);
        let (from, at) = (units.drawn_at(act.who)?, units.drawn_at(act.target)?);
        let (ahead, distance) =
            (act.deed.aim.map_or(me.movement.heading(), |aim| aim.direction), act.scaled(self.distance));
        if self.is_aside {
            let is_on_the_right = ahead.perp_dot(at - act.deed.aim.map_or(from, |aim| aim.from)) < 0.0;
            return Some(at + ahead.perp() * if is_on_the_right { -distance } else { distance });
        }
        let gap = (from.distance(at) - me.unit.radius() - victim.unit.radius()).max(0.0);
        Some(at + (at - from).normalize_or(ahead) * distance.max(-gap))
    }
}

impl Action for Push {
    fn describe(&self) -> String {
        if self.distance < 0.0 { "pull" } else { "push" }.into()
    }

    fn run(&self, act: &mut Act) {
        if let Some(goal) = self.goal(act).filter(|_| act.target != act.who) {
            let by = act.who.entity;
            act.edit_target(|victim| victim.push(goal, by));
        }
    }

    fn bearing(&self) -> Bearing {
        Bearing::Harms
    }

    fn scope(&self) -> Scope {
        Scope::Each
    }

    fn lands_late(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use crate::{Displaced, rules::trial::Trial};

    #[test]
    fn a_player_is_told_where_to_go_and_a_pull_ends_at_the_body() {
        for (push, x) in [("Push(3)", 8.0), ("Push(-2)", 3.0), ("Push(-20)", 0.8)] {
            let mut trial = Trial::of(&format!("do: {push}"));
            let moved = trial.events::<Displaced>(1).remove(0);
            assert!(
                moved.entity == trial.player && moved.is_for_the_game && (moved.to.x - x).abs() < 1e-5,
                "{moved:?}"
            );
        }
    }
}
