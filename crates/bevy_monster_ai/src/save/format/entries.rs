//! What a save holds of the tables. It refers to them by name, and keeps only what a hot reload needs of the old ones:
//! which rule had which place, what was a talent, whose side an entry was on, and the numbers that a monster keeps if its
//! entry goes.

use super::{Name, Time, records};

records! {
    /// What all units of one entry, level and rank share.
    Kind {
        /// Its place in the zone's entries. A player has none.
        1 entry: Option<u32>,
        2 level: u32,
        3 rank: Name,
        4 is_only_a_faction: bool,
        /// After level and rank.
        5 attributes: Vec<(Name, f64)>,
    }

    /// A monster's entry. Distances are in table units, and times in milliseconds.
    Entry {
        1 id: u32,
        2 name: Name,
        3 title: Option<Name>,
        4 extra: Option<Name>,
        5 tags: Vec<Name>,
        6 immune: Immunities,
        7 faction: Name,
        8 profession: Name,
        9 class: u32,
        10 aggressive: bool,
        11 moves: Name,
        12 move_speed: f32,
        13 radius: f32,
        14 view_range: f32,
        15 view_angle: f32,
        16 detect_range: f32,
        17 search_time: u32,
        18 alert_range: f32,
        19 attack_range: f32,
        20 track_range: f32,
        21 attack_cooldown: u32,
        22 wind_up: u32,
        23 attacks: bool,
        24 target_choice: Name,
        25 power_choice: Name,
        26 steer_only: bool,
        27 leash: Leash,
        28 overtakes: bool,
        29 catch_up: Option<f32>,
        30 pet: bool,
        31 slots: Vec<Slot>,
        32 talents: Vec<Name>,
        33 rules: RuleBook,
        34 prefab: Option<Name>,
        35 scale: f32,
        36 collision_group: u32,
    }

    Immunities {
        1 statuses: Vec<Name>,
        /// Of effects and tags.
        2 names: Vec<Name>,
        3 push: bool,
        4 taunt: bool,
    }

    Leash {
        1 give_up_after: Option<Time>,
        2 heal: Option<bool>,
        3 immune: Option<bool>,
        4 go_home: Option<bool>,
    }

    Slot {
        /// Otherwise it calls.
        1 answers: bool,
        2 class: u32,
    }

    RuleBook {
        1 author: Author,
        /// Counted through all its lists.
        2 rules: Vec<WrittenRule>,
    }

    /// The monster, skill or effect in which something is written.
    Author {
        1 table: Name,
        2 name: Name,
    }

    /// What finds a rule again in patched tables.
    WrittenRule {
        1 name: Name,
        2 checksum: u32,
        3 list: u32,
    }
}
