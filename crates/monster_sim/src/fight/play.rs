//! The loop that steps a scenario.

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{Map, MonsterAiClock, MonsterAiSettings, MonsterAiWorld, Unit};

use super::{
    event::Event,
    record::{self, Detail, Log},
    tally::Tally,
    told,
    view::View,
};
use crate::{
    Scenario,
    scenario::{limits, script::Cue},
    stage::{
        cast::{Cast, Member},
        director::Director,
        save, sites,
    },
};

pub(crate) struct Fight {
    app: App,
    last_step: u64,
    unit_steps: u64,
    /// The step that ran last, and its time.
    pub step: u64,
    pub time: Duration,
    /// What happened in that step.
    pub events: Vec<Event>,
    /// The units that are there after it, corpses included, and some that have gone, as their places in the cast.
    present: Vec<usize>,
    enrolled: usize,
    tells_details: bool,
    units: QueryState<(), With<Unit>>,
}

impl Fight {
    pub(crate) fn new(scenario: &Scenario) -> Self {
        let mut app = App::new();
        record::listen(&mut app);
        scenario.set_stage(&mut app);
        Director::open(scenario, app.world_mut());
        Self::in_app(app, scenario)
    }

    /// The fight as it was when [`Self::save`] gave these bytes, on the scenario's tables, map and script.
    pub(crate) fn resume(scenario: &Scenario, bytes: &[u8]) -> Result<Self, String> {
        let mut app = App::new();
        record::listen(&mut app);
        // Changed tables start and end effects during the restore.
        told::listen(&mut app, Detail::Small);
        scenario.set_stage(&mut app);
        let time = save::resume(scenario, app.world_mut(), bytes)?;
        let step = app.world().resource::<MonsterAiClock>().step().get() - 1;
        Ok(Self { step, time, tells_details: true, ..Self::in_app(app, scenario) })
    }

    pub(crate) fn save(&mut self) -> Result<Vec<u8>, String> {
        save::save(self.app.world_mut())
    }

    /// From now on [`Self::events`] also has rules that fire, effects, halts and despawns.
    fn tell_details(&mut self) {
        if !std::mem::replace(&mut self.tells_details, true) {
            told::listen(&mut self.app, Detail::Small);
        }
    }

    /// From now on its events have those details, and also say why skills are not used.
    pub(crate) fn explain_skills(&mut self) {
        self.tell_details();
        told::listen(&mut self.app, Detail::Withheld);
    }

    /// From now on [`Self::events`] also has those details, and every wind-up, attack, hit and heal. The tally counts those anyway.
    pub(crate) fn with_blows(mut self) -> Self {
        self.tell_details();
        told::listen(&mut self.app, Detail::Blows);
        self
    }

    /// From now on [`Self::events`] may have only deaths, signals and faults.
    pub(crate) fn stop_narrating(&mut self) {
        let world = self.app.world_mut();
        for narrator in Vec::from_iter(world.query_filtered::<Entity, With<record::Narrator>>().iter(world)) {
            world.despawn(narrator);
        }
    }

    /// What each unit has done so far.
    pub(crate) fn tally(&self) -> &Tally {
        self.world().resource()
    }

    /// Changes the rolls of the steps that are still to come.
    pub(crate) fn reseed(&mut self, seed: u64) {
        self.app.world_mut().resource_mut::<MonsterAiSettings>().seed = seed;
    }

    /// Adds a line to the script, for a time no earlier than the last line's.
    pub(crate) fn add_cue(&mut self, cue: Cue) {
        self.app.world_mut().resource_mut::<Director>().add_cue(cue);
    }

    fn in_app(mut app: App, scenario: &Scenario) -> Self {
        let (step, time, events, present, unit_steps, enrolled) = Default::default();
        let units = app.world_mut().query_filtered();
        Self {
            app,
            units,
            tells_details: false,
            last_step: scenario.plan.last_step,
            unit_steps,
            step,
            time,
            events,
            present,
            enrolled,
        }
    }

    /// Runs the next step, or gives false if the time is up. Summons and respawns cannot be counted at load, so they
    /// can take a fight past the limits, which is an error.
    pub(crate) fn advance(&mut self) -> Result<bool, String> {
        let clock = self.app.world().resource::<MonsterAiClock>();
        if clock.step().get() > self.last_step {
            return Ok(false);
        }
        (self.step, self.time) = (clock.step().get(), clock.time());
        self.app.step_monster_ai();
        self.events.clear();
        std::mem::swap(&mut self.events, &mut self.app.world_mut().resource_mut::<Log>().events);

        let world = self.app.world();
        let members = &world.resource::<Cast>().members;
        self.present.extend(self.enrolled..members.len());
        self.enrolled = members.len();
        let units = self.units.iter(world).len();
        if self.present.len() > units + units / 4 {
            self.present.retain(|&place| world.entities().contains(members[place].entity));
        }
        self.unit_steps += units as u64;
        let passed = if members.len() as u64 > 2 * limits::UNITS {
            format!("{} units", 2 * limits::UNITS)
        } else if self.unit_steps > limits::UNIT_STEPS {
            format!("{} unit-steps", limits::UNIT_STEPS)
        } else {
            return Ok(true);
        };
        Err(format!("at {} s, summons and respawns take the fight past the limit of {passed}", self.seconds()))
    }

    pub(crate) fn seconds(&self) -> f64 {
        super::event::seconds(self.time)
    }

    /// The time of the step to come.
    pub(crate) fn next_time(&self) -> Duration {
        self.world().resource::<MonsterAiClock>().time()
    }

    pub(crate) fn world(&self) -> &World {
        self.app.world()
    }

    /// The maps of the sites that are loaded, by their names.
    pub(crate) fn maps(&self) -> impl Iterator<Item = (&str, &Map)> {
        sites::maps(self.world())
    }

    /// The name of each site that is loaded, and whether it runs.
    pub(crate) fn sites(&self) -> impl Iterator<Item = (&str, bool)> {
        sites::states(self.world())
    }

    pub(crate) fn cast(&self) -> &Cast {
        self.world().resource()
    }

    pub(crate) fn units(&self) -> impl Iterator<Item = View<'_>> {
        let members = &self.cast().members;
        self.present.iter().filter_map(|&place| self.view(&members[place]))
    }

    pub(crate) fn named(&self, label: &str) -> Option<View<'_>> {
        self.view(self.cast().named(label)?)
    }

    /// `None` once it has been despawned.
    pub(crate) fn view<'a>(&'a self, member: &'a Member) -> Option<View<'a>> {
        View::of(self.world(), member)
    }
}
