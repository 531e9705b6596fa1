//! Carrying out a list of actions, wherever it is written.

use std::sync::Arc;

use glam::Vec2;
use smallvec::SmallVec;

use super::{Actions, Bearing, Case, Scope, Target};
use crate::{
    base::{Dice, Purpose, UnitRef},
    index::Scene,
    ops::{Batch, Edit, PendingEffect, Skills},
    tables::Author,
    unit::Aim,
};

/// A save holds no larger number.
const SALTS: u64 = 1 << 60;

/// One run of a list of actions: a rule that fires, a skill that lands or an attack.
#[derive(Clone, Debug)]
pub(crate) struct Activation {
    pub who: UnitRef,
    pub author: Author,
    /// What events call it: the skill, the effect or the monster's rule.
    pub cause: Option<Arc<str>>,
    /// For the actions that run once. It is the actor if there is nobody else.
    pub target: UnitRef,
    /// For the actions that run on each victim.
    pub victims: SmallVec<[UnitRef; 2]>,
    /// Whether the actions that run once do so. A `Chance` can leave them out.
    pub runs_once: bool,
    /// Whether only the harmful actions fall on the victims, and the rest on the actor.
    pub splits: bool,
    pub aim: Option<Aim>,
    /// The actor's own target, or whoever stands in for that.
    pub enemy: Option<UnitRef>,
    pub stimulus: Stimulus,
    /// Sets its rolls apart from those of others with this actor and cause.
    pub salt: u64,
    /// Whether it has a `Use` that its rule has found ready and in range.
    pub has_a_ready_skill: bool,
    /// Whether an `After` has put it off.
    pub has_waited: bool,
    /// Whether the actor was dead when it began.
    pub is_posthumous: bool,
}

/// What set a rule off. It is handed on to the skills that the rule uses.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stimulus {
    pub found: Option<UnitRef>,
    /// The damage that triggered it.
    pub hit: f64,
    /// Whether it answers a `Hurt`, so that its own damage triggers none.
    pub is_an_answer: bool,
    /// Whether it answers the end of the effect whose rule it is.
    pub is_an_ending: bool,
    /// How many skills have used each other to come to this.
    pub depth: u8,
}

impl Activation {
    /// On one target, with nothing out of the ordinary.
    pub(crate) fn new(who: UnitRef, author: Author, target: UnitRef) -> Self {
        let cause = match &author {
            Author::Skill(name) | Author::Effect(name) => Some(name.clone()),
            Author::Monster(_) => None,
        };
        Self {
            who,
            author,
            cause,
            target,
            victims: SmallVec::from_slice(&[target]),
            runs_once: true,
            splits: false,
            aim: None,
            enemy: None,
            stimulus: Stimulus::default(),
            salt: 0,
            has_a_ready_skill: false,
            has_waited: false,
            is_posthumous: false,
        }
    }
}

/// One action being carried out on one target.
pub(crate) struct Act<'a, 'w, 's> {
    pub skills: &'a mut Skills<'w, 's>,
    /// What lands at the end of the step, or of the order.
    pub batch: &'a mut Batch,
    pub activation: &'a Activation,
    pub who: UnitRef,
    pub target: UnitRef,
    /// The activation's, with the action's place in its list.
    pub salt: u64,
}

impl Skills<'_, '_> {
    /// Runs each action in turn, or adds it to `batch` if it lands after the damage.
    pub(crate) fn perform(&mut self, actions: &Actions, activation: Activation, batch: &mut Batch) {
        let (who, mut shared) = (activation.who, None);
        for (place, action) in (0..).zip(actions.shared()) {
            let nature = action.nature();
            let is_on_itself = activation.splits && nature.bearing != Bearing::Harms;
            let targets = match nature.scope {
                Scope::Nested => std::slice::from_ref(&activation.target),
                Scope::Each if !is_on_itself => &activation.victims,
                _ if !activation.runs_once => &[],
                _ if is_on_itself => std::slice::from_ref(&who),
                _ if activation.splits && activation.victims.is_empty() => &[],
                Scope::Each | Scope::Once => std::slice::from_ref(&activation.target),
            };
            let salt = activation.salt.wrapping_mul(Actions::LONGEST as u64 + 1).wrapping_add(place) % SALTS;
            for &target in targets {
                if nature.lands_late {
                    batch.effects.push(PendingEffect {
                        action: action.clone(),
                        activation: shared.get_or_insert_with(|| Arc::new(activation.clone())).clone(),
                        target,
                        salt,
                    });
                } else {
                    action.run(&mut Act { skills: self, batch, activation: &activation, who, target, salt });
                }
            }
        }
    }

