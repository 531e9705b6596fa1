//! What a save holds of a unit's fight: its enemies, what it is in the middle of, and what its rules remember.

use super::{Author, Failure, Footprint, Name, Point, Slot, Time, UnitNumber, records};

records! {
    Fight {
        1 is_in_combat: bool,
        2 began_at: Time,
        /// How many phases it is past the first.
        3 later_phase: u32,
        4 target: Option<UnitNumber>,
        /// For its last change of state, combat or target.
        5 reason: Reason,
        6 has_had_a_target: bool,
        /// Until then a taunt or an order fixes its target.
        7 target_fixed_until: Time,
        8 awareness: Name,
        9 search: Option<Search>,
        10 timers: FightTimers,
    }

    Reason {
        /// As traces have it.
        1 phrase: Name,
        2 unit: Option<UnitNumber>,
        3 slot: u32,
    }

    Search {
        1 place: Point,
        2 began_at: Option<Time>,
        3 is_on_the_way: bool,
        4 set_out_at: Time,
    }

    /// What ends a fight or keeps a target. Spans are in milliseconds.
    FightTimers {
        /// The last thing that keeps it in combat.
        1 active_at: Time,
        /// The give-up timer.
        2 cut_off_for: u32,
        /// The shortest that the way to its target has been, and how long it has run since.
        3 closest: Option<(f32, u32)>,
        /// Changes of target since its last attack.
        4 switches: u32,
        5 has_struck_target: bool,
        6 last_saw_target_at: Point,
        7 has_lost_track: bool,
        8 has_alerted_allies: bool,
        /// For home, a place, a route or an enemy that has been turned.
        9 waited_for: u32,
        10 has_an_attack_to_answer: bool,
    }

    Ledger {
        /// In id order.
        1 lines: Vec<LedgerLine>,
        2 cycle_damage: f64,
        3 is_damaged_by_an_enemy: bool,
        4 has_failed_a_chase: bool,
    }

    LedgerLine {
        1 unit: UnitNumber,
        2 is_an_enemy: bool,
        3 total_damage: f64,
        4 cycle_damage: f64,
        /// `None` if it equals the total damage, as does the next.
        5 threat: Option<f64>,
        6 latest_damage: Option<f64>,
        7 failed_chase: Option<Failure>,
        /// Whether it is no enemy only while one of the two is turned.
        8 is_set_aside: bool,
    }

    /// Its plain attack.
    Attack {
        1 ready_at: Time,
        2 last_victim: Option<UnitNumber>,
        3 struck_at: Time,
    }

    /// What it is in the middle of, or waits for.
    Plans {
        1 wind_up: Option<WindUp>,
        2 casts: Vec<Cast>,
        3 despawns_after_cast: bool,
        /// When each skill is ready again.
        4 cooldowns: Vec<(Name, Time)>,
        5 retreat: Option<Retreat>,
        6 keeps_distance: f32,
        7 keeps_distance_since: Time,
        /// Oldest first.
        8 delayed: Vec<Delayed>,
    }

    /// What actions have changed about it.
    Changes {
        1 is_aggressive: Option<bool>,
        /// The side that it was on before a `SetFaction`.
        2 own_faction: Option<Name>,
        /// Oldest first.
        3 sides: Vec<SideChange>,
        4 lost_talents: Vec<Name>,
        5 free_summons: Vec<UnitNumber>,
    }

    SideChange {
        1 faction: Name,
        /// The bearer and the name of the effect that it lasts as long as.
        2 held_by: Option<(UnitNumber, Name)>,
    }

    /// The enemies that it remembers beyond a fight.
    Grudges {
        1 given_up_on: Vec<(UnitNumber, Failure)>,
        /// Of a corpse, with their threat.
        2 last_enemies: Vec<(UnitNumber, f64)>,
    }

    WindUp {
        1 victim: UnitNumber,
        2 lands_at: Time,
        3 attacks: u32,
    }

    Cast {
        1 skill: Name,
        2 target: UnitNumber,
        3 began_at: Time,
        4 lands_at: Time,
        5 is_ordered: bool,
        6 aim: Option<Aim>,
        7 footprint: Option<Footprint>,
        8 cause: Cause,
    }

    Aim {
        1 from: Point,
        2 point: Point,
        3 direction: Point,
        /// Where a dash ends.
        4 end: Point,
    }

    /// What set a rule off.
    Cause {
        1 found: Option<UnitNumber>,
        2 damage: f64,
        3 answers_a_hit: bool,
        /// How many skills have used each other to come to this.
        4 depth: u32,
        5 is_the_end_of_an_effect: bool,
    }

    Retreat {
        1 until: Time,
        2 refuge: Option<UnitNumber>,
    }

    /// An `After` that waits.
    Delayed {
        1 due_at: Time,
        /// These two find it again among its author's actions.
        2 checksum: u32,
        3 description: Name,
        4 ends_with_the_fight: bool,
        5 run: ActionRun,
    }

    /// One run of a list of actions.
    ActionRun {
        1 actor: UnitNumber,
        2 author: Author,
        /// What events call it.
        3 name: Option<Name>,
        4 target: UnitNumber,
        5 victims: Vec<UnitNumber>,
        6 enemy: Option<UnitNumber>,
        7 aim: Option<Aim>,
        8 cause: Cause,
        9 runs_once: bool,
        /// Whether only the harmful actions fall on the victims.
        10 splits: bool,
        11 has_a_ready_skill: bool,
        12 is_posthumous: bool,
        /// Sets its rolls apart from those of other runs.
        13 salt: u64,
    }

    Calls {
        /// The slots that the game has given it in place of its entry's.
        1 own_slots: Option<OwnSlots>,
        /// The slot that fired in the latest step, and the call that it made.
        2 fired: Option<u32>,
        3 class: Option<u32>,
        4 target: Option<UnitNumber>,
    }

    OwnSlots {
        1 slots: Vec<Slot>,
    }

    RuleMemory {
        1 own: RuleTimes,
        /// Oldest first.
        2 effects: Vec<EffectRules>,
        /// Whether the game has been told that it has dropped a trigger.
        3 has_overflowed: bool,
    }

    /// Lists and rules are in the order of their saved book. A spent `once` is ready at [`Time::NEVER`].
    RuleTimes {
        1 lists_ready_at: Vec<Time>,
        2 rules_ready_at: Vec<Time>,
        /// Those that its rules have yet to judge, oldest first.
        3 triggers: Vec<Trigger>,
    }

    EffectRules {
        1 effect: Name,
        2 times: RuleTimes,
        3 has_ended: bool,
    }

    Trigger {
        1 name: Name,
        /// The other unit in what happened, such as the killer.
        2 other: Option<UnitNumber>,
        3 hit: Option<Hit>,
        4 signal: Option<Name>,
    }

    Hit {
        1 amount: f64,
        2 kind: Name,
        3 element: Option<Name>,
        4 cause: Option<Name>,
    }
}
