//! The uniform grid in which the peers look for the nearest player.

use crate::workload::{Point, SIDE, VIEW};

/// Cells are `VIEW` wide, with an empty one all round the edge.
const COLUMNS: usize = (SIDE / VIEW) as usize + 3;

#[derive(Clone, Copy)]
pub struct Seen<Id> {
    pub id: Id,
    pub at: Point,
    pub distance: f32,
}

pub struct PlayerGrid<Id> {
    /// Sorted by cell, so three cells of a row are one slice.
    players: Vec<(Id, Point)>,
    starts: Vec<u32>,
}

fn cell(at: Point) -> usize {
    let [x, y] = at.map(|value| (value / VIEW) as u32 as usize + 1);
    y * COLUMNS + x
}

impl<Id> Default for PlayerGrid<Id> {
    fn default() -> Self {
        PlayerGrid { players: Vec::new(), starts: vec![0; COLUMNS * COLUMNS + 1] }
    }
}

impl<Id: Copy> PlayerGrid<Id> {
    pub fn fill(&mut self, players: impl Iterator<Item = (Id, Point)>) {
        let players: Vec<_> = players.collect();
        self.starts.fill(0);
        for &(_, at) in &players {
            self.starts[cell(at)] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.players.clone_from(&players);
        for player in players {
            let start = &mut self.starts[cell(player.1)];
            *start -= 1;
            self.players[*start as usize] = player;
        }
    }

    pub fn nearest(&self, from: Point) -> Option<Seen<Id>> {
        let (middle, mut nearest, mut least) = (cell(from), None, VIEW * VIEW);
        for row in [middle - COLUMNS, middle, middle + COLUMNS] {
            for player in &self.players[self.starts[row - 1] as usize..self.starts[row + 2] as usize] {
                let (x, y) = (player.1[0] - from[0], player.1[1] - from[1]);
                if x * x + y * y < least {
                    (nearest, least) = (Some(player), x * x + y * y);
                }
            }
        }
        nearest.map(|&(id, at)| Seen { id, at, distance: least.sqrt() })
    }
}
