//! `Blink(Target)`, `Blink(Home)`, `Blink(Away(8))`: puts the actor there, even if it is rooted.

use super::*;
use crate::index::is_within_leash;

pub(super) const WORD: Word<dyn Action> = Word { name: "Blink", read };

fn read(node: Node, _: &TableSet) -> Option<Box<dyn Action>> {
    let place = only(node)?;
    Some(Box::new(match place.variant("place to blink to", &["Target", "Home", "Away"])? {
        "Target" => bare(place).map(|()| Blink::Target)?,
        "Home" => bare(place).map(|()| Blink::Home)?,
        _ => Blink::Away(only(place)?.distance()?),
    }))
}

#[derive(Debug)]
enum Blink {
    Target,
    Home,
    Away(f32),
}

/// The turns from straight away that it tries, as cosine and sine: none, then 45° and 90° to each side.
const TURNS: [Vec2; 5] = {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    [Vec2::X, Vec2::new(half, half), Vec2::new(half, -half), Vec2::Y, Vec2::NEG_Y]
};

impl Blink {
    fn goal(&self, act: &Act) -> Option<Vec2> {
        let (units, scene) = (&act.skills.units, act.scene());
        let (me, from) = (units.get(act.who)?, units.place_of(act.who)?);
        let kind = &me.unit.kind;
        match *self {
            Self::Home => me.unit.def().map(|_| scene.fit(me.movement.home, kind)),
            Self::Target => {
                let goal = dash::goal(act)?;
                // It crosses water, but no wall.
                let place = Some(scene.fit(goal, kind))
                    .filter(|&place| scene.sees(from, place) && is_within_leash(act.leash(), from, place));
                Some(place.unwrap_or_else(|| scene.rush(from, goal, kind)))
            }
            Self::Away(distance) => {
                let threat = Some(act.target).filter(|&target| target != act.who).or(act.activation.enemy);
                let threat = threat.and_then(|threat| units.place_of(threat)).unwrap_or(from + me.movement.heading());
                let away = (from - threat).normalize_or(-me.movement.heading()) * act.scaled(distance);
                let leash = scene.actor(me.unit, me.movement)?.leash.filter(|_| me.unit.def().is_some());
                let end = |turn: Vec2| {
                    let goal = from + turn.rotate(away);
                    scene.rush(
                        from,
                        leash.map_or(goal, |(home, track)| home + (goal - home).clamp_length_max(track)),
                        kind,
                    )
                };
                let further = |best: Vec2, end: Vec2| {
                    if end.distance(threat) > best.distance(threat) + scene.tolerance { end } else { best }
                };
                Some(TURNS.map(end).into_iter().fold(from, further))
            }
        }
    }
}

impl Action for Blink {
    fn describe(&self) -> String {
        match self {
            Self::Target => "blink to the target",
            Self::Home => "blink home",
            Self::Away(_) => "blink away",
        }
        .into()
    }

    fn run(&self, act: &mut Act) {
        if let Some(goal) = self.goal(act) {
            act.skills.units.with_legs(act.who, |legs| legs.displace(goal, Reason::Blinked));
        }
    }

    fn nature(&self) -> Nature {
        Nature {
            bearing: if let Self::Target = self { Bearing::Harms } else { Bearing::Neutral },
            lands_late: true,
            notes: &[Note::NeedsALivingActor, Note::MovesTheActor],
            ..USUAL
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn each_place_is_where_it_says() {
        for (place, x) in [("Target", 4.2), ("Home", 0.0), ("Away(8)", -5.0), ("Away(80)", -15.0)] {
            let mut trial = Trial::of(&format!("after: 1, do: Blink({place})"));
            trial.run(3);
            assert!((trial.position().x - x).abs() < 1e-4, "{place}: {}", trial.position());
        }
    }
}
