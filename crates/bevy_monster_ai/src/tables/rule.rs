//! Rule lists. Distances are in table units, times in milliseconds, health in fractions of the maximum.

use std::sync::Arc;

use super::skill::{EffectDef, SkillDef};

/// When it runs, the first of its rules that applies fires.
#[derive(Clone, Debug)]
pub(crate) struct RuleList {
    /// The period of the rules that have no trigger; 0 is every step.
    pub every: u32,
    /// When the rules that have no trigger run.
    pub during: During,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum During {
    Combat,
    Peace,
    Always,
}

/// A rule applies only if it has a target and every skill that it uses is ready, paid for and in range.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// As written, or made from the rule's actions, for reports.
    pub name: Arc<str>,
    pub on: Option<Trigger>,
    /// All must hold.
    pub when: Vec<Condition>,
    pub chance: f32,
    /// Least and most.
    pub cooldown: (u32, u32),
    /// Once a fight.
    pub once: bool,
    /// Bit n is set if it runs in phase n, from 1 to 31. A fight starts in phase 1.
    pub phases: u32,
    pub target: RuleTarget,
    /// At most one is a `Use`.
    pub actions: Vec<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trigger {
    Spawn,
    Aggro,
    Death,
    GiveUp,
}

#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Always,
    HealthBelow(f64),
    /// Finds the most hurt other ally in sight.
    AllyHealthBelow(f64),
    SummonsAtMost(u32),
    /// Of the current target.
    TargetInRange(f32),
    /// It was damaged this cycle and cannot attack its target from where it stands.
    CannotRetaliate,
    /// This cycle. Finds the top attacker.
    Damaged,
    /// On the rule's target.
    EffectMissing(Arc<EffectDef>),
    Not(Box<Condition>),
    Custom(Custom),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RuleTarget {
    Current,
    Myself,
    /// The unit that a condition found.
    Found,
    RandomEnemy,
    NearestEnemy,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Use(Arc<SkillDef>),
    /// For `time`: away from its target, or `for_help` to the nearest idle ally, whom it then calls.
    Flee {
        time: u32,
        for_help: bool,
    },
    /// From its target, for the rest of the fight; 0 ends it.
    KeepDistance(f32),
    /// Allies within this range (default: its view) that have no target take its own.
    CallForHelp(Option<f32>),
    SetPhase(u8),
    Emit(Arc<str>),
    Despawn,
    Custom(Custom),
}

/// A condition or an action that the game registers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Custom {
    pub name: Arc<str>,
    pub args: Arc<[f64]>,
}
