use std::fs;

use fastrand::Rng;
use monster_sim::Scenario;

use crate::workshop::{Workshop, fixture};

/// The fixture in pieces, each a word, a number or one other character.
fn pieces() -> Vec<String> {
    let text = fs::read_to_string(fixture("scenario.ron")).unwrap();
    let wordy = |c: &char| c.is_alphanumeric() || "._".contains(*c);
    Vec::from_iter(text.chars()).chunk_by(|a, b| wordy(a) && wordy(b)).map(String::from_iter).collect()
}

/// Loads each mutant and plays those that load. Gives how many did.
fn survivors(mutants: u64, mutate: impl Fn(&mut Vec<String>, &mut Rng)) -> usize {
    let shop = Workshop::new();
    for name in ["tables.ron", "yard.map"] {
        shop.write(name, fs::read(fixture(name)).unwrap());
    }
    let survives = |&seed: &u64| {
        let mut pieces = pieces();
        mutate(&mut pieces, &mut Rng::with_seed(seed));
        shop.write("s.ron", pieces.concat());
        match Scenario::load(shop.path("s.ron")) {
            Ok(scenario) => {
                if let Err(failure) = scenario.verify() {
                    assert!(failure.to_string().contains("expected:"), "seed {seed}: {failure}");
                }
                true
            }
            Err(error) => {
                assert!(error.diagnostics().iter().all(|fault| fault.line().is_some()), "seed {seed}: {error}");
                false
            }
        }
    };
    (0..mutants).filter(survives).count()
}

#[test]
fn a_garbled_scenario_plays_or_is_refused_with_a_place() {
    let junk = ["", "(", ")", "[", "]", ",", "\"", "None", "NaN", "-", "，", "狼", "#", "All", "()", "[]", "{}"];
    let played = survivors(200, |pieces, rng| {
        let (at, other) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
        pieces[at] = if rng.bool() { junk[rng.usize(..junk.len())].into() } else { pieces[other].clone() };
    });
    assert!((1..200).contains(&played), "{played}");
}

#[test]
fn extreme_numbers_play_or_are_refused_with_a_place() {
    let extremes = ["0", "-1", "0.0001", "1e-40", "1000000", "-1000000", "1e15", "1e300", "18446744073709551615"];
    let played = survivors(150, |pieces, rng| {
        let numbers: Vec<_> = (0..pieces.len()).filter(|&at| pieces[at].parse::<f64>().is_ok()).collect();
        pieces[numbers[rng.usize(..numbers.len())]] = extremes[rng.usize(..extremes.len())].into();
    });
    assert!((20..150).contains(&played), "{played}");
}
