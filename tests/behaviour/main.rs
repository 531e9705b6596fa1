//! What a player would see of the monsters, through the plugin's public API.

mod attacks;
mod calls;
mod combat;
mod crowds;
mod entities;
mod fair_play;
mod frames;
mod glide;
mod golden;
mod groups;
mod lanes;
mod leash;
mod life;
mod observers;
mod orders;
mod random;
mod routes;
mod rules;
mod saves;
mod scene;
mod skills;
mod spawners;
mod targets;
