//! `Apply("chill")`: puts an effect on the target.

use super::*;
use crate::rules::conditions::effect_missing::EffectMissing;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Apply", read: |node, set| Some(Box::new(Apply(set.read_effect(only(node)?)?))) };

#[derive(Debug)]
struct Apply(Arc<EffectDef>);

impl Action for Apply {
    fn describe(&self) -> String {
        format!("apply {}", self.0.name)
    }

    fn run(&self, act: &mut Act) {
        act.skills.units.add_effect(act.target, &self.0, Some(act.who));
    }

    fn need(&self) -> Option<Box<dyn Condition>> {
        Some(Box::new(EffectMissing(self.0.name.clone())))
    }

    fn healing(&self) -> Option<Healing> {
        self.0.heal.map(|_| Healing::OverTime(self.0.clone()))
    }

    fn nature(&self) -> Nature {
        Nature { bearing: Bearing::harms_if(self.0.harms), scope: Scope::Each, lands_late: true, ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn what_the_effect_does_decides_whom_it_falls_on() {
        let mut trial = Trial::of(r#"do: [Apply("ward"), Apply("daze")]"#);
        trial.run(1);
        assert_eq!([trial.monster, trial.player].map(|unit| trial.effects(unit)), [["ward"], ["daze"]]);
    }
}
