//! `Has("chill")`, `Has(Stun)`: the unit has an effect, a tag or a status of that name.

use super::*;
use crate::tables::Status;

pub(super) const WORD: Word<dyn Condition> = Word { name: "Has", read };

#[derive(Debug)]
pub(crate) struct Has {
    word: Arc<str>,
    status: Option<Status>,
}

impl Has {
    pub(crate) fn new(word: Arc<str>) -> Self {
        Self { status: Status::named(&word), word }
    }
}

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Condition>> {
    let written = only(node)?;
    let has = Has::new(shared_name(written)?);
    let is_known = set.effects.contains_key(&has.word)
        || set.effect_tags.contains_key(&has.word)
        || set.monster_tags.contains(&has.word);
    if !is_known && has.status.is_none() {
        let names = set.effects.keys().chain(set.effect_tags.keys()).chain(set.monster_tags.iter()).map(|name| &**name);
        written.unknown("effect, tag or status", names.chain(Status::WORDS.map(|(word, _)| word)));
    }
    Some(Box::new(has))
}

impl Condition for Has {
    fn holds(&self, case: &mut Case) -> bool {
        self.status.is_some_and(|status| case.attrs.has_status(status))
            || case.attrs.active().iter().any(|effect| effect.def.is_called(&self.word))
            || case.me.kind.def.as_ref().is_some_and(|def| def.tags.contains(&self.word))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn a_word_may_be_an_effect_a_tag_or_a_status() {
        for (word, without_effects) in [("ward", 0), ("magic", 0), ("Disarm", 0), ("undead", 1)] {
            let mut trial = Trial::with("tags: undead,", &format!(r#"when: Has({word}), do: Emit("x")"#));
            assert_eq!(trial.fires(1).len(), without_effects, "{word}");
            for effect in ["ward", "daze"] {
                trial.order(Order::add_effect(trial.monster, effect));
            }
            assert_eq!(trial.fires(1).len(), 1, "{word}");
        }
    }
}
