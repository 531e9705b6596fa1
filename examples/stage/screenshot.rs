//! `--screenshot`: steps to the middle of a fight without drawing, saves one frame and exits.

use std::{path::PathBuf, time::Duration};

use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
};
use bevy_monster_ai::{LoadFailed, MonsterAiClock, prelude::*};

/// A scene with too little fighting is pictured at this time, if it has not ended before.
const LATEST: Duration = Duration::from_secs(600);
/// Shaders and glyphs need a few frames, and the camera needs time to settle.
const WARM_UP: (u32, Duration) = (8, Duration::from_millis(1500));

#[derive(clap::Args, Resource, Clone)]
pub(crate) struct Shot {
    /// Play to mid-fight, save a PNG and exit
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Take the screenshot after this much fighting
    #[arg(long, value_name = "SECONDS", requires = "screenshot")]
    after: Option<f32>,
    /// When the scene ends, if it does.
    #[arg(skip)]
    pub(crate) end: Option<Duration>,
}

impl Shot {
    /// Gives `--after` the scene's own default.
    pub(crate) fn or_after(self, seconds: f32) -> Self {
        Self { after: self.after.or(Some(seconds)), ..self }
    }

    /// `step` runs one step. The picture waits for the tables, and for every site.
    pub(crate) fn install(&self, app: &mut App, step: fn(&mut World)) {
        if self.screenshot.is_some() {
            app.world_mut().resource_mut::<Time<Virtual>>().pause();
            let loaded = |tables: Option<Res<Tables>>, sites: Query<&Site>| {
                tables.is_some() && sites.iter().all(Site::is_loaded)
            };
            let fast_forward = move |world: &mut World| fast_forward(world, step);
            app.insert_resource(self.clone())
                .add_systems(Update, (fast_forward.run_if(loaded.and_then(run_once)), capture.run_if(loaded)).chain())
                .add_observer(|_: On<LoadFailed>, mut exit: MessageWriter<AppExit>| _ = exit.write(AppExit::error()));
        }
    }
}

fn fast_forward(world: &mut World, step: fn(&mut World)) {
    let mut states = world.query::<&CombatState>();
    let shot = world.resource::<Shot>();
    let (mut left, latest) = (shot.after.unwrap_or_default(), shot.end.map_or(LATEST, |end| end.min(LATEST)));
    while world.resource::<MonsterAiClock>().time() <= latest {
        step(world);
        if states.iter(world).any(|state| state.target().is_some()) {
            left -= world.resource::<MonsterAiSettings>().step.as_secs_f32();
            if left < 0.0 {
                return;
            }
        }
    }
}

fn capture(real: Res<Time<Real>>, mut waited: Local<(u32, Duration)>, mut done: Local<bool>, mut commands: Commands) {
    *waited = (waited.0 + 1, waited.1 + real.delta());
    if waited.0 >= WARM_UP.0 && waited.1 >= WARM_UP.1 && !std::mem::replace(&mut *done, true) {
        commands.spawn(Screenshot::primary_window()).observe(save);
    }
}

/// Bevy's `save_to_disk` only logs a failure, and a script needs the exit status.
fn save(captured: On<ScreenshotCaptured>, shot: Res<Shot>, mut exit: MessageWriter<AppExit>) {
    let Some(path) = &shot.screenshot else { return };
    let write = || -> Result<(), Box<dyn std::error::Error>> {
        Ok(captured.image.clone().try_into_dynamic()?.to_rgb8().save(path)?)
    };
    let saved = write().inspect_err(|why| error!("cannot save {}: {why}", path.display()));
    exit.write(if saved.is_ok() { AppExit::Success } else { AppExit::error() });
}
