//! `As(Summons, …)`: has another unit do an action or a list. What harms falls on this action's own target, and the rest
//! on that unit itself.

use smallvec::smallvec;

use super::*;

pub(super) const WORD: Word<dyn Action> = Word { name: "As", read };

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Action>> {
    let [actor, actions] = node.args()?;
    let (actor, actions) = (targets::read(actor, set), Actions::read_inner(actions, set));
    if actions.any_is_noted(Note::ChangesTheActor) {
        node.error("an `As` inside another would multiply the work without bound");
    }
    Some(Box::new(As(actor?, actions)))
}

#[derive(Debug)]
struct As(Box<dyn Target>, Actions);

impl Action for As {
    fn describe(&self) -> String {
        format!("have another {}", self.1.describe())
    }

    fn run(&self, act: &mut Act) {
        for who in act.pick(&*self.0) {
            let Some(combat) = act.skills.units.get(who).map(|actor| actor.combat) else { continue };
            let (enemy, is_posthumous, victims) = (combat.target, !combat.is_alive(), smallvec![act.target]);
            act.perform(
                &self.1,
                Activation {
                    who,
                    target: act.target,
                    victims,
                    splits: true,
                    enemy,
                    is_posthumous,
                    ..act.inner_activation()
                },
            );
        }
    }

    fn parts(&self) -> Option<&Actions> {
        Some(&self.1)
    }

    fn target(&self) -> Option<&dyn Target> {
        Some(&*self.0)
    }

    fn nature(&self) -> Nature {
        Nature { notes: &[Note::ChangesTheActor], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Damaged, Monster, Order, game::trial::Trial};

    #[test]
    fn the_source_of_an_effect_can_deal_its_damage() {
        let mut trial = Trial::of_effect("on: Begin, do: As(Found, Damage(5))");
        trial.order(Order::add_effect(trial.player, "tried").by(trial.monster));
        let hit = trial.events::<Damaged>(1).remove(0);
        assert_eq!((hit.entity, hit.by, hit.amount), (trial.player, Some(trial.monster), 5.0));
    }

    #[test]
    fn each_summon_does_it() {
        let mut trial = Trial::of("target: Current, do: As(Summons, [Damage(5), Despawn])");
        for y in [1.0, 2.0] {
            trial.spawn(Monster::new("ally").summoner(trial.monster), 0.0, y);
        }
        trial.run(2);
        assert_eq!((trial.hp(trial.player), trial.living("ally").len(), trial.living("monster").len()), (90.0, 0, 1));
    }
}
