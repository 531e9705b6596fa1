//! `Stacks("rage", 3)`: the unit has at least that many stacks of that effect.

use super::*;
use crate::tables::Stacking;

pub(super) const WORD: Word<dyn Condition> = Word { name: "Stacks", read };

#[derive(Debug)]
struct Stacks(Arc<str>, u16);

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Condition>> {
    let [effect, count] = node.args()?;
    let (effect, stacks) = set.read_effect(effect).zip(count.integer(1..=u16::MAX))?;
    let most = if let Stacking::Stack(most) = effect.stacking { most } else { 1 };
    if stacks > most {
        count.error_with(
            format_args!("{:?} never has more stacks than {most}", effect.name),
            format_args!("give it `stacking: Stack({stacks})`"),
        );
    }
    Some(Box::new(Stacks(effect.name.clone(), stacks)))
}

impl Condition for Stacks {
    fn holds(&self, case: &mut Case) -> bool {
        case.attrs.active().iter().any(|effect| effect.def.name == self.0 && effect.stacks >= self.1)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn it_holds_from_that_many_on() {
        let mut trial = Trial::of(r#"when: Stacks("rage", 2), do: Emit("x")"#);
        let fires = [(); 3].map(|()| {
            trial.order(Order::add_effect(trial.monster, "rage"));
            trial.fires(1).len()
        });
        assert_eq!(fires, [0, 1, 1]);
    }
}
