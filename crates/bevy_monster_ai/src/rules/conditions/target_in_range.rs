//! `TargetInRange(3)`: the monster's target is within that distance, with a clear line.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "TargetInRange", read: |node, _| Some(Box::new(TargetInRange(only(node)?.distance()?))) };

#[derive(Debug)]
pub(crate) struct TargetInRange(pub f32);

impl Condition for TargetInRange {
    fn holds(&self, case: &mut Case) -> bool {
        case.current.is_some_and(|target| case.scene.in_range(&case.me, target, self.0 * case.scene.scale))
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_holds_once_the_monster_has_come_near() {
        let mut trial = Trial::of(r#"when: TargetInRange(3), do: Emit("x")"#);
        assert_eq!(trial.fires(2), []);
        assert_eq!(trial.fires(1), [trial.monster]);
    }
}
