//! Actions that an `After` has put off.

use super::{Batch, skills::Skills, units::Edit};
use crate::{
    base::{Millis, UnitRef},
    index::Duty,
    rules::{Action, Actions, Activation},
    tables::{Author, MonsterDef, TableSet},
    unit::Delayed,
};

/// How many can wait for one unit.
const MOST_DELAYED: usize = 1024;

impl Edit<'_> {
    pub(crate) fn put_off(&mut self, time: Millis, after: &dyn Action, activation: Activation) {
        let (due_at, is_of_a_fight) = (self.now() + time, self.combat.in_combat);
        let (checksum, description) = (after.checksum().unwrap_or_default(), after.describe().into());
        let delayed = &mut self.attacks.tactics_mut().casting.delayed;
        if delayed.len() == MOST_DELAYED {
            let message = format!("{MOST_DELAYED} `After`s already wait for this unit, so `{description}` is left out");
            return self.outbox.fault(self.who.entity, message);
        }
        delayed.push(Delayed { due_at, checksum, description, is_of_a_fight, activation });
        self.wake([Duty::Casts]);
    }

    pub(super) fn call_off_delays(&mut self) {
        self.attacks.tactics.iter_mut().for_each(|tactics| tactics.casting.delayed.clear());
    }
}

impl Skills<'_, '_> {
    /// Runs those of a unit's delayed actions that are due. Any that changed tables have lost are dropped.
    pub(crate) fn run_delayed(&mut self, who: UnitRef, batch: &mut Batch) {
        let tables = self.units.kinds.tables.clone();
        let Some(mut unit) = self.units.edit(who) else { return };
        let (now, def) = (unit.now(), unit.unit.kind.def.clone());
        let due: Vec<_> = unit.tactics().casting.delayed.extract_if(.., |delayed| delayed.due_at <= now).collect();
        for delayed in due {
            let Some(actions) = find(&delayed, def.as_deref(), &tables.0) else { continue };
            let mut activation = Activation { has_waited: true, ..delayed.activation };
            let roster = self.units.scene_of(who).roster;
            activation.victims.retain(|victim| roster.get(victim.id).is_some());
            if roster.get(activation.target.id).is_none() {
                (activation.target, activation.runs_once) =
                    (who, activation.runs_once && (activation.splits || activation.aim.is_some() || !actions.harm()));
            }
            self.perform(actions, activation, batch);
        }
    }
}

/// The actions inside the `After` that is written just as it was, or else inside the first that does the same things.
fn find<'a>(delayed: &Delayed, own: Option<&'a MonsterDef>, tables: &'a TableSet) -> Option<&'a Actions> {
    let all: Vec<&dyn Action> = match &delayed.activation.author {
        Author::Skill(name) => tables.skills.get(name)?.effects.all().collect(),
        Author::Effect(name) => tables.effect_rules.get(name)?.actions().collect(),
        Author::Monster(name) => {
            let entry = tables.monster_ids.get(&**name).and_then(|id| tables.monsters.get(id));
            entry.map(|def| &**def).or(own)?.actions().collect()
        }
    };
    let exact = all.iter().find(|action| action.checksum() == Some(delayed.checksum));
    let tuned = || all.iter().find(|action| action.checksum().is_some() && *action.describe() == *delayed.description);
    exact.or_else(tuned)?.parts()
}

#[cfg(test)]
mod tests {
    use crate::{Emitted, Order, game::trial::Trial};

    #[test]
    fn what_a_monster_has_put_off_dies_with_it() {
        let mut trial = Trial::of(r#"once: true, do: After(2, Emit("late"))"#);
        trial.run(2);
        assert_eq!(trial.get::<crate::Attacks>(trial.monster).delayed().len(), 1);
        trial.order(Order::kill(trial.monster));
        assert!(trial.events::<Emitted>(8).is_empty());
    }
}
