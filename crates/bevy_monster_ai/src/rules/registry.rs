//! Conditions and actions that the game supplies.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy_app::App;
use bevy_ecs::{
    prelude::*,
    system::{SystemId, SystemState},
};
use monster_ron::Node;

use super::Subject;
use crate::{
    base::UnitId,
    events::Outbox,
    index::{Duty, Pass, Senses, Wake},
    tables::shared_name,
    unit::{Attacks, CombatState, MonAttrs, RuleMemory},
};

/// A condition or an action that the game registers, as a rule names it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Custom {
    pub name: Arc<str>,
    pub args: Arc<[f64]>,
    pub names: Arc<[Arc<str>]>,
}

impl Custom {
    pub(super) fn read(node: Node) -> Option<Self> {
        let arguments = node.arguments()?;
        let Some((&name, rest)) = arguments.split_first() else {
            node.error_with("it does not name what the game registered", "write Custom(\"name\")");
            return None;
        };
        let (names, numbers): (Vec<Node>, Vec<Node>) = rest.iter().partition(|value| value.is_text());
        let args = numbers.into_iter().filter_map(|number| number.number(f64::MIN..=f64::MAX)).collect();
        Some(Self { name: shared_name(name)?, args, names: names.into_iter().filter_map(shared_name).collect() })
    }
}

/// What a game's own condition or action is given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleInput {
    /// The monster whose rule, skill or attack it is, or the bearer of the effect.
    pub entity: Entity,
    /// For a condition, the monster's current target. For an action, its target.
    pub target: Option<Entity>,
    /// The numbers after the name in `Custom("name", 1, 2.5)`.
    pub args: Arc<[f64]>,
    /// The further names in `Custom("name", 1, "gate")`.
    pub names: Arc<[Arc<str>]>,
}

/// Lets a game add to the vocabulary of rules. A table names either as `Custom("name")`; a name that nobody has
/// registered is reported once as a [`Fault`](crate::Fault), and is false or does nothing.
pub trait MonsterAiApp: crate::base::Sealed {
    /// Registers a system as a condition. It is asked once a step for each monster whose rules name it and may run, so
    /// it should change nothing.
    fn add_monster_condition<M>(
        &mut self,
        name: &str,
        condition: impl IntoSystem<In<RuleInput>, bool, M> + 'static,
    ) -> &mut Self;

    /// Registers a system as an action. It runs within the step in which its rule fires.
    fn add_monster_action<M>(
        &mut self,
        name: &str,
        action: impl IntoSystem<In<RuleInput>, (), M> + 'static,
    ) -> &mut Self;
}

impl MonsterAiApp for App {
    fn add_monster_condition<M>(
        &mut self,
        name: &str,
        condition: impl IntoSystem<In<RuleInput>, bool, M> + 'static,
    ) -> &mut Self {
        let system = self.world_mut().register_system(condition);
        self.world_mut().get_resource_or_init::<Registry>().conditions.insert(name.into(), system);
        self
    }

    fn add_monster_action<M>(
        &mut self,
        name: &str,
        action: impl IntoSystem<In<RuleInput>, (), M> + 'static,
    ) -> &mut Self {
        let system = self.world_mut().register_system(action);
        self.world_mut().get_resource_or_init::<Registry>().actions.insert(name.into(), system);
        self
    }
}

#[derive(Resource, Default)]
pub(crate) struct Registry {
    conditions: BTreeMap<Arc<str>, SystemId<In<RuleInput>, bool>>,
    actions: BTreeMap<Arc<str>, SystemId<In<RuleInput>>>,
    /// The names whose failure has been reported. A save holds these, so that a restored run has the same events.
    pub reported: BTreeSet<Arc<str>>,
}

/// The game's conditions that hold in this step, in the order of their units.
pub(crate) struct CustomAnswers(Vec<(UnitId, Custom)>);

impl CustomAnswers {
    pub(super) fn holds(&self, id: UnitId, custom: &Custom) -> bool {
        let from = self.0.partition_point(|answer| answer.0 < id);
        self.0[from..].iter().take_while(|answer| answer.0 == id).any(|answer| answer.1 == *custom)
    }
}

/// Runs one of the game's systems, and reports the first failure of each name.
fn run<O: 'static>(
    world: &mut World,
    system: Option<SystemId<In<RuleInput>, O>>,
    (entity, target): (Entity, Option<Entity>),
    Custom { name, args, names }: &Custom,
) -> Option<O> {
    let message = match system.map(|system| {
        world.run_system_with(system, RuleInput { entity, target, args: args.clone(), names: names.clone() })
    }) {
        Some(Ok(result)) => return Some(result),
        Some(Err(error)) => format!("the game's `{name}` could not run: {error}"),
        None => format!("a rule names `Custom(\"{name}\")`, which the game has not registered"),
    };
    if world.resource_mut::<Registry>().reported.insert(name.clone()) {
        world.resource_mut::<Outbox>().fault(entity, message);
    }
    None
}

pub(super) fn run_action(world: &mut World, entity: Entity, target: Entity, custom: &Custom) {
    let system = world.resource::<Registry>().actions.get(&custom.name).copied();
    run(world, system, (entity, Some(target)), custom);
}

/// The game's systems need the whole world, so they are asked before the rules run.
pub(crate) fn ask_custom_conditions(
    world: &mut World,
    units: &mut SystemState<(Senses, Pass<(&CombatState, &MonAttrs, &Attacks, &RuleMemory)>)>,
) -> Result<CustomAnswers> {
    let (senses, mut units) = units.get_mut(world)?;
    if !senses.kinds.has_custom_conditions {
        return Ok(CustomAnswers(Vec::new()));
    }
    let askers =
        units.run(&senses, Duty::Rules, |scene, unit, (combat, attrs, attacks, memory), askers: &mut Vec<_>| {
            let subject = Subject { unit, combat, attrs, attacks };
            let own =
                unit.def().map(|def| (&def.rules, &memory.own)).filter(|_| scene.roster.zone.is_driven(unit.who.id));
            let books = own.into_iter().chain(memory.effects.iter().map(|effect| (&*effect.book, &effect.book_memory)));
            let mut customs: Vec<Custom> = Vec::new();
            for (book, _) in
                books.filter(|(book, book_memory)| !book.customs.is_empty() && subject.may_run(book, book_memory))
            {
                customs.extend(
                    book.customs.iter().filter(|custom| !customs.contains(custom)).cloned().collect::<Vec<_>>(),
                );
            }
            if !customs.is_empty() {
                askers.push((unit.who, (customs, combat.target())));
            }
            Wake::NextStep
        });
    let mut answers = Vec::new();
    for (who, (customs, target)) in askers {
        for custom in &customs {
            let system = world.resource::<Registry>().conditions.get(&custom.name).copied();
            if world.get_entity(who.entity).is_ok() && run(world, system, (who.entity, target), custom) == Some(true) {
                answers.push((who.id, custom.clone()));
            }
        }
    }
    Ok(CustomAnswers(answers))
}
