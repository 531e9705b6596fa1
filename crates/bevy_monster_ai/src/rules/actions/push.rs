//! `Push(3)`: moves the target that far from the actor; below 0, towards it. `Push(3, Aside)` moves it out of the line
//! that the actor aims along, and `Push(3, Outwards)` away from the point that it aims at.

use super::*;
use crate::index::stop_inside;

pub(super) const WORD: Word<dyn Action> = Word { name: "Push", read };

/// How many shorter pushes are tried, if the monster could not follow the whole one.
const TRIES: u8 = 8;

fn read(node: Node, _: &TableSet) -> Option<Box<dyn Action>> {
    let ways = [("Away", Way::Away), ("Aside", Way::Aside), ("Outwards", Way::Outwards)];
    let (distance, way) = match node.arguments()?[..] {
        [distance, way] => (distance, way.choice("way to push", &ways)?),
        _ => (node.args::<1>()?[0], Way::Away),
    };
    Some(Box::new(Push { distance: distance.coordinate()?, way }))
}

#[derive(Debug)]
struct Push {
    distance: f32,
    way: Way,
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Away,
    Aside,
    Outwards,
}

impl Push {
    /// Where the target is bound for. A pull ends where the two bodies touch.
    fn goal(&self, act: &Act) -> Option<Vec2> {
        let units = &act.skills.units;
        let (me, victim) = (units.get(act.who)?, units.get(act.target)?);
        let (from, at) = (units.place_of(act.who)?, units.place_of(act.target)?);
        let (ahead, distance) =
            (act.activation.aim.map_or(me.movement.heading(), |aim| aim.direction), act.scaled(self.distance));
        let (centre, gap) = match self.way {
            Way::Away => (from, me.unit.radius() + victim.unit.radius()),
            Way::Outwards => {
                (act.activation.aim.map(|aim| aim.point).or_else(|| units.drawn_at(act.activation.target))?, 0.0)
            }
            Way::Aside => {
                let is_on_the_right = ahead.perp_dot(at - act.activation.aim.map_or(from, |aim| aim.from)) < 0.0;
                return Some(at + ahead.perp() * if is_on_the_right { -distance } else { distance });
            }
        };
        Some(at + (at - centre).normalize_or(ahead) * distance.max((gap - centre.distance(at)).min(0.0)))
    }
}

/// A monster that walks pushes its enemy no further than it can follow, or it would have to give up.
fn within_reach(act: &Act, goal: Vec2) -> Option<Vec2> {
    let (units, scene, (home, track)) = (&act.skills.units, act.scene(), act.leash()?);
    let me = scene.standing(units.get(act.who)?.unit).filter(|me| me.kind.speed > 0.0)?;
    let reach = 0.9 * me.reach(scene.roster.enemy(me.seen.faction, act.target.id)?);
    let from = units.place_of(act.target)?;
    let goal = stop_inside((home, track + reach), from, goal);
    let Some(map) = scene.map else { return Some(goal) };
    let can_follow = |place| scene.routes.router.may_reach(map, &me.trip(me.position, place).within(reach));
    let mut places = (0..=TRIES).map(|shorter| goal.lerp(from, f32::from(shorter) / f32::from(TRIES)));
    Some(places.find(|&place| can_follow(place)).unwrap_or(from))
}

impl Action for Push {
    fn describe(&self) -> String {
        if self.distance < 0.0 { "pull" } else { "push" }.into()
    }

    fn run(&self, act: &mut Act) {
        if let Some(goal) = self.goal(act).filter(|_| act.target != act.who) {
            let (by, goal) = (act.who.entity, within_reach(act, goal).unwrap_or(goal));
            act.edit_target(|victim| victim.push(goal, by));
        }
    }

    fn nature(&self) -> Nature {
        Nature { bearing: Bearing::Harms, scope: Scope::Each, lands_late: true, notes: &[Note::NeedsAnother], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Displaced, game::trial::Trial};

    #[test]
    fn a_player_is_told_where_to_go_and_a_pull_ends_at_the_body() {
        for (push, x) in [("Push(3)", 8.0), ("Push(-2)", 3.0), ("Push(-20)", 0.8), ("[Push(1), Push(2)]", 8.0)] {
            let mut trial = Trial::of(&format!("do: {push}"));
            let moved = trial.events::<Displaced>(1).pop().unwrap();
            assert!(
                moved.entity == trial.player && moved.is_for_the_game && (moved.to.x - x).abs() < 1e-5,
                "{moved:?}"
            );
        }
    }
}
