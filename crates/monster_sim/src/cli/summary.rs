//! The table that ends an account of a fight.

use std::collections::BTreeMap;

use bevy_platform::collections::HashMap;

use crate::{
    fight::{
        Fight,
        tally::{Score, Tally},
    },
    stage::cast::Member,
    text::{counted, round, table},
};

/// With more units than this, a row stands for all of one monster; with more monsters, the rest are left out.
const MOST_ROWS: usize = 30;
const SCORES: [&str; 4] = ["dealt", "taken", "healing", "kills"];

pub(super) fn summary(fight: &Fight, tally: &Tally) -> String {
    let members = &fight.cast().members;
    let rows = if members.len() <= MOST_ROWS { by_unit(fight, tally) } else { by_monster(fight, tally) };
    let counts = [
        (tally.spawns, "spawn"),
        (tally.calls, "call"),
        (tally.answers, "answer"),
        (tally.deaths, "death"),
        (tally.respawns, "respawn"),
    ];
    let counts = counts.map(|(count, noun)| counted(count, noun)).join(", ");
    format!("After {} s: {counts}.\n\n{rows}", fight.seconds())
}

fn totals<'a>(scores: impl Iterator<Item = &'a Score>) -> [String; 4] {
    let add = |[dealt, taken, healing, kills]: [f64; 4], score: &Score| {
        [dealt + score.damage(), taken + score.taken, healing + score.healing, kills + score.kills as f64]
    };
    scores.fold([0.0; 4], add).map(|sum| round(sum, 0))
}

fn by_unit(fight: &Fight, tally: &Tally) -> String {
    let row = |member: &Member| {
        let (name, view, score) = (&member.kind.name, fight.view(member), tally.score(member));
        let kind = match &member.kind.grade {
            Some((level, rank)) => format!("{name}, level {level} {rank}"),
            None => name.to_string(),
        };
        let gone = if score.deaths > 0 { "dead" } else { "gone" };
        let state = view.as_ref().map_or(gone.into(), |view| view.combat.state().to_string());
        let living = view.filter(|view| view.combat.is_alive());
        let hp = living.map(|view| format!("{}/{}", view.attrs.hp().ceil(), view.attrs.hp_max().ceil()));
        let words = [member.to_string(), kind, member.faction.name().into(), state, hp.unwrap_or("-".into())];
        words.into_iter().chain(totals([score].into_iter())).collect()
    };
    let header = [&["unit", "kind", "faction", "state", "health"], &SCORES[..]].concat();
    table(&header, 4, fight.cast().members.iter().map(row))
}

fn by_monster(fight: &Fight, tally: &Tally) -> String {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for member in &fight.cast().members {
        groups.entry((member.faction.name(), &*member.kind.name)).or_default().push(member);
    }
    let groups = BTreeMap::from_iter(groups);
    let rows = groups.iter().take(MOST_ROWS).map(|(&(faction, name), members)| {
        let scores = Vec::from_iter(members.iter().map(|member| tally.score(member)));
        let alive = members.iter().filter_map(|member| fight.view(member)).filter(|view| view.combat.is_alive());
        let counts = [members.len() as u64, alive.count() as u64, scores.iter().map(|score| score.deaths).sum()];
        [name.into(), faction.into()]
            .into_iter()
            .chain(counts.map(|n| n.to_string()))
            .chain(totals(scores.into_iter()))
            .collect()
    });
    let text = table(&[&["monster", "faction", "units", "alive", "deaths"], &SCORES[..]].concat(), 2, rows);
    match groups.len().saturating_sub(MOST_ROWS) {
        0 => text,
        more => format!("{text}and {}\n", counted(more, "more monster")),
    }
}
