//! The faction table.

use monster_ron::Fields;

use super::entries::{Unique, pairs};
use crate::tables::{
    lookup::Section,
    names::Faction,
    set::{FactionDef, TableSet},
};

const MAX_FACTIONS: usize = u32::BITS as usize;

pub(super) fn read(files: &[Fields], set: &mut TableSet) {
    let peaceful = |faction| FactionDef { faction, hostile: 0 };
    set.factions = [Faction::MONSTERS, Faction::HEROES].map(peaceful).into();
    let mut names = Unique::new("faction");
    let mut rows = Vec::new();
    for (key, enemies) in pairs(files, "factions", MAX_FACTIONS) {
        let Some(faction) = names.read(key).map(|name| Faction::named(&name)) else { continue };
        let index = set.faction(&faction).unwrap_or(set.factions.len());
        if index == MAX_FACTIONS {
            key.error(format_args!("with the built-in two, there are more factions than the limit of {MAX_FACTIONS}"));
            continue;
        }
        if index == set.factions.len() {
            set.factions.push(peaceful(faction));
        }
        rows.push((index, key, enemies.keyed("faction", key)));
    }
    let built_in = Vec::from_iter(rows.iter().filter(|&&(index, ..)| index <= 1).map(|&(index, key, _)| (index, key)));
    if built_in.is_empty() {
        make_hostile(&mut set.factions, 0, 1);
    }
    for (index, _, enemies) in rows {
        for enemy in enemies.items_up_to(MAX_FACTIONS) {
            match set.read_position(Section::Factions, enemy) {
                Some(other) if other == index => enemy.error("a faction cannot be hostile to itself"),
                Some(other) => make_hostile(&mut set.factions, index, other),
                None => {}
            }
        }
    }
    if let [(index, key)] = built_in[..]
        && set.factions[0].hostile & 0b10 == 0
    {
        let other = set.factions[1 - index].faction.name();
        key.warn(format_args!(
            "this row ends the built-in hostility of \"monsters\" and \"heroes\"; list {other:?} in it to keep that, \
             or give {other:?} a row too if that is meant"
        ));
    }
}

fn make_hostile(factions: &mut [FactionDef], a: usize, b: usize) {
    factions[a].hostile |= 1 << b;
    factions[b].hostile |= 1 << a;
}
