//! Keeps summons that summon from multiplying without bound.

use std::collections::BTreeMap;

use crate::{
    input::Fields,
    tables::{monster::MonsterDef, set::TableSet, skill::SkillEffect},
};

const MAX_DEPTH: usize = 4;
const MAX_BROOD: u64 = 10_000;

/// The worst that one master can bring about.
struct Brood {
    /// Its longest line of summons, by id.
    line: Vec<u32>,
    units: u64,
}

pub(super) fn check(entries: &[(u32, Fields)], set: &TableSet) {
    let summoners = set.monsters.iter().map(|(&id, def)| (id, summons(def)));
    let summoners: Vec<_> = summoners.filter(|(_, summons)| !summons.is_empty()).collect();
    // Each round looks one generation further, so a cycle shows as a line that never stops growing.
    let mut broods = BTreeMap::new();
    for _ in 0..=MAX_DEPTH {
        broods = summoners.iter().map(|(id, summons)| (*id, brood(summons, &broods))).collect();
    }
    // Only the first monster of a cycle is blamed, and none that merely leads to one. `is_cyclic` says that one will be.
    let cycle = |id: &u32| {
        broods
            .get(id)
            .and_then(|brood: &Brood| Some(&brood.line[..=brood.line.iter().position(|summon| summon == id)?]))
    };
    let is_cyclic = entries.iter().any(|(id, _)| cycle(id).is_some_and(|cycle| cycle.iter().all(|other| other >= id)));
    for (id, fields) in entries {
        let Some(Brood { line, units }) = broods.get(id) else { continue };
        let node = fields.get("skills").or(fields.get("rules")).unwrap_or(fields.node());
        let chain = |line: &[u32]| {
            let names = [id].into_iter().chain(line).filter_map(|id| set.monsters.get(id));
            names.map(|def| format!("{:?}", def.name)).collect::<Vec<_>>().join(" summons ")
        };
        if let Some(cycle) = cycle(id).filter(|cycle| cycle.iter().all(|other| other >= id)) {
            node.error(format_args!("a summon cycle would never end: {}", chain(cycle)));
        } else if line.iter().any(|summon| summon == id || cycle(summon).is_some()) && is_cyclic {
            continue;
        } else if line.len() > MAX_DEPTH {
            node.error(format_args!("summons go deeper than the limit of {MAX_DEPTH}: {}", chain(line)));
        } else if *units > MAX_BROOD {
            node.error(format_args!("its summons and theirs can reach {units} units; the limit is {MAX_BROOD}"));
        }
    }
}

/// Each monster that it can summon, with the highest cap.
fn summons(def: &MonsterDef) -> BTreeMap<u32, u32> {
    let skills = def.rules().filter_map(|rule| rule.skill());
    let mut caps = BTreeMap::new();
    for effect in skills.flat_map(|skill| &skill.effects) {
        if let SkillEffect::Summon { monster, cap, .. } = *effect {
            caps.entry(monster).and_modify(|most: &mut u32| *most = cap.max(*most)).or_insert(cap);
        }
    }
    caps
}

fn brood(summons: &BTreeMap<u32, u32>, below: &BTreeMap<u32, Brood>) -> Brood {
    let mut kinds: Vec<_> =
        summons.iter().map(|(id, &cap)| (below.get(id).map_or(0, |brood| brood.units), cap)).collect();
    // A cap counts all of a master's summons, so the worst order fills the room with the most prolific kind first.
    kinds.sort_unstable_by(|a, b| b.cmp(a));
    let (_, units) = kinds.into_iter().fold((0, 0), |(held, units), (theirs, cap)| {
        (cap.max(held), units + u64::from(cap.saturating_sub(held)) * (1 + theirs))
    });
    let line_of = |id| below.get(id).map_or(&[][..], |brood| &brood.line);
    let longest = summons.keys().max_by_key(|&id| line_of(id).len());
    Brood { line: longest.map(|id| [&[*id], line_of(id)].concat()).unwrap_or_default(), units }
}
