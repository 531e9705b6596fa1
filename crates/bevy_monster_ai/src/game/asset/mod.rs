//! Tables, maps and sites through `bevy_asset`, with hot reload.
//!
//! Each file is an asset of plain bytes, and the set is compiled from those by the reader that the headless path uses.
//! So a file with a mistake in it, or one that does not exist yet, is still watched.

mod file;

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy_app::{App, PreStartup, PreUpdate};
use bevy_asset::{AssetApp, AssetPath, AssetServer, AssetTrackingSystems, Assets};
use bevy_ecs::{entity_disabling::Disabled, prelude::*};
use monster_ron::{Diagnostic, Document, LoadError, Store};

use self::file::{FileBytes, FileLoader, Watched};
use crate::{
    base::MonsterAiSettings,
    events::LoadFailed,
    tables::{Tables, TablesCheck},
    world::{Site, SiteFile},
};

pub(crate) fn install(app: &mut App, tables: Option<String>, map: Option<String>, check: Option<TablesCheck>) {
    app.insert_resource(AssetRequests { tables: tables.map(Watch::new), map: map.map(Watch::new), check });
    app.add_systems(PreStartup, start).add_systems(PreUpdate, reload_sites.after(AssetTrackingSystems));
}

#[derive(Resource, Default)]
struct AssetRequests {
    tables: Option<Watch>,
    map: Option<Watch>,
    check: Option<TablesCheck>,
}

/// Waits for startup because `AssetPlugin` may be added after this plugin, and `Plugin::finish` may never be called.
fn start(world: &mut World) {
    if !world.contains_resource::<AssetServer>() {
        let AssetRequests { tables, map, .. } = world.remove_resource().unwrap_or_default();
        for watch in [map, tables].into_iter().flatten() {
            LoadFailed::report(&mut world.commands(), no_server(&watch.root), None);
        }
        return world.flush();
    }
    // Only an `App` can register an asset type, so the world is lent to one.
    let mut app = App::empty();
    mem::swap(app.world_mut(), world);
    let loader = FileLoader::new(app.world().resource());
    app.init_asset::<FileBytes>().register_asset_loader(loader);
    app.add_systems(PreUpdate, reload.after(AssetTrackingSystems));
    mem::swap(app.world_mut(), world);
}

fn reload(
    mut requests: ResMut<AssetRequests>,
    server: Res<AssetServer>,
    assets: Res<Assets<FileBytes>>,
    settings: If<Res<MonsterAiSettings>>,
    mut commands: Commands,
) {
    let AssetRequests { tables, map, check } = &mut *requests;
    let read_map = |store: Store, root: &Path| {
        let (file, paths) = SiteFile::read(store, root, settings.plane);
        (file.and_then(|file| file.into_map(root)?.scaled(settings.valid_scale(), root)), paths)
    };
    match map.as_mut().and_then(|watch| watch.poll(&server, &assets, read_map)) {
        Some(Ok(map)) => commands.insert_resource(map),
        Some(Err(error)) => LoadFailed::report(&mut commands, error, None),
        None => {}
    }
    // Nothing spawns without tables, so holding them back keeps units out of walls that are still to come.
    if map.as_ref().is_some_and(|watch| !watch.answered) {
        return;
    }
    let document = tables.as_mut().and_then(|watch| watch.poll(&server, &assets, Document::gather));
    let read = |document: Result<Document, LoadError>| {
        let tables = Tables::from_document(&document?)?;
        check.map_or(Ok(()), |check| check(&tables)).map(|()| tables)
    };
    match document.map(read) {
        Some(Ok(tables)) => {
            tables.warnings().iter().for_each(|warning| log::warn!("{warning}"));
            commands.insert_resource(tables);
        }
        Some(Err(error)) => LoadFailed::report(&mut commands, error, None),
        None => {}
    }
}

/// Loads the file of each `Site` that names one, and puts the site in again with it.
fn reload_sites(
    mut sites: Query<(Entity, &Site, Option<&mut Watch>), Allow<Disabled>>,
    server: Option<Res<AssetServer>>,
    assets: Option<Res<Assets<FileBytes>>>,
    settings: If<Res<MonsterAiSettings>>,
    mut commands: Commands,
) {
    for (entity, site, watch) in &mut sites {
        let Some(path) = site.asset.as_deref() else { continue };
        let Some(mut watch) = watch.filter(|watch| watch.root == path && (site.is_loaded() || !watch.has_loaded))
        else {
            commands.entity(entity).try_insert(Watch::new(path.into()));
            continue;
        };
        let outcome = match server.as_ref().zip(assets.as_ref()) {
            Some((server, assets)) => {
                watch.poll(server, assets, |store, root| SiteFile::read(store, root, settings.plane))
            }
            None => (!mem::replace(&mut watch.answered, true)).then(|| Err(no_server(path))),
        };
        match outcome {
            Some(Ok(file)) => {
                let mut site = site.clone();
                (site.file, watch.has_loaded) = (Some(Arc::new(file)), true);
                commands.entity(entity).try_insert(site);
            }
            Some(Err(error)) => LoadFailed::report(&mut commands, error, Some(entity)),
            None => {}
        }
    }
}

fn no_server(path: &str) -> LoadError {
    let advice = "add `AssetPlugin`, or read the file with `Tables::load`, `Map::load` or `Site::load`";
    let fault = Diagnostic::error(path, "there is no asset server to load the file with");
    LoadError::new(fault.suggesting(Some(advice.into())))
}

/// A file, and the files that reading it has led to.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
struct Watch {
    root: String,
    files: BTreeMap<PathBuf, Watched>,
    /// Whether it has loaded or failed at least once.
    answered: bool,
    /// Of a site, whether it has ever been given its file. If it then lacks that, the game has put in a new `Site`.
    has_loaded: bool,
}

impl Watch {
    fn new(root: String) -> Self {
        Self { root, files: BTreeMap::new(), answered: false, has_loaded: false }
    }

    /// The outcome of `read`, once after each change. `read` also says which files it looked for, and runs again when
    /// those have arrived.
    fn poll<T>(
        &mut self,
        server: &AssetServer,
        assets: &Assets<FileBytes>,
        read: impl FnOnce(Store, &Path) -> (Result<T, LoadError>, Vec<PathBuf>),
    ) -> Option<Result<T, LoadError>> {
        let root = match AssetPath::try_parse(&self.root) {
            Ok(root) => root,
            Err(why) => {
                let error = || Err(LoadError::new(Diagnostic::error(&self.root, why.to_string())));
                return (!mem::replace(&mut self.answered, true)).then(error);
            }
        };
        let mut changed = self.files.is_empty();
        for file in self.files.values_mut() {
            changed |= file.refresh(server, assets);
        }
        if !changed {
            return None;
        }
        let contents = self.files.iter().map(|(path, file)| Some((path.clone(), file.content.clone()?)));
        let (outcome, wanted) = read(Store::Memory(contents.collect::<Option<_>>()?), &path_clean::clean(root.path()));
        let mut before = mem::take(&mut self.files);
        for path in BTreeSet::from_iter(wanted) {
            let file = before.remove(&path).unwrap_or_else(|| {
                let asset = AssetPath::from_path_buf(path.clone()).with_source(root.source().clone_owned());
                Watched::new(asset, server)
            });
            self.files.insert(path, file);
        }
        let complete = self.files.values().all(|file| file.content.is_some());
        self.answered |= complete;
        complete.then_some(outcome)
    }
}
