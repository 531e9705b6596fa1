//! `Recall`: puts the actor's summons beside it.

use super::*;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Recall", read: |node, _| bare(node).map(|()| Box::new(Recall) as _) };

#[derive(Debug)]
struct Recall;

impl Action for Recall {
    fn describe(&self) -> String {
        "recall".into()
    }

    fn run(&self, act: &mut Act) {
        for summon in act.skills.units.followers(act.who) {
            if let Some(place) = act.skills.units.place_beside(act.who, &mut act.dice(summon)) {
                act.skills.units.with_legs(summon, |legs| legs.displace(place, Reason::Recalled));
            }
        }
    }

    fn nature(&self) -> Nature {
        Nature { lands_late: true, notes: &[Note::NeedsALivingActor, Note::IgnoresItsTarget], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{BattleMove, Monster, game::trial::Trial};

    #[test]
    fn a_summon_comes_from_any_distance() {
        let mut trial = Trial::of("do: Recall");
        let summon = trial.spawn(Monster::new("ally").summoner(trial.monster), -40.0, 0.0);
        trial.run(1);
        assert!(trial.get::<BattleMove>(summon).position().length() < 1.5);
    }
}
