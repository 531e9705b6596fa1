//! Saving and restoring.

mod format_1;
mod keep;
mod patched_spawns;
mod restoring;
mod whole_state;
