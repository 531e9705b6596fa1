//! `Custom("near", 1, 2.5)`: the condition that the game has registered by that name holds, given those numbers and names.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "Custom", read: |node, _| Some(Box::new(Asks(Custom::read(node)?))) };

#[derive(Debug)]
struct Asks(Custom);

impl Condition for Asks {
    fn holds(&self, case: &mut Case) -> bool {
        case.answers.is_some_and(|answers| answers.holds(case.me.seen.who.id, &self.0))
    }

    fn custom(&self) -> Option<&Custom> {
        Some(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use bevy_ecs::prelude::*;

    use crate::{MonsterAiApp, RuleInput, game::trial::Trial};

    #[test]
    fn the_game_decides_from_the_numbers() {
        for (number, fires) in [(1, 0), (2, 1)] {
            let mut trial = Trial::of(&format!(r#"when: Custom("even", {number}), do: Emit("x")"#));
            trial.app.add_monster_condition("even", |In(input): In<RuleInput>| input.args[0] % 2.0 == 0.0);
            assert_eq!(trial.fires(1).len(), fires);
        }
    }
}
