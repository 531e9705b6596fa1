//! `CannotRetaliate`: the monster was damaged in this cycle, and cannot attack its target from where it stands.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "CannotRetaliate", read: |node, _| bare(node).map(|()| Box::new(CannotRetaliate) as _) };

#[derive(Debug)]
struct CannotRetaliate;

impl Condition for CannotRetaliate {
    fn holds(&self, case: &mut Case) -> bool {
        case.combat.damaged && !case.current.is_some_and(|target| case.scene.can_strike(&case.me, target))
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_holds_when_shot_from_beyond_its_reach() {
        for (range, fires) in [(2, 1), (6, 0)] {
            let fields = format!("move_speed: 0, attack_range: {range},");
            let mut trial = Trial::with(&fields, r#"when: CannotRetaliate, do: Emit("x")"#);
            assert_eq!(trial.fires(1), []);
            trial.hit(trial.monster, 1.0);
            assert_eq!(trial.fires(1).len(), fires);
        }
    }
}
