//! What a save holds of the zone as a whole, and of each site.

use std::{collections::BTreeMap, time::Duration};

use bilrost::{Blob, Message, Oneof};

use super::{Entry, Kind, LedgerLine, Name, Pack, Point, Reason, RuleBook, Time, UnitNumber, records};

records! {
    Zone {
        1 names: Vec<String>,
        2 seed: u64,
        3 clock: Clock,
        /// Of the units that follow, in rising order.
        4 unit_ids: Vec<u64>,
        5 last_unit_id: u64,
        6 entries: Vec<Entry>,
        7 kinds: Vec<Kind>,
        /// The rules of each effect that a unit has a memory of.
        8 effect_rules: BTreeMap<Name, RuleBook>,
        /// The main site comes first. Other records refer to a site by its place here.
        9 sites: Vec<Site>,
        /// Each owner's are oldest first.
        10 fields: Vec<Field>,
        11 last_field_id: u64,
        /// By target, the attackers that hold places round it.
        12 places: Vec<(UnitNumber, Vec<HeldPlace>)>,
        13 pending: Pending,
        /// Those that had yet to fire, if an observer took the save.
        14 events: Vec<Event>,
        /// The game's conditions and actions whose failure has been reported.
        15 failed_words: Vec<Name>,
    }

    Clock {
        /// The step that is running or, between steps, the next one.
        1 step: u64,
        2 time_of_step: Time,
        /// Of the step that is running or ran last, as are the next two.
        3 step_length: Time,
        4 ends_cycle: bool,
        5 combat_timeout: Time,
        6 is_in_step: bool,
        /// Whether the step's events were firing, so that a restore has to finish the step.
        7 is_among_events: bool,
        /// How far the game's time has run past the last step.
        8 since_last_step: Duration,
        /// How much of the time to the next step has been drawn, from 0 to 1.
        9 drawn: f32,
        10 time_of_previous_step: Time,
    }

    Site {
        /// The main site has none, nor has one that had been unloaded.
        1 name: Option<Name>,
        2 has_loaded: bool,
        /// The main site has none.
        3 entity: Option<UnitNumber>,
        4 is_paused: bool,
        /// While it is paused, loading or unloaded: the time that its timers still count from.
        5 still_since: Option<Time>,
        6 map: Option<Map>,
        7 routes: Routes,
        8 spawn_points: Vec<SpawnPoint>,
        /// The spawn points that the game has added, each with its text, and those that it has removed.
        9 changed_points: Vec<(Name, Option<Name>)>,
        10 waves: Waves,
        /// What its files said of its spawn points, and of its waves. A save of format 1 has neither.
        11 written_points: Vec<WrittenSpawn>,
        12 written_waves: Vec<WrittenSpawn>,
    }

    Map {
        /// Of the whole map with its doors, to tell whether it is still the same.
        1 checksum: u32,
        2 doors: Vec<Door>,
    }

    /// A cell that the game has changed.
    Door {
        1 x: u32,
        2 y: u32,
        /// What it was when the map was made.
        3 was: Name,
        4 is: Name,
    }

    Routes {
        /// The searches in hand, as `monster_nav` writes them. They start again if it has changed its layout since.
        1 searches: Blob,
        2 searches_layout: u32,
        /// Counts the changes of the map that a step has noticed.
        3 map_version: u32,
        /// The version on which units last finished their legs.
        4 sensed_version: u32,
        /// Whether the map has changed since a step last looked at it, and since a frame did.
        5 is_new_to_steps: bool,
        6 is_new_to_frames: bool,
    }

    /// The monsters that a spawn point lacks. Those that it has name it as their origin.
    SpawnPoint {
        1 name: Name,
        /// The roll of each that is away until an enemy comes near.
        2 dormant: Vec<u32>,
        /// When each went whose respawn has no time yet.
        3 went_at: Vec<Time>,
        4 respawns_at: Vec<Time>,
    }

    Waves {
        /// When the site began or was last reset.
        1 began_at: Time,
        /// Those that the game has started since the last step.
        2 requested: Vec<Name>,
        /// Those whose `start` has passed.
        3 started: Vec<Name>,
        4 running: Vec<RunningWave>,
    }

    RunningWave {
        1 name: Name,
        2 next_at: Time,
        3 times_done: u32,
    }

    /// What finds a spawn point or a wave again in a patched file.
    WrittenSpawn {
        1 name: Name,
        /// Whether the file gives that name.
        2 is_named: bool,
        /// The id and the name of each monster that it can make.
        3 monsters: Vec<(u32, Name)>,
        /// In table units.
        4 at: Point,
        5 start: Option<u32>,
        6 checksum: u32,
        /// Whether the file has lost it, though it still has monsters or a past.
        7 is_gone: bool,
    }

    /// Ground that holds an effect.
    Field {
        1 id: u64,
        2 owner: UnitNumber,
        3 site: u32,
        4 site_entity: Option<UnitNumber>,
        5 effect: Name,
        6 footprint: Footprint,
        7 ends_at: Time,
        /// Its owner's side, `ap` and `map` when it was laid.
        8 faction: Name,
        9 power: (f64, f64),
        10 on: Name,
        11 at_most: Option<u32>,
    }

    Footprint {
        1 shape: Shape,
        2 at: Point,
        3 direction: Point,
    }

    Shape {
        1 form: Name,
        /// A radius, or the length of a line.
        2 reach: f32,
        /// The inner radius of a ring, the angle of a cone or the width of a line.
        3 size: f32,
        4 jumps: u32,
    }

    HeldPlace {
        1 attacker: UnitNumber,
        /// From the target.
        2 offset: Point,
        3 radius: f32,
    }

    /// What has happened and has yet to be followed up.
    Pending {
        1 unplaced: Vec<Unplaced>,
        2 alerts: Vec<Alert>,
        3 noises: Vec<Noise>,
        4 heals: Vec<HealThreat>,
        /// Groups that have been attacked, with their new attackers.
        5 assaults: Vec<(Group, Vec<UnitNumber>)>,
        6 reset_packs: Vec<Pack>,
        /// New summons, with the enemies and the threat that each takes over.
        7 heirs: Vec<(UnitNumber, Vec<(UnitNumber, f64)>)>,
        /// Summons that have a lifetime, with when that is over.
        8 short_lived: Vec<(UnitNumber, Time)>,
        9 leaving: Vec<UnitNumber>,
        /// How many hits and orders the game has given since the last step.
        10 orders: u64,
        /// The work of telling crowds of triggers since then.
        11 crowd_work: u32,
        /// The monsters whose endless effects on their enemies are about to end.
        12 have_reset: Vec<UnitNumber>,
    }

    /// A unit that is built, but not yet in its site.
    Unplaced {
        1 unit: UnitNumber,
        2 comes_from_another_site: bool,
        3 is_fault_reported: bool,
    }

    Alert {
        1 victim: UnitNumber,
        2 site: u32,
        3 faction: Name,
        4 at: Point,
        5 range: f32,
    }

    Noise {
        1 site: u32,
        2 at: Point,
        3 radius: f32,
        4 by: Option<UnitNumber>,
    }

    HealThreat {
        1 healed: UnitNumber,
        2 healer: UnitNumber,
        3 threat: f64,
    }

    /// A pack or, with none, a master and its summons.
    Group {
        1 pack: Option<Pack>,
        2 master: UnitNumber,
    }

    /// An event by its name, and each of its fields by its name.
    Event {
        1 name: Name,
        2 fields: BTreeMap<Name, Value>,
    }

    /// Who a unit is, as an event tells it.
    Identity {
        1 unit: UnitNumber,
        2 kind: u32,
        3 site: u32,
    }
}

/// A field of an [`Event`].
#[derive(Clone, Debug, Default, PartialEq, Oneof, Message)]
pub(in crate::save) enum Value {
    #[default]
    None,
    #[bilrost(1)]
    Flag(bool),
    #[bilrost(2)]
    Count(u32),
    #[bilrost(3)]
    Number(f64),
    #[bilrost(4)]
    Distance(f32),
    #[bilrost(5)]
    Time(Duration),
    #[bilrost(6)]
    Name(Name),
    #[bilrost(7)]
    Point(Point),
    #[bilrost(8)]
    Unit(UnitNumber),
    #[bilrost(9)]
    Units(Vec<UnitNumber>),
    #[bilrost(10)]
    Identity(Identity),
    #[bilrost(11)]
    Reason(Reason),
    #[bilrost(12)]
    Ledger(Vec<LedgerLine>),
    #[bilrost(13)]
    Footprint(Footprint),
    #[bilrost(14)]
    Field(Field),
}
