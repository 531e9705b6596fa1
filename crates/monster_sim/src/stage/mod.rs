//! Staging a scenario in an app.

pub(crate) mod cast;
pub(crate) mod director;
pub(crate) mod save;
pub(crate) mod scatter;
pub(crate) mod sites;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{InSite, Map, MonsterAiPlugin, MonsterAiSet, MonsterAiStep};

use self::{cast::Cast, director::Director};
use crate::Scenario;

impl Scenario {
    /// Adds [`MonsterAiPlugin`], the map, the units and the script to an app that has no such plugin yet.
    ///
    /// The fight is the same whether frames run the steps or
    /// [`step_monster_ai`](bevy_monster_ai::MonsterAiWorld::step_monster_ai) does. It lies on the XY plane, one world
    /// unit to a cell, and goes on after [`duration`](Self::duration). Every unit gets its label as a [`Name`]; those
    /// of spawn points, waves and summons are numbered by monster as they appear: `wolf#1`, `wolf#2`.
    pub fn install(&self, app: &mut App) {
        self.set_stage(app);
        app.add_observer(cast::show_label);
        Director::open(self, app.world_mut());
    }

    /// All but the units and the director.
    pub(crate) fn set_stage(&self, app: &mut App) {
        let settings = self.settings.clone();
        app.add_plugins(MonsterAiPlugin::new(self.tables.clone()).configure(|all| *all = settings))
            .init_resource::<Cast>()
            .add_observer(cast::enrol)
            .add_observer(cast::follow_transformation)
            .add_observer(cast::follow_sides)
            .add_observer(cast::follow_unloading)
            .add_observer(|on: On<Insert<InSite>>, mut commands: Commands| commands.queue(cast::follow_site(on.entity)))
            .add_observer(|on: On<Remove<InSite>>, mut commands: Commands| commands.queue(cast::follow_site(on.entity)))
            .add_observer(director::displace)
            .add_systems(MonsterAiStep, director::direct.before(MonsterAiSet::Sense));
        if let Some(map) = &self.plan.map {
            app.insert_resource(Map::clone(map));
        }
    }
}