    /// Runs an action that has waited for the batch's damage to land.
    pub(crate) fn land(
        &mut self,
        PendingEffect { action, activation, target, salt }: PendingEffect,
        batch: &mut Batch,
    ) {
        if action.nature().scope == Scope::Each {
            self.units.with(target, |victim| victim.take_offence(activation.who));
        }
        action.run(&mut Act { skills: self, batch, activation: &activation, who: activation.who, target, salt });
    }
}

impl Act<'_, '_, '_> {
    pub(super) fn scene(&self) -> Scene<'_> {
        self.skills.units.scene_of(self.who)
    }

    /// Changes the actor.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Edit)) {
        self.skills.units.with(self.who, change);
    }

    pub(super) fn edit_target(&mut self, change: impl FnOnce(&mut Edit)) {
        self.skills.units.with(self.target, change);
    }

    /// Whether the actor has a table entry. An effect's rules may run on a player.
    pub(super) fn is_a_monster(&self) -> bool {
        self.skills.units.get(self.who).is_some_and(|me| me.unit.def().is_some())
    }

    /// A distance of the tables in world units.
    pub(super) fn scaled(&self, distance: f32) -> f32 {
        distance * self.scene().scale
    }

    pub(super) fn view_range(&self) -> f32 {
        self.skills.units.get(self.who).map_or(0.0, |me| me.unit.kind.sight(self.scene().scale))
    }

    /// The centre and the radius of the actor's leash, if the AI drives it and it has one.
    pub(super) fn leash(&self) -> Option<(Vec2, f32)> {
        let me = self.skills.units.get(self.who)?;
        self.scene().actor(me.unit, me.movement).filter(|me| me.seen.driven)?.leash
    }

    /// The point that is aimed at, or else where the target stands.
    pub(super) fn point(&self) -> Option<Vec2> {
        self.activation.aim.map(|aim| aim.point).or_else(|| self.skills.units.place_of(self.target))
    }

    /// The action's own rolls for one unit.
    pub(super) fn dice(&self, of: UnitRef) -> Dice {
        let cause = self.activation.cause.as_deref().unwrap_or_default();
        self.scene().dice(self.who.id, Purpose::Skill).fork_name(cause).fork(of.id.get()).fork(self.salt)
    }

    /// Whom a target is now, for the actor.
    pub(super) fn pick(&self, target: &dyn Target) -> SmallVec<[UnitRef; 2]> {
        let (scene, Activation { enemy, stimulus, .. }) = (self.scene(), self.activation);
        let me = scene.roster.get(self.who.id);
        let Some(mut case) = me.and_then(|me| Case::of(&scene, &self.skills.units, me, self.dice(self.who))) else {
            return SmallVec::new();
        };
        case.current = case.current.or(enemy.and_then(|enemy| scene.roster.present(enemy.id)));
        case.found = stimulus.found.and_then(|found| scene.roster.get(found.id));
        target.pick(&case).iter().map(|seen| seen.who).collect()
    }

    /// The activation of the actions that are written inside this one.
    pub(super) fn inner_activation(&self) -> Activation {
        Activation { salt: self.salt.wrapping_add(1), has_a_ready_skill: false, ..self.activation.clone() }
    }

    pub(super) fn perform(&mut self, actions: &Actions, activation: Activation) {
        self.skills.perform(actions, activation, self.batch);
    }
}

/// For an action that only holds others.
pub(super) fn bearing_of(actions: &Actions) -> Bearing {
    let bearings = || actions.iter().map(|action| action.nature().bearing);
    [Bearing::Harms, Bearing::Helps].into_iter().find(|&it| bearings().any(|own| own == it)).unwrap_or(Bearing::Neutral)
}
