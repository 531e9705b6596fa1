//! The task that every contender is set. Points are plain arrays because each Bevy has its own `Vec2`.

use std::f32::consts::TAU;

use fastrand::Rng;

pub type Point = [f32; 2];

pub const MONSTERS: usize = 10_000;
/// Everyone is within `0..=SIDE` on both axes, which gives each monster 25 square units.
pub const SIDE: f32 = 500.0;
pub const VIEW: f32 = 8.0;
pub const REACH: f32 = 1.5;
/// How far a monster walks in a step.
pub const STRIDE: f32 = 2.0;
/// A chase ends when two bodies of radius 0.4 touch.
pub const TOUCHING: f32 = 0.8;
const PLAYER_STRIDE: f32 = 0.25;
/// A walking player picks a new heading once in this many steps, on average.
const STEPS_PER_TURN: u32 = 40;

/// One way to run the monsters. Only `step` is timed.
pub trait Contender {
    fn new(workload: &Workload) -> Self;
    /// The players are in the order that `new` saw.
    fn move_players(&mut self, players: &[Point]);
    /// Every monster finds the nearest player in view, then idles, chases or attacks once. An attack triggers an event, which
    /// an observer counts.
    fn step(&mut self);
    /// All attacks since `new`.
    fn attacks(&mut self) -> u64;
}

pub struct Workload {
    pub monsters: Vec<Point>,
    pub players: Vec<Point>,
    pub walking: bool,
    headings: Vec<f32>,
    rng: Rng,
}

impl Workload {
    pub fn new(players: usize, walking: bool) -> Workload {
        let mut rng = Rng::with_seed(1);
        let mut scatter = |count| (0..count).map(|_| [rng.f32() * SIDE, rng.f32() * SIDE]).collect::<Vec<_>>();
        let (monsters, players) = (scatter(MONSTERS), scatter(players));
        let headings = players.iter().map(|_| rng.f32() * TAU).collect();
        Workload { monsters, players, walking, headings, rng }
    }

    /// Moves every player by one step.
    pub fn walk(&mut self) {
        for (at, heading) in self.players.iter_mut().zip(&mut self.headings) {
            let to = [at[0] + heading.cos() * PLAYER_STRIDE, at[1] + heading.sin() * PLAYER_STRIDE];
            *at = to.map(|value| value.clamp(0.0, SIDE));
            if *at != to || self.rng.u32(..STEPS_PER_TURN) == 0 {
                *heading = self.rng.f32() * TAU;
            }
        }
    }
}
