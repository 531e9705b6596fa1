//! What units have from the tables. Each comes back as it was, and the unit is then refitted to the tables in use.

use std::sync::Arc;

use bevy_platform::collections::HashMap;
use monster_nav::Moves;

use super::{Convert, Loaded, Loader, Saver, fields, require, words};
use crate::{
    rules::TriggerMask,
    save::{
        SaveError,
        format::{self, Name, Time},
    },
    tables::{
        AttackDef, Author, BodyDef, EffectDef, Immunities, Level, LooksDef, MonsterDef, OwnLeash, PowerRule,
        Profession, RuleBook, RuleId, SensesDef, SkillDef, Slot, Status, Statuses, TargetRule,
    },
    unit::{Kind, Stats},
};

fields! {
    MonsterDef => Entry {
        id, name, extra, tags, immune, faction, profession, class, aggressive, track_range, leash, catch_up, pet, slots,
        talents, rules
        + looks: LooksDef { title, prefab, scale, collision_group }
        + body: BodyDef { radius, moves, move_speed, steer_only, overtakes }
        + senses: SensesDef { view_range, view_angle, detect_range, search_time, alert_range }
        + attack: AttackDef {
            is_made as attacks, range as attack_range, cooldown as attack_cooldown, wind_up, whom as target_choice,
            how as power_choice; actions = None
        };
        attrs = Vec::new(),
    }
    RuleBook => RuleBook {
        author, ids as rules;
        lists = Vec::new(), customs = Vec::new(), heeds = TriggerMask::default(), heals = false,
    }
    RuleId => WrittenRule { name, checksum, list }
    Immunities => Immunities { statuses, names, push, taunt }
    OwnLeash => Leash { give_up_after, heal, immune, go_home }
}

words! {
    Profession { Warrior "warrior", Remote "remote", Mage "mage", Support "support", Assassin "assassin" }
    TargetRule { MostDamage "most damage", InTurn "in turn", Nearest "nearest", LowestHealth "lowest health", Threat "threat" }
    PowerRule { Strongest "strongest", WeakestDefence "weakest defence" }
    Moves { Walk "walk", Fly "fly", Swim "swim"; _ }
}

impl Saver<'_> {
    /// The place in the zone's entries or kinds of something that units share. `add` puts it there the first time.
    fn place_of<T>(&mut self, shared: &Arc<T>, add: impl FnOnce(&mut Self) -> usize) -> u32 {
        let address = Arc::as_ptr(shared).addr();
        self.places.get(&address).copied().unwrap_or_else(|| {
            let place = add(self) as u32;
            self.places.insert(address, place);
            place
        })
    }

    fn entry(&mut self, def: &Arc<MonsterDef>) -> u32 {
        self.place_of(def, |to| {
            let entry = def.save(to);
            to.zone.entries.push(entry);
            to.zone.entries.len() - 1
        })
    }
}

impl Convert<u32> for Arc<Kind> {
    fn save(&self, to: &mut Saver) -> u32 {
        to.place_of(self, |to| {
            // The rest follows from the entry.
            #[rustfmt::skip]
            let Kind {
                def, level, rank, base, bare, radius: _, moves: _, speed: _, view: _, cone_edge: _, detect: _,
                search_time: _, alert: _, range: _, track: _, catch_up: _, heeds: _,
            } = &**self;
            let kind = format::Kind {
                entry: def.as_ref().map(|def| to.entry(def)),
                level: level.map_or(0, Level::get),
                rank: rank.save(to),
                is_only_a_faction: *bare,
                attributes: base.iter().map(|(name, value)| (to.name(name), value)).collect(),
            };
            to.zone.kinds.push(kind);
            to.zone.kinds.len() - 1
        })
    }

    fn load(saved: u32, from: &mut Loader) -> Loaded<Self> {
        from.kinds.get(saved as usize).cloned().ok_or(SaveError::Damaged("it uses a kind that it does not have"))
    }
}

