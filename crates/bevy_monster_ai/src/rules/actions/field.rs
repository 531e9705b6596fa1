//! `Field(effect: "scorched", radius: 2, duration: 6)`: ground that holds an effect, as an aura does.

use super::*;
use crate::tables::{AREA_FIELDS, Area, Side, area};

pub(super) const WORD: Word<dyn Action> = Word { name: "Field", read };

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Action>> {
    let fields = node.fields(&[&AREA_FIELDS[..], &["effect", "duration"]].concat())?;
    let effect = fields.require("effect").and_then(|node| set.read_held_effect(node));
    let duration = fields.require("duration").and_then(|node| {
        let duration = node.millis()?;
        if duration == 0 {
            node.error("a field with a duration of 0 would never be there");
        } else if effect.as_ref().is_some_and(|effect| effect.ticks() && duration < effect.period) {
            node.warn("it ends before the first tick of its effect, which comes one `period` after a unit is caught");
        }
        Some(duration)
    });
    let harms = effect.as_ref().is_some_and(|effect| effect.harms);
    let area = area(&fields, harms, true)?;
    Some(Box::new(Field {
        effect: effect?.name.clone(),
        area,
        duration: duration?,
        harms: harms || area.on == Side::Enemies,
    }))
}

#[derive(Debug)]
struct Field {
    effect: Arc<str>,
    area: Area,
    duration: u32,
    harms: bool,
}

impl Action for Field {
    fn describe(&self) -> String {
        format!("lay {}", self.effect)
    }

    fn run(&self, act: &mut Act) {
        let units = &act.skills.units;
        if let Some(aim) = act.activation.aim.or_else(|| units.aim(act.who, act.point()?, None)) {
            act.skills.units.lay_field(act.who, &self.effect, self.area, aim, self.duration);
        }
    }

    fn nature(&self) -> Nature {
        Nature { bearing: Bearing::harms_if(self.harms), lands_late: true, ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn it_outlives_its_caster_for_its_time() {
        let mut trial = Trial::of(r#"once: true, do: Field(effect: "daze", radius: 1, duration: 2)"#);
        trial.run(1);
        trial.order(Order::kill(trial.monster));
        let is_held = [(); 4].map(|()| {
            trial.run(1);
            trial.effects(trial.player) == ["daze"]
        });
        assert_eq!(is_held, [true, true, true, false]);
    }
}
