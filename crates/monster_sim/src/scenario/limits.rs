//! How large a scenario can be.

use bevy_monster_ai::input::Node;

pub(crate) const STEPS: u64 = 1_000_000;
pub(crate) const UNITS: u64 = 500_000;
/// Units × steps.
pub(crate) const UNIT_STEPS: u64 = 1_000_000_000;
pub(crate) const SITES: usize = 2000;
pub(crate) const EXPECTATIONS: usize = 2000;

pub(super) fn check(duration: Node, steps: u64, units: u64) {
    if steps - 1 > STEPS {
        duration.error(format_args!("that is {} steps; the limit is {STEPS}", steps - 1));
    } else if units > UNITS {
        duration.error(format_args!("in that time the scenario spawns {units} units; the limit is {UNITS}"));
    } else if units * steps > UNIT_STEPS {
        duration.error_with(
            format_args!("{units} units for {steps} steps are more than the limit of {UNIT_STEPS} unit-steps"),
            "shorten the scenario, or spawn fewer units",
        );
    }
}
