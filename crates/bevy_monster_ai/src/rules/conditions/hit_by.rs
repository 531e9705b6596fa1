//! `HitBy(Physical)`, `HitBy("fire")`: the hit that triggered the rule has a kind, an element, a skill or an effect of
//! that name.

use monster_ron::same_word;

use super::*;
use crate::tables::Section;

pub(super) const WORD: Word<dyn Condition> = Word { name: "HitBy", read };

#[derive(Debug)]
struct HitBy {
    word: Arc<str>,
    kind: Option<DamageKind>,
}

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Condition>> {
    let written = only(node)?;
    let word = shared_name(written)?;
    let kind = DamageKind::WORDS.into_iter().find(|(name, _)| same_word(name, &word)).map(|(_, kind)| kind);
    let is_known = set.element(&word).is_some() || set.skills.contains_key(&word) || set.effects.contains_key(&word);
    if !is_known && kind.is_none() {
        let names = [Section::Elements, Section::Skills, Section::Effects].into_iter().flat_map(|it| set.names(it));
        written.unknown("kind, element or skill", names.chain(DamageKind::WORDS.map(|(name, _)| name)));
    }
    Some(Box::new(HitBy { word, kind }))
}

impl Condition for HitBy {
    fn holds(&self, case: &mut Case) -> bool {
        case.hit_facts.is_some_and(|hit_facts| {
            Some(hit_facts.kind) == self.kind
                || [&hit_facts.element, &hit_facts.cause].into_iter().flatten().any(|name| *name == self.word)
        })
    }

    fn needs_a_hit(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use crate::{Hit, Order, game::trial::Trial};

    #[test]
    fn a_word_may_be_a_kind_an_element_or_a_skill() {
        for (word, fires) in [("Physical", [0, 0, 1]), ("Pure", [1, 1, 0]), ("fire", [0, 1, 0]), ("zap", [0, 0, 1])] {
            let mut trial = Trial::of(&format!(r#"on: Hurt, when: HitBy({word}), do: Emit("x")"#));
            trial.hit(trial.monster, 1.0);
            let plain = trial.fires(1).len();
            trial.app.world_mut().trigger(Hit::new(trial.monster, 1.0).element("fire"));
            let fire = trial.fires(1).len();
            trial.order(Order::cast(trial.player, "zap", trial.monster));
            assert_eq!([plain, fire, trial.fires(1).len()], fires, "{word}");
        }
    }
}
