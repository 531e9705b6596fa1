use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{Vec2, ivec2, vec2};
use monster_nav::{Cell, Grid, Route, Router, Trip};

use crate::scene::*;

/// Queues the trips and runs until all are answered. Returns the answers in the trips' order, and the nodes spent.
fn serve(grid: &Grid, trips: &[Trip], budget: u32) -> (Vec<Option<Route>>, u32) {
    let (mut router, mut answers, mut total) = (Router::default(), BTreeMap::new(), 0);
    (0..).zip(trips).for_each(|(who, &trip)| router.request(who, trip));
    while answers.len() < trips.len() {
        let spent = router.run(grid, budget, |who, route| assert!(answers.insert(who, route).is_none()));
        assert!((1..=budget).contains(&spent));
        total += spent;
    }
    (answers.into_values().collect(), total)
}

/// A wall down the middle, with a door at (20, 39).
fn divided() -> Grid {
    walled(40, |at| at.x == 20 && at.y != 39)
}

const WEST: Vec2 = vec2(15.5, 1.5);
const EAST: Vec2 = vec2(25.5, 1.5);

#[test]
fn a_thousand_units_after_one_player_cost_one_search() {
    let mut rng = Rng::with_seed(9);
    let grid = maze(&mut rng, 10, 3);
    let player = standing(&mut rng, &grid, 0.4);
    let starts: Vec<_> = (0..1000).map(|_| standing(&mut rng, &grid, 0.4)).collect();
    let chase = |&from| Trip::new(from, player, 0.3 + rng.f32() * 0.1).within(1.5).leashed(from, 500.0);
    let (routes, spent) = serve(&grid, &starts.iter().map(chase).collect::<Vec<_>>(), 300);
    assert!(spent < 39 * 39 + 1000, "{spent}");
    for (route, from) in routes.into_iter().zip(starts) {
        assert!(route.unwrap().points().last().unwrap_or(from).distance(player) <= 1.5);
    }
}

#[test]
fn sharing_and_budgets_change_no_answer() {
    let mut rng = Rng::with_seed(10);
    for (count, budget) in [(3, 1), (8, 17), (60, 50), (60, u32::MAX)] {
        let grid = rooms(&mut rng, 30);
        let mut place = || grid.center(grid.cell_at(standing(&mut rng, &grid, 0.4)));
        let goals = [place(), place()];
        let starts: Vec<_> = (0..count).map(|_| place()).collect();
        let trip = |(i, &from): (usize, &Vec2)| {
            let trip = Trip::new(from, goals[i % 2], 0.4);
            if i % 3 == 0 { trip } else { trip.leashed(from, from.distance(goals[i % 2]) + 1.0) }
        };
        let trips: Vec<_> = starts.iter().enumerate().map(trip).collect();
        let mut router = Router::default();
        for ((queued, trip), from) in serve(&grid, &trips, budget).0.into_iter().zip(trips).zip(starts) {
            let [queued, alone] = [queued, router.route(&grid, &trip)]
                .map(|route| route.map_or(-1.0, |route| length(&grid, &route, from, 0.4)));
            assert!((queued - alone).abs() < 1e-3, "{queued} against {alone} for {trip:?}");
        }
    }
}

#[test]
fn a_sealed_off_goal_costs_one_node() {
    let grid = walled(40, |at| at.x == 20);
    let (routes, spent) = serve(&grid, &[Trip::new(WEST, EAST, 0.4).within(8.0)], 1000);
    assert!(routes[0].is_none());
    assert_eq!(spent, 1);
}

#[test]
fn searches_for_leashed_units_stay_near_their_leashes() {
    let grid = walled(200, |at| at.x == 20 && at.y != 199);
    let trip = |home| Trip::new(WEST + Vec2::X * 4.0, vec2(21.5, 1.5), 0.4).leashed(home, 7.0);
    for (trips, most) in [(&[trip(WEST)][..], 50), (&[trip(WEST), trip(WEST + 1.0)], 700)] {
        let (routes, spent) = serve(&grid, trips, 100);
        assert!(routes.iter().all(Option::is_none) && spent < most, "{spent}");
    }
}

#[test]
fn asking_again_keeps_the_place_and_cancelling_gives_it_up() {
    let (grid, mut router, mut ends) = (divided(), Router::default(), Vec::new());
    for (who, y) in [(7, 0.0), (3, 1.0), (5, 2.0), (7, 3.0)] {
        router.request(who, Trip::new(WEST, EAST + Vec2::Y * y, 0.4));
    }
    assert_eq!(router.run(&grid, 0, |_, _| panic!("there was no budget")), 0);
    router.run(&grid, 5, |_, _| panic!("the budget was too small"));
    router.cancel(3);
    router.run(&grid, u32::MAX, |who, route| ends.push((who, route.unwrap().points().last().unwrap().y)));
    assert_eq!(ends, [(7, 4.5), (5, 3.5)]);
}

