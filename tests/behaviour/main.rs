//! What a player would see of the monsters, through the plugin's public API.

mod abuse;
mod attacks;
mod calls;
mod combat;
mod crowds;
mod frames;
mod glide;
mod lanes;
mod leash;
mod life;
mod orders;
mod routes;
mod rules;
mod scene;
mod skills;
mod spawners;
mod targets;
