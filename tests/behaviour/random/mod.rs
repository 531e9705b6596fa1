//! Seeded random worlds, and what must hold in all of them. `RANDOM_SEEDS=500` plays more of them.

mod clients;
mod equal_runs;
mod invariants;
mod vocabulary;
mod world;
