//! The plugin itself.

use bevy_app::{App, Plugin};
use bevy_ecs::entity_disabling::DefaultQueryFilters;

use super::{delivery::Delivery, frames, markers, requests, step};
use crate::{
    base::MonsterAiSettings,
    events::{LoadFailed, Outbox, run},
    index::{self, CallIndex},
    ops::{self, Batch, SpareClock},
    rules::{self, Registry},
    stages::{
        glide::{OwnWrites, notice_moves},
        sense,
        steer::formation::Formations,
    },
    tables::{Tables, TablesCheck},
    unit::{AiSlots, BattleMove, CallBuffer, CombatState, DamageFormula, MonAttrs},
    world,
};

/// Adds the monster AI to an app. It needs no other plugin, and leaves `Time<Fixed>` alone.
///
/// With `default()` nothing runs until the game inserts a [`Tables`] resource.
#[derive(Clone, Debug, Default)]
pub struct MonsterAiPlugin {
    tables: Option<Tables>,
    settings: Option<MonsterAiSettings>,
    check: Option<TablesCheck>,
    #[cfg(feature = "asset")]
    tables_path: Option<String>,
    #[cfg(feature = "asset")]
    map_path: Option<String>,
}

impl MonsterAiPlugin {
    /// Runs on these tables, with no asset server.
    pub fn new(tables: Tables) -> Self {
        Self { tables: Some(tables), ..Self::default() }
    }

    /// Loads the tables through the asset server, and again whenever it sees one of their files saved. Units and
    /// orders wait until then. A failure fires [`LoadFailed`], and the old tables stay.
    #[cfg(feature = "asset")]
    pub fn from_assets(index: impl Into<String>) -> Self {
        Self { tables_path: Some(index.into()), ..Self::default() }
    }

    /// Loads the [`Map`](crate::Map) through the asset server in the same way. A cell is one table unit wide.
    #[cfg(feature = "asset")]
    pub fn with_map_asset(self, path: impl Into<String>) -> Self {
        Self { map_path: Some(path.into()), ..self }
    }

    /// Refuses tables in which a monster's `extra` cannot be read as a `T`, as it would any with a mistake:
    /// [`LoadFailed`] fires, and the old tables stay. For tables that you insert yourself, call [`Tables::check_extra`].
    pub fn with_extra<T: serde::de::DeserializeOwned>(self) -> Self {
        Self { check: Some(Tables::check_extra::<T>), ..self }
    }

    /// Changes the settings from their defaults. They replace any that the app already has.
    ///
    /// ```
    /// # use bevy_monster_ai::{MonsterAiPlugin, Plane, Tables};
    /// let plugin = MonsterAiPlugin::new(Tables::default()).configure(|settings| settings.plane = Plane::Xz);
    /// ```
    pub fn configure(mut self, change: impl FnOnce(&mut MonsterAiSettings)) -> Self {
        change(self.settings.get_or_insert_default());
        self
    }
}

impl Plugin for MonsterAiPlugin {
    fn build(&self, app: &mut App) {
        if let Some(settings) = &self.settings {
            app.insert_resource(settings.clone());
        }
        if let Some(tables) = &self.tables {
            match self.check.map_or(Ok(()), |check| check(tables)) {
                Ok(()) => app.world_mut().insert_resource(tables.clone()),
                Err(error) => LoadFailed::report(&mut app.world_mut().commands(), error, None),
            }
        }
        app.init_resource::<MonsterAiSettings>()
            .init_resource::<DamageFormula>()
            .init_resource::<Batch>()
            .init_resource::<CallIndex>()
            .init_resource::<Formations>()
            .init_resource::<Outbox>()
            .init_resource::<OwnWrites>()
            .init_resource::<Delivery>()
            .init_resource::<SpareClock>()
            .init_resource::<Registry>()
            .add_observer(Outbox::expect_an_observer);
        let world = app.world_mut();
        world.register_component::<BattleMove>();
        world.register_component::<MonAttrs>();
        world.register_component::<CombatState>();
        world.register_component::<AiSlots>();
        world.register_component::<CallBuffer>();
        #[cfg(feature = "reflect")]
        super::reflection::register_types(app);

        world::install(app);
        step::install(app);
        frames::install(app);
        seeing_disabled(app, |app| {
            index::install(app);
            ops::install(app);
            requests::listen(app);
            markers::install(app);
            run(app.world_mut(), rules::raise_triggers, ());
            run(app.world_mut(), sense::track_parents, ());
            run(app.world_mut(), notice_moves, None);
        });
        markers::observe_disablers(app.world_mut());

        #[cfg(feature = "asset")]
        super::asset::install(app, self.tables_path.clone(), self.map_path.clone(), self.check);
    }
}

/// Runs `install` while Bevy has no default query filters. A query keeps the filters that it was made with, so the
/// observers that are added, and the systems that are first run, in there see units whatever component disables them.
/// `Allow` cannot do that, since it must name the component, and the game may register its own.
fn seeing_disabled(app: &mut App, install: impl FnOnce(&mut App)) {
    let swap = |app: &mut App, filters| {
        app.world_mut().flush();
        std::mem::replace(&mut *app.world_mut().get_resource_or_init::<DefaultQueryFilters>(), filters)
    };
    let filters = swap(app, DefaultQueryFilters::empty());
    install(app);
    swap(app, filters);
}
