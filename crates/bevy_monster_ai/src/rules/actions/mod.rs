//! Actions: what a rule's `do`, a skill's `effects` and a monster's `attack` can do.

mod list;

use std::{
    fmt::Debug,
    panic::{RefUnwindSafe, UnwindSafe},
};

pub(crate) use list::{Actions, Place};

use super::prelude::*;
use super::{Summoning, words};

words! {
    Word<dyn Action>:
    damage,
    heal,
    mana,
    apply,
    remove,
    dispel,
    taunt,
    retarget,
    threat,
    push,
    dash,
    blink,
    field,
    summon,
    recall,
    dismiss,
    use_skill,
    flee,
    flee_for_help,
    keep_distance,
    call_for_help,
    signal,
    set_phase,
    set_aggressive,
    set_faction,
    turn_into,
    emit,
    despawn,
    chance,
    after,
    to,
    act_as,
    custom,
}

/// What an action means to its target, which decides whom it falls on when the tables do not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bearing {
    Harms,
    Helps,
    Neutral,
}

impl Bearing {
    fn harms_if(harms: bool) -> Self {
        if harms { Self::Harms } else { Self::Helps }
    }
}

/// How often an action runs in an activation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    /// On each victim.
    Each,
    /// Once, even with no victim.
    Once,
    /// It hands the whole activation on to the actions inside it.
    Nested,
}

/// How and on whom an action runs.
pub(crate) struct Nature {
    pub bearing: Bearing,
    pub scope: Scope,
    /// Whether it waits until the damage of the step has landed and the deaths are decided, so that nobody's attack is
    /// spoilt by an action that merely ran first.
    pub lands_late: bool,
    /// Whether it comes after the other actions of its list, wherever it is written.
    pub comes_last: bool,
    /// Whether it needs the actor's legs, so that its rule waits for the end of a root.
    pub moves: bool,
    pub notes: &'static [Note],
}

const USUAL: Nature = Nature {
    bearing: Bearing::Neutral,
    scope: Scope::Once,
    lands_late: false,
    comes_last: false,
    moves: false,
    notes: &[],
};

pub(crate) trait Action: Debug + Send + Sync + UnwindSafe + RefUnwindSafe + 'static {
    /// A few words, from which a rule with no `name` gets one.
    fn describe(&self) -> String;

    fn run(&self, act: &mut Act);

    fn nature(&self) -> Nature {
        USUAL
    }

    /// The actions that are written inside it.
    fn parts(&self) -> Option<&Actions> {
        None
    }

    /// Tells the monster's later rules of this step what it will change.
    fn foresee(&self, _: &mut Outlook) {}

    /// When a skill that does this is worth using on oneself.
    fn need(&self) -> Option<Box<dyn Condition>> {
        None
    }

    fn healing(&self) -> Option<Healing> {
        None
    }

    fn summons(&self) -> Option<&Summoning> {
        None
    }

    /// The skill that it uses.
    fn skill(&self) -> Option<&Arc<SkillDef>> {
        None
    }

    /// Whether, in a rule of an effect, it ends that effect.
    fn ends(&self, _: &EffectDef) -> bool {
        false
    }

    /// For a wait, what finds it again in a save or in changed tables.
    fn checksum(&self) -> Option<u32> {
        None
    }

    // The rest is for the checks of the tables.

    /// The target that it picks for itself.
    fn target(&self) -> Option<&dyn Target> {
        None
    }

    /// The phase that it sets.
    fn phase(&self) -> Option<u8> {
        None
    }

    /// The name that it emits.
    fn emits(&self) -> Option<&str> {
        None
    }

    /// The signal that it sends.
    fn signal(&self) -> Option<&str> {
        None
    }
}

impl dyn Action {
    pub(crate) fn is_noted(&self, note: Note) -> bool {
        self.nature().notes.contains(&note)
    }
}

/// What the checks of the tables need to know of an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Note {
    Damages,
    /// Its amount has the term `hit`.
    UsesTheHit,
    NeedsALivingActor,
    /// It does nothing if its target is the actor.
    NeedsAnother,
    /// It concerns the actor, whatever its target.
    IgnoresItsTarget,
    NeedsAnEffect,
    ChangesThreat,
    ChangesSides,
    ChangesTheActor,
    MovesTheActor,
    /// It only starts a skill, which may yet reach nobody.
    UsesASkill,
}
