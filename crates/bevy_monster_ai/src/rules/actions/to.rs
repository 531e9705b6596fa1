//! `To(Self, …)`: runs an action or a list on another target.

use super::*;

pub(super) const WORD: Word<dyn Action> = Word { name: "To", read };

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Action>> {
    let [target, actions] = node.args()?;
    let (target, actions) = (targets::read(target, set), Actions::read_inner(actions, set));
    let target = target?;
    actions.warn_of_a_misfit(&*target, node);
    Some(Box::new(To(target, actions)))
}

#[derive(Debug)]
struct To(Box<dyn Target>, Actions);

impl Action for To {
    fn describe(&self) -> String {
        self.1.describe()
    }

    fn run(&self, act: &mut Act) {
        let victims = act.pick(&*self.0);
        if let Some(&target) = victims.first() {
            act.perform(&self.1, Activation { target, victims, splits: false, aim: None, ..act.inner_activation() });
        }
    }

    fn parts(&self) -> Option<&Actions> {
        Some(&self.1)
    }

    fn target(&self) -> Option<&dyn Target> {
        Some(&*self.0)
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_overrides_where_an_action_would_fall() {
        let mut trial = Trial::of(
            r#"once: true, do: [To(Self, Damage(5)), To(NearestEnemy, Apply("ward")), To(Master, Damage(9))]"#,
        );
        trial.run(1);
        assert_eq!((trial.hp(trial.monster), trial.hp(trial.player)), (95.0, 100.0));
        assert_eq!(trial.effects(trial.player), ["ward"]);
    }
}
