//! A unit's call-and-respond slots, and its calls.

use bevy_ecs::prelude::*;

use crate::tables::Slot;

/// A monster's call-and-respond slots. At the end of each cycle, in combat, the first that applies fires.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
#[component(clone_behavior = Ignore)]
pub struct AiSlots {
    pub(crate) slots: [Option<Slot>; Slot::MAX],
    pub(crate) fired: Option<u8>,
    /// Whether the game set them, so that new tables leave them alone.
    pub(crate) custom: bool,
}

impl AiSlots {
    /// The slots, in order.
    pub fn iter(&self) -> impl Iterator<Item = Slot> {
        self.slots.into_iter().flatten()
    }

    /// The slot that fired in the latest step, counted from 0.
    pub fn fired(&self) -> Option<usize> {
        self.fired.map(usize::from)
    }

    /// Gives this one monster other slots than its entry has. Returns false, and changes nothing, if there are more
    /// than [`Slot::MAX`].
    pub fn set(&mut self, slots: &[Slot]) -> bool {
        let fits = slots.len() <= Slot::MAX;
        if fits {
            self.fill(slots);
            self.custom = true;
        }
        fits
    }

    pub(crate) fn fill(&mut self, slots: &[Slot]) {
        self.slots = std::array::from_fn(|index| slots.get(index).copied());
    }
}

/// The call that a monster posted in the latest step. Allies answer it within that step; it stays readable until the
/// next one.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
#[component(clone_behavior = Ignore)]
pub struct CallBuffer {
    pub(crate) class: Option<u8>,
    pub(crate) target: Option<Entity>,
}

impl CallBuffer {
    /// Whether it is calling.
    pub fn is_calling(&self) -> bool {
        self.class.is_some()
    }

    /// The assist class that it calls; 0 is any.
    pub fn class(&self) -> Option<u8> {
        self.class
    }

    /// The enemy that it wants help against.
    pub fn target(&self) -> Option<Entity> {
        self.target
    }
}
