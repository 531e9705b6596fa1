//! `SummonsAtMost(2)`: the monster has no more living summons than that.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "SummonsAtMost", read: |node, _| Some(Box::new(SummonsAtMost(only(node)?.integer(0..=u32::MAX)?))) };

#[derive(Debug)]
struct SummonsAtMost(u32);

impl Condition for SummonsAtMost {
    fn holds(&self, case: &mut Case) -> bool {
        case.summon_count() <= self.0
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_stops_a_summoner_one_above_the_number() {
        let mut trial = Trial::of(r#"when: SummonsAtMost(2), do: Use("call")"#);
        assert_eq!(trial.fires(20).len(), 3);
    }
}
