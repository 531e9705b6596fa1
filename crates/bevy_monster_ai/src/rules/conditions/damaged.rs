//! `Damaged`: an enemy has damaged the monster in this cycle. It finds the top attacker.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "Damaged", read: |node, _| bare(node).map(|()| Box::new(Damaged) as _) };

#[derive(Debug)]
struct Damaged;

impl Condition for Damaged {
    fn holds(&self, case: &mut Case) -> bool {
        let top_attacker = || case.scene.roster.present(case.combat.ledger.top_attacker(|_| true)?.id);
        case.found = case.found.or_else(top_attacker);
        case.combat.damaged
    }

    fn finds(&self) -> Finds {
        Finds::Somebody
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_holds_until_the_cycle_ends_and_finds_the_attacker() {
        let mut trial = Trial::of(r#"when: Damaged, target: Found, do: Emit("x")"#);
        assert_eq!(trial.fires(3), []);
        trial.hit(trial.monster, 1.0);
        assert_eq!(trial.fires(6), [trial.player; 2]);
    }
}
