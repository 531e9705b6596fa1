//! `Flee(3)`: the monster runs from its target for that long.

use super::{Act, Action};
use crate::{
    index::Seen,
    rules::{Word, only},
    unit::{Flight, Who},
    zone::Millis,
};

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Flee", read: |node, _| Some(Box::new(Flee(only(node)?.millis()?))) };

#[derive(Debug)]
struct Flee(u32);

impl Action for Flee {
    fn describe(&self) -> String {
        "flee".into()
    }

    fn run(&self, act: &mut Act) {
        take_flight(act, self.0, None);
    }
}

/// Has the monster flee for `time` milliseconds, to a `refuge` if it has one.
pub(super) fn take_flight(act: &mut Act, time: u32, refuge: Option<Who>) {
    let scene = act.skills.units.scene();
    let flight = Flight { until: scene.clock.now + Millis::from(time), refuge };
    let place = |who: Who| scene.roster.present(who.id).map(Seen::position);
    // A flight pauses the timers, so one with nobody to flee from could keep it in combat for ever.
    if let (Some(enemy), Some(me)) = (act.enemy.and_then(place), place(act.who))
        && enemy.distance(me) <= act.view_range()
    {
        act.edit(|me| me.tactics().flight = Some(flight));
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::trial::Trial;

    #[test]
    fn it_runs_away_and_then_comes_back() {
        let mut trial = Trial::of("once: true, do: Flee(1)");
        trial.fires(3);
        assert_eq!(trial.position().x, -3.0);
        trial.fires(8);
        assert!(trial.position().x > 3.0);
    }
}
