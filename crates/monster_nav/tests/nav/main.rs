//! What a user of the crate can observe.

mod bodies;
mod following;
mod large;
mod maps;
mod queueing;
mod routes;
mod scene;
mod steering;
