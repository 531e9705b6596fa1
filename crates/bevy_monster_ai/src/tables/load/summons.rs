//! Keeps summons that summon from multiplying without bound.

use std::collections::{BTreeMap, BTreeSet};

use monster_ron::Fields;

use crate::{
    rules::{Actions, MOST_GENERATIONS},
    tables::{monster::MonsterDef, set::TableSet},
};

const MAX_BROOD: u64 = 10_000;
/// Monsters that summon each other have to be followed down every line, and this many steps of that are enough for any
/// real table.
const MOST_WORK: u32 = 2_000_000;

/// The worst that one master can bring about.
#[derive(Clone, Default)]
struct Brood {
    /// Its longest line of summons, by id.
    line: Vec<u32>,
    units: u64,
    /// Whether it would be otherwise under other masters.
    depends_on_masters: bool,
}

/// The most of one monster that a master can have.
#[derive(Clone, Copy, Default)]
struct Caps {
    /// Of all its summons together.
    all: u32,
    of_kind: u32,
}

struct SummonTally {
    summons: BTreeMap<u32, BTreeMap<u32, Caps>>,
    known: BTreeMap<u32, Brood>,
    work: u32,
}

pub(super) fn check(entries: &[(u32, Fields)], set: &TableSet) {
    let summons = set.monsters.iter().map(|(&id, def)| (id, summons(def, set)));
    let summons = summons.filter(|(_, summons)| !summons.is_empty()).collect();
    let mut census = SummonTally { summons, known: BTreeMap::new(), work: 0 };
    for (id, fields) in entries {
        let Brood { line, units, .. } = census.brood(&mut vec![*id]);
        let node = fields.get("skills").or(fields.get("rules")).unwrap_or(fields.node());
        if line.len() > MOST_GENERATIONS {
            let names = [id].into_iter().chain(&line[..=MOST_GENERATIONS]).filter_map(|id| set.monsters.get(id));
            let chain = names.map(|def| format!("{:?}", def.name)).collect::<Vec<_>>().join(" summons ");
            node.error(format_args!("summons go deeper than the limit of {MOST_GENERATIONS}: {chain}"));
        } else if units > MAX_BROOD {
            node.error(format_args!("its summons and theirs can reach {units} units; the limit is {MAX_BROOD}"));
        } else if census.work > MOST_WORK {
            return node.error("too many monsters summon each other for their numbers to be checked");
        }
    }
}

/// Each monster that it can summon by its attack, its rules, its talents and the skills that those use.
fn summons(def: &MonsterDef, set: &TableSet) -> BTreeMap<u32, Caps> {
    let of_talents = def.talents.iter().filter_map(|talent| set.effect_rules.get(&talent.name)).map(|book| &**book);
    let rules = of_talents.chain([&def.rules]).flat_map(|book| book.rules());
    let mut lists: Vec<&Actions> = rules.map(|rule| &rule.actions).chain(&def.attack.actions).collect();
    let (mut caps, mut used) = (BTreeMap::<u32, Caps>::new(), BTreeSet::new());
    while let Some(list) = lists.pop() {
        for action in list.all() {
            if let Some(summon) = action.summons() {
                let (caps, (all, of_kind)) = (caps.entry(summon.monster).or_default(), summon.caps());
                *caps = Caps { all: caps.all.max(all), of_kind: caps.of_kind.max(of_kind) };
            }
            let skill = action.skill().filter(|skill| used.insert(&skill.name));
            lists.extend(skill.and_then(|skill| Some(&set.skills.get(&skill.name)?.effects)));
        }
    }
    caps
}

impl SummonTally {
    /// Of the last of a line of masters. It skips a summon of any of them, unless it is the first and buds.
    fn brood(&mut self, masters: &mut Vec<u32>) -> Brood {
        let Some(&id) = masters.last() else { return Brood::default() };
        let is_first = masters.len() == 1;
        if let Some(known) = self.known.get(&id).filter(|_| !is_first) {
            return known.clone();
        }
        let Some(summons) = self.summons.get(&id).cloned() else { return Brood::default() };
        if masters.len() > MOST_GENERATIONS + 1 || self.work > MOST_WORK {
            return Brood { depends_on_masters: true, ..Brood::default() };
        }
        let (mut worst, mut kinds) = (Brood::default(), Vec::new());
        for (summon, caps) in summons {
            self.work += 1;
            if !is_first && masters.contains(&summon) {
                worst.depends_on_masters |= summon != id;
                continue;
            }
            masters.push(summon);
            let theirs = self.brood(masters);
            masters.pop();
            worst.depends_on_masters |= theirs.depends_on_masters;
            if theirs.line.len() >= worst.line.len() {
                worst.line = [summon].into_iter().chain(theirs.line).take(MOST_GENERATIONS + 1).collect();
            }
            kinds.push((theirs.units, caps.all, caps.of_kind));
        }
        // A cap counts all of a master's summons, so the worst order fills the room with the most prolific kind first.
        kinds.sort_unstable_by(|a, b| b.cmp(a));
        let mut counted = 0;
        for (theirs, all, of_kind) in kinds {
            let count = all.saturating_sub(counted).min(of_kind);
            counted += count;
            worst.units = worst.units.saturating_add(u64::from(count).saturating_mul(theirs.saturating_add(1)));
        }
        if !is_first && !worst.depends_on_masters {
            self.known.insert(id, worst.clone());
        }
        worst
    }
}