#[test]
fn a_goal_that_moves_a_little_is_met_where_it_is_now() {
    let (grid, mut router, mut end) = (divided(), Router::default(), None);
    let answered = (0..100).map(|step| EAST + Vec2::X * 0.05 * step as f32).find(|&to| {
        router.request(0, Trip::new(WEST, to, 0.4));
        router.run(&grid, 50, |_, route| end = route.unwrap().points().last());
        end.is_some()
    });
    assert!(answered.is_some() && answered == end);
}

#[test]
fn a_change_of_mind_during_a_search_is_heeded() {
    let (grid, mut router, mut end) = (divided(), Router::default(), None);
    router.request(0, Trip::new(WEST, EAST, 0.4));
    router.run(&grid, 10, |_, _| panic!("the budget was too small"));
    router.request(0, Trip::new(EAST, WEST, 0.4));
    router.run(&grid, u32::MAX, |_, route| end = route.unwrap().points().last());
    assert_eq!(end, Some(WEST));
}

#[test]
fn a_door_that_opens_during_a_search_is_used() {
    let (mut grid, mut router, mut found) = (divided(), Router::default(), None);
    router.request(0, Trip::new(WEST, EAST, 0.4));
    router.run(&grid, 10, |_, _| panic!("the budget was too small"));
    grid.set(ivec2(20, 4), Cell::Free);
    router.map_changed();
    router.run(&grid, u32::MAX, |_, route| found = route);
    assert!(length(&grid, &found.unwrap(), WEST, 0.4) < 13.0);
}

#[test]
fn nobody_starves_while_goals_jump_and_a_door_swings_at_every_step() {
    let (mut rng, mut grid, mut router, mut served) = (Rng::with_seed(11), divided(), Router::default(), [0; 4]);
    for step in 0..400 {
        grid.set(ivec2(20, 37), if step % 2 == 0 { Cell::Free } else { Cell::Wall });
        router.map_changed();
        for who in 0..4 {
            let mut near = |at: Vec2| at + vec2(rng.f32() * 3.0, rng.f32() * 12.0);
            router.request(who, Trip::new(near(WEST), near(EAST), 0.4).within(1.0));
        }
        router.run(&grid, 40, |who, route| served[who as usize] += u32::from(route.is_some()));
    }
    assert!(served.iter().all(|&routes| routes >= 3), "{served:?}");
}

#[test]
fn a_search_survives_the_map_shrinking_under_it() {
    let (mut router, mut answers) = (Router::default(), Vec::new());
    router.request(0, Trip::new(WEST, EAST, 0.4));
    router.run(&divided(), 10, |_, _| panic!("the budget was too small"));
    router.map_changed();
    router.run(&drawn(&["."]), 10, |who, route| answers.push((who, route.is_some())));
    assert_eq!(answers, [(0, false)]);
}

#[test]
fn a_prepared_router_answers_from_other_threads() {
    let (grid, mut router) = (divided(), Router::default());
    router.prepare(&grid, 0.4);
    let reaches = || router.may_reach(&grid, &Trip::new(WEST, EAST, 0.4));
    assert!(std::thread::scope(|scope| scope.spawn(reaches).join().unwrap()));
}

/// The order in which trips are answered that each have a goal of their own. `urgent` says which of them are.
fn order_of_answers(trips: &[(Vec2, Vec2)], urgent: impl Fn(u64) -> bool, budget: u32) -> Vec<u64> {
    let grid = walled(40, |at| at.x == 20 && at.y != 39 || at == ivec2(5, 5));
    let (mut router, mut order) = (Router::default(), Vec::new());
    for (who, &(from, to)) in (0..).zip(trips) {
        let trip = Trip::new(from, to + Vec2::X * 0.001 * who as f32, 0.4);
        if urgent(who) { router.request_urgently(who, trip) } else { router.request(who, trip) }
    }
    while order.len() < trips.len() {
        assert!(router.run(&grid, budget, |who, route| order.push(route.map(|_| who).unwrap())) <= budget);
    }
    order
}

#[test]
fn urgent_trips_come_first_but_do_not_shut_out_the_others() {
    assert_eq!(order_of_answers(&[(WEST, EAST); 9], |who| who == 8, 300)[0], 8);
    assert_ne!(order_of_answers(&[(WEST, EAST); 30], |who| who < 29, 300)[29], 29);
}

#[test]
fn a_short_search_goes_past_long_ones_even_if_those_are_urgent() {
    let trips = [&[(WEST, EAST); 9][..], &[(vec2(4.5, 5.5), vec2(6.5, 5.5))]].concat();
    for urgent in [0, 9, 10] {
        assert_eq!(order_of_answers(&trips, |who| who < urgent, 120)[0], 9);
    }
}
