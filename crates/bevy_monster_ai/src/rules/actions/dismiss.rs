//! `Dismiss`: the actor's summons go, without dying.

use super::*;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Dismiss", read: |node, _| bare(node).map(|()| Box::new(Dismiss) as _) };

#[derive(Debug)]
struct Dismiss;

impl Action for Dismiss {
    fn describe(&self) -> String {
        "dismiss".into()
    }

    fn run(&self, act: &mut Act) {
        for summon in act.skills.units.followers(act.who) {
            act.skills.units.with_life(summon, |life| life.send_away(Reason::Master));
        }
    }

    fn nature(&self) -> Nature {
        Nature { lands_late: true, notes: &[Note::IgnoresItsTarget], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Monster, game::trial::Trial};

    #[test]
    fn only_its_own_go() {
        let mut trial = Trial::of("do: Dismiss");
        let stranger = trial.ally(-3.0, 0.0);
        trial.spawn(Monster::new("ally").summoner(trial.monster), -2.0, 0.0);
        trial.run(1);
        assert_eq!(trial.living("ally"), [stranger]);
    }
}
