//! `Summon(monster: "imp", count: 2, cap: 4)`: monsters of the actor's level appear beside it.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use smallvec::SmallVec;

use super::*;
use crate::rules::{SummonCount, conditions::always::Always};

/// How many masters a summon can have above it.
pub(crate) const MOST_GENERATIONS: usize = 4;
const MAX_CAP: u32 = 1000;

pub(super) const WORD: Word<dyn Action> = Word { name: "Summon", read };

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Action>> {
    let fields = node.fields(&["monster", "count", "cap", "cap_of_kind", "lifetime", "free"])?;
    let count = fields.or("count", 1, |node| node.integer(1..=MAX_CAP));
    let [cap, cap_of_kind] = ["cap", "cap_of_kind"].map(|name| fields.get(name)?.integer(count..=MAX_CAP));
    let lifetime = fields.get("lifetime").and_then(Node::millis);
    if let Some(node) = fields.get("lifetime").filter(|_| lifetime == Some(0)) {
        node.error_with("with a lifetime of 0 it would go as it came", "leave `lifetime` out for one that stays");
    }
    let is_free = fields.or("free", false, Node::boolean);
    let monster = set.read_monster(fields.require("monster")?)?;
    let name = set.monsters.get(&monster).map(|def| def.name.clone()).unwrap_or_default();
    Some(Box::new(Summoning { monster, name, count, cap, cap_of_kind, room: count.into(), lifetime, is_free }))
}

#[derive(Debug)]
pub(crate) struct Summoning {
    pub monster: u32,
    name: String,
    count: u32,
    cap: Option<u32>,
    cap_of_kind: Option<u32>,
    /// Its cap if it states none. Each list that it is read into sets that, and the outermost comes last.
    room: AtomicU32,
    pub lifetime: Option<u32>,
    pub is_free: bool,
}

impl Summoning {
    /// With no cap written, it leaves room for all of its kind that `list`, which it is part of, summons.
    pub(super) fn share_room_with<'a>(&self, list: impl Iterator<Item = &'a Self>) {
        let of_its_kind = list.filter(|other| other.monster == self.monster);
        self.room.store(of_its_kind.map(|it| it.cap_of_kind.or(it.cap).unwrap_or(it.count)).sum(), Relaxed);
    }

    /// The most summons of all kinds, and of its own, that its master can have for it to add one.
    pub(crate) fn caps(&self) -> (u32, u32) {
        let all = self.cap.unwrap_or(MAX_CAP);
        let usual = if self.cap.is_some() { all } else { self.room.load(Relaxed) };
        (all, self.cap_of_kind.unwrap_or(usual).min(all))
    }

    /// How many a master would get now.
    pub(crate) fn how_many(&self, scene: &Scene, others: &dyn Others, master: UnitRef, has: &SummonCount) -> u32 {
        let line = lineage(scene, others, master);
        if line.len() > MOST_GENERATIONS || line.len() > 1 && line.contains(&self.monster) {
            return 0;
        }
        let (cap, cap_of_kind) = self.caps();
        self.count.min(cap.saturating_sub(has.all())).min(cap_of_kind.saturating_sub(has.of(self.monster)))
    }
}

/// The entries of a unit's masters, the first of them first, and then its own. `u32::MAX` stands for a player.
pub(crate) fn lineage(scene: &Scene, others: &dyn Others, who: UnitRef) -> SmallVec<[u32; 8]> {
    let entry = |who: UnitRef| others.details(who.entity)?.unit.entry();
    let mut line = others.extras(who.entity).map(|extras| SmallVec::from_slice(&extras.masters)).unwrap_or_default();
    if line.is_empty() {
        // The game has made it a summon, if anyone has.
        line.extend(scene.groups.masters_of(who).next().map(|master| entry(master).unwrap_or(u32::MAX)));
    }
    line.push(entry(who).unwrap_or(u32::MAX));
    line
}

impl Action for Summoning {
    fn describe(&self) -> String {
        format!("summon {}", self.name)
    }

    fn run(&self, act: &mut Act) {
        act.skills.summon(self, act.activation, act.batch);
    }

    fn need(&self) -> Option<Box<dyn Condition>> {
        Some(Box::new(Always))
    }

    fn summons(&self) -> Option<&Summoning> {
        Some(self)
    }

    fn nature(&self) -> Nature {
        Nature { lands_late: true, notes: &[Note::IgnoresItsTarget], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn a_bud_never_buds() {
        let mut trial = Trial::of(r#"do: Summon(monster: "monster", cap: 3)"#);
        trial.run(12);
        assert_eq!(trial.living("monster").len(), 4);
    }

    #[test]
    fn a_cap_of_kind_counts_that_monster_alone() {
        let mut trial =
            Trial::of(r#"do: [Summon(monster: "ally", cap_of_kind: 2), Summon(monster: "monster", cap_of_kind: 3)]"#);
        trial.run(12);
        assert_eq!(["ally", "monster"].map(|name| trial.living(name).len()), [2 * 4, 4]);
    }

    #[test]
    fn a_free_one_counts_for_the_cap_and_outlives_its_master_until_its_time_is_up() {
        let mut trial = Trial::of(r#"do: Summon(monster: "ally", free: true, lifetime: 4)"#);
        trial.run(4);
        trial.order(Order::kill(trial.monster));
        trial.run(4);
        assert_eq!(trial.living("ally").len(), 1);
        trial.run(1);
        assert_eq!(trial.living("ally").len(), 0);
    }
}
