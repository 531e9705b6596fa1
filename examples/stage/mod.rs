//! What `arena`, `horde` and `lane` share: a window that draws any zone with shapes, and lets a person pause and inspect it.
//!
//! All of it reads the plugin's public components and events. It assumes the XY plane and a scale of 1, and shows the main site.

mod areas;
mod camera;
mod canvas;
mod controls;
mod figures;
mod hud;
mod inspector;
mod look;
pub(crate) mod palette;
mod reactions;
mod screenshot;
mod sparks;
mod terrain;

use bevy::{prelude::*, render::RenderPlugin};
use bevy_monster_ai::{MonsterDebug, MonsterDebugPlugin};

#[allow(unused_imports, reason = "each scene uses its own part of these")]
pub(crate) use self::{
    camera::Viewpoint,
    canvas::{Canvas, Layer},
    figures::Figure,
    hud::Notice,
    screenshot::Shot,
    sparks::Sparks,
};

/// Brings Bevy's default plugins. Add it before any unit is spawned.
pub(crate) struct Stage {
    pub(crate) title: String,
    /// The scene's own keys and what they do, for the legend.
    pub(crate) keys: &'static [(&'static str, &'static str)],
    pub(crate) shot: Shot,
}

impl Plugin for Stage {
    fn build(&self, app: &mut App) {
        let window = Window { title: self.title.clone(), resolution: (1280, 720).into(), ..default() };
        // A screenshot must not be taken while a shader is still missing.
        let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
        app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }).set(render))
            .insert_resource(ClearColor(palette::WALL))
            .insert_resource(MonsterDebug::all(false))
            .add_plugins((MonsterDebugPlugin, canvas::plugin, camera::plugin, terrain::plugin, figures::plugin))
            .add_plugins((areas::plugin, sparks::plugin, reactions::plugin, controls::plugin, inspector::plugin));
        app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<DefaultGizmoConfigGroup>().0.line.width = 1.3;
        hud::install(app, &self.title, self.keys);
        self.shot.install(app, controls::single_step);
    }
}
