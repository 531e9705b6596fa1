//! `KeepDistance(4)`: the monster stays that far from its target for the rest of the fight; 0 ends that.

use super::*;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "KeepDistance", read: |node, _| Some(Box::new(KeepDistance(only(node)?.distance()?))) };

#[derive(Debug)]
struct KeepDistance(f32);

impl Action for KeepDistance {
    fn describe(&self) -> String {
        "keep distance".into()
    }

    fn run(&self, act: &mut Act) {
        let distance = act.scaled(self.0);
        act.edit(|me| {
            if std::mem::replace(&mut me.tactics().stance.keep_distance, distance) != distance {
                me.tactics().stance.keeps_distance_since = me.now();
            }
        });
    }

    fn nature(&self) -> Nature {
        Nature { notes: &[Note::NeedsALivingActor, Note::IgnoresItsTarget], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_backs_away_to_the_distance() {
        let mut trial = Trial::with("attack_range: 8,", "once: true, do: KeepDistance(7)");
        trial.fires(6);
        assert_eq!(trial.position().x, -2.0);
    }
}
