//! Who is due to appear in a scenario, summons aside.

use std::{collections::BTreeMap, time::Duration};

use bevy_monster_ai::{Faction, Tables};

use super::{
    plan::Plan,
    script::{Action, SiteAction},
    sites::SiteIndex,
};

pub(crate) struct Arrival<'a> {
    pub label: Option<&'a str>,
    /// Those that it may be; none for a player.
    pub monsters: Vec<u32>,
    pub faction: &'a Faction,
    /// Over the whole scenario, not counting respawns.
    pub units: u64,
    /// The time of the last line of the script that brings them or sets them going, if any does.
    pub cued: Duration,
}

pub(crate) fn arrivals<'a>(tables: &'a Tables, plan: &'a Plan) -> Vec<Arrival<'a>> {
    let mut spawns: Vec<_> = plan.spawns.iter().map(|spawn| (spawn, Duration::ZERO)).collect();
    // How often, and when last, the zone is reset, each site begins again, and each wave is started.
    let (mut resets, mut added) = ((0, Duration::ZERO), Vec::new());
    let mut restarts = BTreeMap::<SiteIndex, (u64, Duration)>::new();
    let mut started = BTreeMap::<(SiteIndex, &str), (u64, Duration)>::new();
    for cue in &plan.script {
        let starts = match &cue.action {
            Action::ResetZone => &mut resets,
            Action::Site(site, SiteAction::Load | SiteAction::Reset | SiteAction::Resume) => {
                restarts.entry(*site).or_default()
            }
            Action::Site(site, SiteAction::StartWave(wave)) => started.entry((*site, wave)).or_default(),
            Action::Site(site, SiteAction::AddSpawnPoint(_, point)) => {
                added.push((*site, point, cue.time));
                continue;
            }
            Action::Spawn(spawn) => {
                spawns.push((spawn, cue.time));
                continue;
            }
            _ => continue,
        };
        *starts = (starts.0 + 1, cue.time);
    }

    let players = plan.players.iter().map(|player| Arrival {
        label: Some(&player.label),
        monsters: Vec::new(),
        faction: &player.faction,
        units: 1,
        cued: Duration::ZERO,
    });
    let spawns = spawns.into_iter().filter_map(|(spawn, cued)| {
        let faction = spawn.faction.as_ref().or(tables.faction(spawn.entry()))?;
        Some(Arrival {
            label: spawn.label.as_deref(),
            monsters: spawn.choice.monsters().collect(),
            faction,
            units: spawn.count.into(),
            cued,
        })
    });
    let own = plan.sites.iter().enumerate().map(|(index, site)| (Some(index), &site.tables, Duration::ZERO));
    let sources = [(None, tables, Duration::ZERO)].into_iter().chain(own).chain(added);
    let origins = sources.flat_map(|(site, tables, from)| tables.origins().map(move |origin| (site, origin, from)));
    let origins = origins.filter_map(|(site, origin, from)| {
        let (more, latest) = restarts.get(&site).copied().unwrap_or_default();
        let beginnings = (1 + resets.0 + more, latest.max(resets.1).max(from));
        // How many times it comes if it starts at `first`.
        let comings = |first: Duration| {
            let repeats = plan.end.checked_sub(first)?.as_millis().checked_div(origin.every.as_millis()).unwrap_or(0);
            Some(repeats.min(u128::from(origin.times) - 1) as u64 + 1)
        };
        // Every run of a wave is taken to be as long as the longest can be.
        let runs = |(runs, latest): (u64, Duration), delay| Some((runs * comings(delay)?, latest));
        let timed = origin.start.and_then(|start| runs(beginnings, start));
        let scripted = started.get(&(site, origin.name)).and_then(|&starts| runs(starts, Duration::ZERO));
        let (times, cued) = timed.into_iter().chain(scripted).reduce(|a, b| (a.0 + b.0, a.1.max(b.1)))?;
        Some(Arrival {
            label: None,
            monsters: origin.monsters().collect(),
            faction: tables.faction(origin.monster)?,
            units: times.saturating_mul(origin.count.into()),
            cued,
        })
    });
    players.chain(spawns).chain(origins).collect()
}
