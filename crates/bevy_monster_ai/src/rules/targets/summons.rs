//! `Summons`: all the living summons that follow the unit.

use super::*;

pub(super) const WORD: Word<dyn Target> = Word { name: "Summons", read: |node, _| plain(node, Summons) };

#[derive(Debug)]
struct Summons;

impl Target for Summons {
    fn pick<'a>(&self, case: &Case<'a>) -> Picked<'a> {
        let summons = case.scene.groups.summons_of(case.me.seen.who.id);
        let living = summons.filter_map(|summon| case.scene.roster.present(summon.id));
        let mut picked: Picked = living.filter(|summon| case.reaches(summon)).collect();
        picked.sort_by_key(|summon| summon.who.id);
        picked
    }

    fn is_of_its_group(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use crate::{Monster, Order, game::trial::Trial};

    #[test]
    fn an_action_falls_on_each_that_meets_the_conditions() {
        let mut trial = Trial::of(r#"target: Summons, when: EffectMissing("ward"), do: Apply("rage")"#);
        let summons = [1.0, 2.0, 3.0].map(|y| trial.spawn(Monster::new("ally").summoner(trial.monster), 0.0, y));
        trial.order(Order::add_effect(summons[0], "ward"));
        trial.run(1);
        assert_eq!(summons.map(|summon| trial.effects(summon)), [["ward"], ["rage"], ["rage"]]);
    }
}