impl Loader<'_> {
    pub(super) fn load_kinds(&mut self, entries: Vec<format::Entry>, kinds: Vec<format::Kind>) -> Loaded<()> {
        let entries: Vec<MonsterDef> = self.load(entries)?;
        require(entries.iter().all(MonsterDef::is_within_limits), "a monster's numbers are past the limits of tables")?;
        let entries: Vec<_> = entries.into_iter().map(Arc::new).collect();
        self.kinds = kinds.into_iter().map(|kind| self.kind(kind, &entries).map(Arc::new)).collect::<Loaded<_>>()?;
        Ok(())
    }

    fn kind(&mut self, saved: format::Kind, entries: &[Arc<MonsterDef>]) -> Loaded<Kind> {
        let values: HashMap<Arc<str>, f64> = self.load_all(saved.attributes)?;
        let base = Stats::by_name(self.tables.attributes.clone(), |name| values.get(name).copied());
        let Some(entry) = saved.entry else {
            return Ok(Kind { base, bare: saved.is_only_a_faction, ..Kind::default() });
        };
        let def = entries.get(entry as usize).ok_or(SaveError::Damaged("it uses an entry that it does not have"))?;
        let level = Level::new(saved.level).unwrap_or(Level::FIRST);
        Ok(Kind::of_monster(def.clone(), level, self.load(saved.rank)?, base, self.scale))
    }
}

/// One that the tables have lost comes back as a bare name, for the refit to end.
macro_rules! in_the_tables {
    ($($type:ident in $table:ident),*) => {$(
        impl Convert<Name> for Arc<$type> {
            fn save(&self, to: &mut Saver) -> Name {
                to.name(&self.name)
            }

            fn load(saved: Name, from: &mut Loader) -> Loaded<Self> {
                let name = from.text(saved)?;
                let lost = || Self::new($type { name: name.clone(), ..$type::default() });
                Ok(from.tables.$table.get(name).cloned().unwrap_or_else(lost))
            }
        }
    )*};
}

in_the_tables!(EffectDef in effects, SkillDef in skills);

/// Those of an effect, by its name.
impl Convert<Name> for Arc<RuleBook> {
    fn save(&self, to: &mut Saver) -> Name {
        let effect = Convert::<format::Author>::save(&self.author, to).name;
        if !to.zone.effect_rules.contains_key(&effect) {
            let book = RuleBook::save(self, to);
            to.zone.effect_rules.insert(effect, book);
        }
        effect
    }

    fn load(saved: Name, from: &mut Loader) -> Loaded<Self> {
        from.effect_rules.get(&saved).cloned().ok_or(SaveError::Damaged("it uses rules that it does not have"))
    }
}

impl Convert<format::Author> for Author {
    fn save(&self, to: &mut Saver) -> format::Author {
        let (table, name) = match self {
            Self::Monster(name) => ("monster", name),
            Self::Skill(name) => ("skill", name),
            Self::Effect(name) => ("effect", name),
        };
        format::Author { table: to.name(table), name: to.name(name) }
    }

    fn load(saved: format::Author, from: &mut Loader) -> Loaded<Self> {
        let name = from.load(saved.name)?;
        match &**from.text(saved.table)? {
            "monster" => Ok(Self::Monster(name)),
            "skill" => Ok(Self::Skill(name)),
            "effect" => Ok(Self::Effect(name)),
            _ => Err(SaveError::Damaged("it has a table that does not exist")),
        }
    }
}

impl Convert<Vec<Name>> for Statuses {
    fn save(&self, to: &mut Saver) -> Vec<Name> {
        Status::WORDS.iter().filter(|(_, status)| self.has(*status)).map(|(word, _)| to.name(word)).collect()
    }

    fn load(saved: Vec<Name>, from: &mut Loader) -> Loaded<Self> {
        saved.into_iter().try_fold(Self::NONE, |statuses, name| {
            let status = Status::named(from.text(name)?);
            Ok(statuses.with(status.ok_or(SaveError::Damaged("it has a status that does not exist"))?))
        })
    }
}

impl Convert<format::Slot> for Slot {
    fn save(&self, _: &mut Saver) -> format::Slot {
        let (Self::Call(class) | Self::Answer(class)) = *self;
        format::Slot { answers: matches!(self, Self::Answer(_)), class: class.into() }
    }

    fn load(saved: format::Slot, from: &mut Loader) -> Loaded<Self> {
        from.load(saved.class).map(if saved.answers { Self::Answer } else { Self::Call })
    }
}

/// A span that may be endless.
impl Convert<Time> for Option<u32> {
    fn save(&self, _: &mut Saver) -> Time {
        self.map_or(Time::NEVER, |millis| Time(millis.into()))
    }

    fn load(saved: Time, _: &mut Loader) -> Loaded<Self> {
        Ok(saved.0.try_into().ok())
    }
}
