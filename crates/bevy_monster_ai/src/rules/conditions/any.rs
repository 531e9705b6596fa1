//! `Any([Damaged, HealthBelow(0.5)])`: at least one of the inner conditions holds.

use super::*;

pub(super) const WORD: Word<dyn Condition> = Word { name: "Any", read };

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Condition>> {
    let written: Vec<_> = node.arguments()?.into_iter().flat_map(Node::items).collect();
    if written.is_empty() {
        node.error("the list is empty, so this never holds");
    }
    let parts: Vec<_> = written.into_iter().map(|node| super::read(node, set)).collect();
    Some(Box::new(Any(parts.into_iter().collect::<Option<_>>()?)))
}

#[derive(Debug)]
struct Any(Vec<Box<dyn Condition>>);

impl Condition for Any {
    fn holds(&self, case: &mut Case) -> bool {
        let holds = self.0.iter().any(|part| part.holds(case));
        // The part that holds may not be the one that finds a patient.
        if case.found.is_none() && self.finds() == Finds::TheTarget {
            case.found = Some(case.me.seen);
        }
        holds
    }

    fn finds(&self) -> Finds {
        let found = self.0.iter().map(|part| part.finds()).max();
        found.filter(|_| !self.is_about_target()).unwrap_or(Finds::Nobody)
    }

    fn is_about_target(&self) -> bool {
        self.0.iter().any(|part| part.is_about_target())
    }

    fn parts(&self) -> &[Box<dyn Condition>] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn the_target_is_the_hurt_ally_or_else_the_monster() {
        let mut trial = Trial::of(r#"when: Any([AllyHealthBelow(0.5), HealthBelow(0.5)]), do: Emit("x")"#);
        let ally = trial.ally(-1.0, 0.0);
        assert_eq!(trial.fires(1), []);
        for hurt in [trial.monster, ally] {
            trial.hit(hurt, 60.0);
            assert_eq!(trial.fires(1), [hurt]);
        }
    }
}
