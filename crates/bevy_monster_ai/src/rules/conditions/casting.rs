//! `Casting`: the unit is casting a skill.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "Casting", read: |node, _| bare(node).map(|()| Box::new(Casting) as _) };

#[derive(Debug)]
struct Casting;

impl Condition for Casting {
    fn holds(&self, case: &mut Case) -> bool {
        case.others.details(case.me.seen.who.entity).is_some_and(|me| me.attacks.is_casting())
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn it_holds_until_the_cast_lands() {
        let mut trial = Trial::of(r#"when: Of(Current, Casting), do: Emit("x")"#);
        assert_eq!(trial.fires(1), []);
        trial.order(Order::cast(trial.player, "chant", trial.player));
        assert_eq!([(); 4].map(|()| trial.fires(1).len()), [1, 1, 0, 0]);
    }
}
