//! `CallForHelp`, `CallForHelp(12)`: allies with no target, within the monster's view or that distance, take its target.

use super::*;

pub(super) const WORD: Word<dyn Action> = Word {
    name: "CallForHelp",
    read: |node, _| {
        let in_view = node.arguments()?.iter().all(|range| range.is_none());
        Some(Box::new(CallForHelp(if in_view { None } else { Some(only(node)?.distance()?) })))
    },
};

#[derive(Debug)]
struct CallForHelp(Option<f32>);

impl Action for CallForHelp {
    fn describe(&self) -> String {
        "call for help".into()
    }

    fn run(&self, act: &mut Act) {
        let range = self.0.map_or_else(|| act.view_range(), |range| act.scaled(range));
        if let Some(enemy) = act.activation.enemy {
            act.skills.units.call_for_help(act.who, enemy, range);
        }
    }

    fn nature(&self) -> Nature {
        Nature { notes: &[Note::IgnoresItsTarget], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{CombatState, game::trial::Trial};

    #[test]
    fn it_brings_the_allies_within_the_distance() {
        let mut trial = Trial::of("once: true, do: CallForHelp(3)");
        let allies = [trial.ally(0.0, 2.0), trial.ally(0.0, 4.0)];
        trial.fires(1);
        assert_eq!(allies.map(|ally| trial.get::<CombatState>(ally).target()), [Some(trial.player), None]);
    }
}
