//! What a save holds of a unit: what it is, how it is, and where it is and is going.

use bilrost::{Message, Oneof};

use super::{
    Attack, Calls, Changes, Fight, Grudges, Ledger, Name, Plans, Point, RuleMemory, Time, UnitNumber, Vector, records,
};

records! {
    Unit {
        /// Its place in the zone's kinds.
        1 kind: u32,
        2 site: u32,
        3 faction: Name,
        4 monster: Option<Monster>,
        5 player: Option<Player>,
        6 markers: Markers,
        7 origin: Option<Origin>,
        8 master: Option<Master>,
        9 pack: Option<Pack>,
        10 life: Life,
        11 vitals: Vitals,
        12 place: Place,
        13 walk: Option<Walk>,
        14 habits: Habits,
        15 way: Way,
        16 chase: Chase,
        17 fight: Fight,
        18 ledger: Ledger,
        19 attack: Attack,
        20 plans: Plans,
        21 changes: Changes,
        22 grudges: Grudges,
        23 calls: Calls,
        24 rules: Option<RuleMemory>,
    }

    /// The monster that was asked for.
    Monster {
        /// Its entry by name or, with none, by id.
        1 name: Option<Name>,
        2 id: u32,
        3 level: u32,
        4 rank: Name,
        5 options: Option<MonsterOptions>,
    }

    MonsterOptions {
        1 effects: Vec<Name>,
        2 idle: Idle,
        /// In degrees.
        3 facing: Option<f32>,
        4 pack: Option<Name>,
        /// The base attributes that the game has set.
        5 attributes: Vec<(Name, f64)>,
        /// In milliseconds, if it is a respawn.
        6 grace: Option<u32>,
        7 summoner: Option<UnitNumber>,
        /// Whether it goes its own way, though it has a summoner.
        8 is_free: bool,
        9 is_summoned_by_a_skill: bool,
        /// The ids of the entries of the masters that it descends from.
        10 masters: Vec<u32>,
        /// Whether a death rule summoned it in place of a monster that will respawn.
        11 stands_in: bool,
        /// If that is not where it appears.
        12 home: Option<Point>,
    }

    Player {
        1 attributes: Vec<(Name, f64)>,
        2 radius: Option<f32>,
    }

    /// Whether it has `Manual`, `GameHealth`, `GameHits`, `KeepCorpse`, `DesiredVelocity` and `Disabled`.
    #[derive(Copy)]
    Markers {
        1 manual: bool,
        2 game_health: bool,
        3 game_hits: bool,
        4 keep_corpse: bool,
        5 physics: bool,
        6 disabled: bool,
    }

    /// The spawn point, the wave or the death rule that made a monster.
    Origin {
        1 name: Name,
        2 site: u32,
        3 is_a_spawn_point: bool,
        /// What decided among the spawn's choices.
        4 roll: u32,
        /// Whether the spawn point has been told to replace it.
        5 is_being_replaced: bool,
    }

    Master {
        1 unit: UnitNumber,
        /// How often the master had reset when the summon came.
        2 resets: u32,
    }

    Pack {
        1 site: u32,
        2 name: Name,
    }

    Life {
        1 state: Name,
        2 since_step: u64,
        /// Counts its deaths and the ends of its fights.
        3 resets: u32,
        4 grace_until: Time,
        5 corpse_until: Time,
    }

    Vitals {
        1 hp: f64,
        2 hp_max: f64,
        /// Whether that maximum is the game's own figure.
        3 is_hp_max_reported: bool,
        4 mp: f64,
        5 mp_max: f64,
        /// Oldest first.
        6 effects: Vec<Effect>,
    }

    Effect {
        1 name: Name,
        2 stacks: u32,
        3 span: Span,
        4 since_last_period: Time,
        5 source: Option<UnitNumber>,
        /// Whether its source has died or gone since.
        6 is_orphaned: bool,
        /// The source's `ap` and `map` when it was applied.
        7 power: (f64, f64),
        /// The statuses that its bearer was immune to then.
        8 refused: Vec<Name>,
        /// How much damage its shield has taken.
        9 absorbed: f64,
    }

    Span {
        /// What ends the effect.
        1 until: Name,
        2 time_left: Time,
    }

    Place {
        /// Where its walk begins, or where it stands.
        1 at: Point,
        2 home: Point,
        /// Of any length.
        3 heading: Point,
        /// How far the game holds it above the ground.
        4 height: f32,
        /// Where others see it, if that is not `at`.
        5 seen_at: Option<Point>,
        /// How far it moved between the last two steps.
        6 last_move: Point,
        /// Whether it moves and, if it should but does not, why.
        7 motion: Name,
        8 translation: Vector,
        /// The translation that the plugin last knew, if the game has changed it since.
        9 last_translation: Option<Vector>,
    }

    /// A path that a unit walks at an even pace, from its place.
    Walk {
        1 points: Vec<Point>,
        2 begins_at: Time,
        3 ends_at: Time,
        /// If it goes on beyond those points.
        4 plan: Option<WalkPlan>,
    }

    /// A way that has been checked against the walls as far as its goal.
    WalkPlan {
        1 goal: Point,
        /// How far it goes in a step, and how far it could at full speed.
        2 stride: f32,
        3 full_stride: f32,
        /// Whether it goes by its route, and not straight.
        4 is_routed: bool,
        5 carries_home: bool,
        /// Whether it is a stroll, the rest after one, or a stretch of patrol.
        6 is_a_habit: bool,
        /// The end of the line that it is on.
        7 corner: Point,
    }

    /// By the point of a patrol that it leads to, where a way begins and then its corners.
    KnownWays {
        1 ways: Vec<Route>,
        2 map_version: u32,
    }

    /// What it does out of combat, and how far it has come with that.
    Habits {
        1 idle: Idle,
        2 lane: Option<Lane>,
        /// Where the game has sent it.
        3 errand: Option<Point>,
        4 strolls_to: Option<Point>,
        5 rests_until: Time,
        6 next_patrol_point: u32,
        /// Where a marcher or a patroller began.
        7 start: Option<Point>,
        /// The way that it faces at home.
        8 facing: Option<Point>,
        /// Whether it has gone to a noise, and is not back yet.
        9 has_strayed: bool,
        10 shelter: Option<Shelter>,
    }

    /// Where it waits for a harmful field to end, and the place in the field that it has left.
    Shelter {
        1 at: Point,
        2 left: Point,
    }

    Lane {
        1 direction: Name,
        2 target_x: f32,
        3 is_moving: bool,
        4 bounds: Option<(f32, f32)>,
    }

    /// What it knows of the way to its goal, and what carries it.
    Way {
        /// With the goal that it was asked for.
        1 route: Option<(Route, Point)>,
        /// The goal that it waits for a route to.
        2 asked_for: Option<Point>,
        3 no_route: Option<Failure>,
        /// The nearest that steering has brought it to its goal, and when.
        4 nearest: Option<(f32, Time)>,
        5 steers_right: bool,
        /// How far the game has moved it off its walk since the last step.
        6 shift: Point,
        7 parent: Option<Parent>,
        8 known_ways: Option<KnownWays>,
    }

    Route {
        1 points: Vec<Point>,
        /// How many of them lie behind it, and how many did before its last leg.
        2 passed: u32,
        3 passed_before: u32,
    }

    /// A place that could not be reached.
    Failure {
        1 at: Point,
        2 time: Time,
        3 map_version: u32,
    }

    Parent {
        1 entity: UnitNumber,
        /// From the parent's space to the world.
        2 axes: (Vector, Vector, Vector),
        3 translation: Vector,
    }

    /// How it is getting on with reaching its target.
    Chase {
        1 outcome: Name,
        /// When that last counted as attacking.
        2 pursued_at: Time,
        /// Whether the game kept it from walking its last leg.
        3 was_blocked: bool,
        4 claim: Option<Claim>,
        5 feints: Feints,
        6 jam: Option<Jam>,
        /// Whether it stands in reach of a target that stands still, so that its pursuit counts in every step.
        7 is_settled: bool,
    }

    /// An attacker's place beside its target.
    Claim {
        /// From the target; `None` if every place was taken.
        1 offset: Option<Point>,
        2 steps_in_reach: u32,
        3 was_jostled: bool,
    }

    /// What a chaser has seen of its target's turns.
    Feints {
        1 last_move: Point,
        2 count: u32,
        3 doubled_back: bool,
        4 is_steady: bool,
    }

    /// What it keeps in mind while solid bodies are in its way. Times are in milliseconds.
    Jam {
        1 stuck_for: u32,
        2 way_round: f32,
        3 free_run: f32,
        4 goes_left: bool,
        5 was_crowded_out: bool,
        6 tried_for: u32,
        7 pushes: u32,
        8 nearest: f32,
        9 rivals: u32,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Oneof, Message)]
pub(in crate::save) enum Idle {
    #[default]
    Stand,
    /// Within this distance of home.
    #[bilrost(1)]
    Wander(f32),
    #[bilrost(2)]
    Patrol(Vec<Point>),
    /// To this x.
    #[bilrost(3)]
    March(f32),
}
