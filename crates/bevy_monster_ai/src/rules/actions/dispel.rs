//! `Dispel("magic")`: ends the target's effects that have that tag.

use super::*;
use crate::rules::conditions::has::Has;

pub(super) const WORD: Word<dyn Action> = Word { name: "Dispel", read };

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Action>> {
    let word = only(node)?;
    let found = set.effect_tags.get_key_value(&*word.name()?);
    if found.is_none() {
        word.unknown("tag of an effect", set.effect_tags.keys().map(|tag| &**tag));
    }
    found.map(|(tag, &harms)| Box::new(Dispel { tag: tag.clone(), harms }) as _)
}

#[derive(Debug)]
struct Dispel {
    tag: Arc<str>,
    /// Whether it can end a helpful effect.
    harms: bool,
}

impl Action for Dispel {
    fn describe(&self) -> String {
        format!("dispel {}", self.tag)
    }

    fn run(&self, act: &mut Act) {
        act.edit_target(|target| target.lose_effects(|effect| effect.def.has_tag(&self.tag)));
    }

    fn ends(&self, effect: &EffectDef) -> bool {
        effect.has_tag(&self.tag)
    }

    fn need(&self) -> Option<Box<dyn Condition>> {
        Some(Box::new(Has::new(self.tag.clone())))
    }

    fn nature(&self) -> Nature {
        Nature { bearing: Bearing::harms_if(self.harms), scope: Scope::Each, lands_late: true, ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn it_ends_only_what_has_the_tag() {
        let mut trial = Trial::of(r#"do: Dispel("magic")"#);
        for effect in ["ward", "daze"] {
            trial.order(Order::add_effect(trial.player, effect));
        }
        trial.run(1);
        assert_eq!(trial.effects(trial.player), ["daze"]);
    }
}
