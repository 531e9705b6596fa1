//! `Of(Current, Casting)`: the inner condition holds of another unit; of any, if the target is several.

use super::*;

pub(super) const WORD: Word<dyn Condition> = Word { name: "Of", read };

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Condition>> {
    let [target, condition] = node.args()?;
    let (target, condition) = targets::read(target, set).zip(read_about_others(condition, set))?;
    Some(Box::new(Of(target, condition)))
}

#[derive(Debug)]
struct Of(Box<dyn Target>, Box<dyn Condition>);

impl Condition for Of {
    fn holds(&self, case: &mut Case) -> bool {
        let in_any_range = Case { range: None, ..case.clone() };
        self.0.pick(&in_any_range).into_iter().any(|other| case.holds_of(other, &*self.1))
    }

    fn parts(&self) -> &[Box<dyn Condition>] {
        std::slice::from_ref(&self.1)
    }

    fn target(&self) -> Option<&dyn Target> {
        Some(&*self.0)
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_asks_the_other_unit_and_not_the_monster() {
        let mut trial = Trial::of(r#"when: Of(Current, HealthBelow(0.5)), do: Emit("x")"#);
        trial.hit(trial.monster, 60.0);
        assert_eq!(trial.fires(1), []);
        trial.hit(trial.player, 60.0);
        assert_eq!(trial.fires(1), [trial.monster]);
    }
}
