//! `Master`: the unit that summoned this one.

use super::*;

pub(super) const WORD: Word<dyn Target> = Word { name: "Master", read: |node, _| plain(node, Master) };

#[derive(Debug)]
struct Master;

impl Target for Master {
    fn pick<'a>(&self, case: &Case<'a>) -> Picked<'a> {
        Picked::from_iter(
            case.scene
                .groups
                .masters_of(case.me.seen.who)
                .next()
                .and_then(|master| case.scene.roster.present(master.id)),
        )
    }

    fn is_searched_for(&self) -> bool {
        false
    }

    fn is_of_its_group(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use crate::{Monster, game::trial::Trial};

    #[test]
    fn only_a_summon_has_one() {
        let mut trial = Trial::of(r#"target: Master, do: Emit("x")"#);
        trial.spawn(Monster::new("monster").summoner(trial.monster), 0.0, 1.0);
        assert_eq!(trial.fires(1), [trial.monster]);
    }
}
