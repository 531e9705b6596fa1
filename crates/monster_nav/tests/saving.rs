//! A router that is saved and restored between any two calls gives the answers of one that is not.

use fastrand::Rng;
use glam::{Vec2, ivec2, vec2};
use monster_nav::{Cell, Grid, Moves, Router, Trip};

fn run(router: &mut Router, grid: &Grid, budget: u32) -> (u32, Vec<(u64, Option<Vec<Vec2>>)>) {
    let mut answers = Vec::new();
    let spent = router.run(grid, budget, |who, route| answers.push((who, route.map(|route| route.points().collect()))));
    (spent, answers)
}

#[test]
fn searches_go_on_as_they_were_while_goals_move_and_doors_swing() {
    let mut answered = 0;
    for seed in 0..30 {
        let mut rng = Rng::with_seed(seed);
        let mut grid =
            Grid::from_fn(30, 30, |_| *[Cell::Wall, Cell::Water].get(rng.usize(..10)).unwrap_or(&Cell::Free)).unwrap();
        let place = |rng: &mut Rng| vec2(rng.f32(), rng.f32()) * 30.0;
        let goals = [place(&mut rng), place(&mut rng)];
        let [mut unbroken, mut restored] = [Router::default(), Router::default()];
        for _ in 0..80 {
            let (who, from) = (rng.u64(..14), place(&mut rng));
            let trip = Trip::new(from, goals[rng.usize(..2)], 0.4)
                .within(3.0)
                .moving([Moves::Walk, Moves::Fly][rng.usize(..2)]);
            let trip = if rng.u8(..4) == 0 { trip.leashed(from, 25.0) } else { trip };
            [&mut unbroken, &mut restored].into_iter().for_each(|router| router.request(who, trip));

            // The save comes after the door has swung, and before the routers are told.
            let swings = rng.u8(..4) == 0;
            if swings {
                let near_goal = grid.cell_at(goals[0]) + ivec2(rng.i32(-3..4), rng.i32(-3..4));
                grid.set(near_goal, if rng.bool() { Cell::Wall } else { Cell::Free });
            }
            restored = Router::restore(restored.save(Some(&grid)), Some(&grid));
            if swings {
                [&mut unbroken, &mut restored].into_iter().for_each(Router::map_changed);
            }

            let budget = rng.u32(1..60);
            let answers = run(&mut unbroken, &grid, budget);
            assert_eq!(run(&mut restored, &grid, budget), answers, "seed {seed}");
            answered += answers.1.iter().filter(|(_, route)| route.is_some()).count();
        }
    }
    assert!(answered > 300, "{answered}");
}
