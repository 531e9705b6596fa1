//! F5 saves the keep to a file, and F9 loads it, in this run of the game or a later one.

use std::{collections::BTreeMap, fs, path::PathBuf};

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_monster_ai::{Snapshot, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    party::{Companion, Hero},
    stage::{Sparks, palette},
};

#[derive(Serialize, Deserialize)]
struct SaveFile {
    /// The party's entities are the game's own, so it notes which unit each is, by its entry's name.
    party: BTreeMap<String, UnitId>,
    zone: Snapshot,
}

pub(crate) fn plugin(app: &mut App) {
    let save = save.pipe(tell).run_if(input_just_pressed(KeyCode::F5));
    let load = load.pipe(tell).run_if(input_just_pressed(KeyCode::F9));
    app.add_systems(Update, (save, load));
}

fn path() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "arena-save.json"].iter().collect()
}

fn party(members: Query<(Entity, &Unit), Or<(With<Hero>, With<Companion>)>>) -> Vec<(Entity, Unit)> {
    members.iter().map(|(entity, unit)| (entity, unit.clone())).collect()
}

fn save(world: &mut World) -> Result<&'static str> {
    let party = world.run_system_cached(party)?.into_iter().map(|(_, unit)| (unit.name().to_owned(), unit.id()));
    let file = SaveFile { party: party.collect(), zone: Snapshot::take(world)? };
    fs::write(path(), serde_json::to_string(&file)?)?;
    Ok("saved")
}

fn load(world: &mut World) -> Result<&'static str> {
    let file: SaveFile = serde_json::from_str(&fs::read_to_string(path())?)?;
    let party = world.run_system_cached(party)?.into_iter();
    file.zone.restore(world, party.filter_map(|(entity, unit)| Some((*file.party.get(unit.name())?, entity))))?;
    Ok("loaded")
}

fn tell(In(outcome): In<Result<&'static str>>, hero: Query<&Transform, With<Hero>>, mut sparks: Sparks) {
    let (text, color) = match outcome {
        Ok(done) => (done, palette::GOLD),
        Err(error) => {
            warn!("{}: {error}", path().display());
            ("that did not work; see the log", palette::HARM)
        }
    };
    hero.iter().for_each(|hero| sparks.caption(hero.translation.truncate(), text, color, 16.0));
}
