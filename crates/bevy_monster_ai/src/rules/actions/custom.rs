//! `Custom("open", 3, "gate")`: runs the action that the game has registered by that name, given those numbers and names.

use bevy_ecs::prelude::*;

use super::*;
use crate::rules::registry::run_action;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Custom", read: |node, _| Some(Box::new(Runs(Custom::read(node)?))) };

#[derive(Debug)]
struct Runs(Custom);

impl Action for Runs {
    fn describe(&self) -> String {
        self.0.name.to_string()
    }

    fn run(&self, act: &mut Act) {
        let (custom, entity, target) = (self.0.clone(), act.who.entity, act.target.entity);
        act.skills.units.commands.queue(move |world: &mut World| run_action(world, entity, target, &custom));
    }

    fn nature(&self) -> Nature {
        Nature { scope: Scope::Each, ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use bevy_ecs::prelude::*;

    use crate::{Hit, MonAttrs, MonsterAiApp, RuleInput, game::trial::Trial};

    #[test]
    fn the_game_acts_on_the_target_within_the_step() {
        let mut trial = Trial::of(r#"target: Current, do: Custom("smite", 30)"#);
        trial.app.add_monster_action("smite", |In(input): In<RuleInput>, mut commands: Commands| {
            commands.trigger(Hit::new(input.target.unwrap(), input.args[0]));
        });
        trial.fires(1);
        assert_eq!(trial.get::<MonAttrs>(trial.player).hp(), 70.0);
    }
}
