//! Sites as a game sees them: the components that make one, and that put a unit in one.

use std::{
    ops::{Deref, DerefMut},
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy_ecs::prelude::*;
use monster_ron::{Diagnostic, Document, Fields, Files, LoadError, Node, Store};

use super::{Map, Sites};
use crate::{
    base::Plane,
    tables::{
        Spawns, TableSet, Tables,
        build::{NO_FILE, TablesBuilder, Value},
    },
};

/// Makes an entity a site: a level, a floor, or one party's copy of a dungeon, with a map, spawn points, waves and packs
/// of its own. Units in different sites never notice each other. The zone has a main site from the start, which is made of
/// the [`Map`] resource and the tables' own spawn points.
///
/// Put a unit in it with [`InSite`], and reset or pause it with a [`SiteOrder`](crate::SiteOrder). Despawn the entity to
/// unload it, with all that it has spawned. Inserting another `Site` on the entity is a hot reload.
///
/// ```
/// # use {bevy_app::prelude::*, bevy_ecs::prelude::*, bevy_transform::prelude::*};
/// use bevy_monster_ai::{build::Value, prelude::*};
///
/// let mut app = App::new();
/// app.add_plugins(MonsterAiPlugin::new(Tables::parse(r#"(monsters: [(id: 1, name: "rat")])"#)?));
/// let world = app.world_mut();
/// let cellar = world.spawn(Site::new("cellar").spawn_point(Value::new().set("monster", "rat").set("at", (1, 0)))).id();
/// let player = world.spawn(Player::new()).id();
///
/// world.step_monster_ai();
/// assert_eq!(world.get::<MonAttrs>(player).unwrap().hp(), 100.0);
///
/// world.entity_mut(player).insert(InSite(cellar));
/// world.step_monster_ai();
/// assert_eq!(world.get::<MonAttrs>(player).unwrap().hp(), 90.0);
/// # Ok::<(), bevy_monster_ai::input::LoadError>(())
/// ```
#[derive(Component, Clone, Debug)]
#[component(immutable)]
pub struct Site {
    name: Arc<str>,
    /// The path that the asset server loads it from.
    pub(crate) asset: Option<Arc<str>>,
    pub(crate) file: Option<Arc<SiteFile>>,
    built: TablesBuilder,
    /// In place of those that are written, once a tool has changed them.
    pub(crate) changed: Option<Arc<Spawns>>,
}

/// A site's own file, or a map file that stands for one.
#[derive(Debug)]
pub(crate) struct SiteFile {
    pub document: Option<Document>,
    pub map: Option<Map>,
    pub paths: Vec<PathBuf>,
}

/// Puts a unit in the [`Site`] that this entity is. A unit without it is in the main site. The plugin puts it on all that a
/// site spawns.
///
/// Insert or remove it to move the unit, and set its `Transform` in the same frame. It leaves combat, keeps its health,
/// effects and cooldowns, and its summons arrive beside it. In a site that is still loading, or has been despawned, it
/// stands still.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
#[component(immutable)]
pub struct InSite(#[entities] pub Entity);

/// The map of a [`Site`], on that entity: what the [`Map`] resource is to the main site. The plugin inserts it whenever the
/// site's file has loaded. If that has no map, you can insert your own.
#[derive(Component, Clone, Debug)]
pub struct SiteMap(pub Map);

impl Deref for SiteMap {
    type Target = Map;

    fn deref(&self) -> &Map {
        &self.0
    }
}

impl DerefMut for SiteMap {
    fn deref_mut(&mut self) -> &mut Map {
        &mut self.0
    }
}

impl Site {
    /// The most sites that a zone has at once, besides the main one.
    pub const MAX_IN_ZONE: usize = u16::MAX as usize;
    /// The fields of a site's file.
    pub(crate) const FIELDS: &[&str] = &["map", "spawn_points", "waves", "packs"];

    /// Open ground with nothing on it. A save finds the site again by its name.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), asset: None, file: None, built: TablesBuilder::new(), changed: None }
    }

    /// Reads a site's RON file from disk, or any file that [`Map::load`] reads. It is named after the path, and a cell is
    /// one table unit wide. Its monsters are looked up once it is spawned; [`Tables::of_site`] does that beforehand.
    pub fn load(path: impl AsRef<Path>, plane: Plane) -> Result<Self, LoadError> {
        let file = SiteFile::read(Store::Disk, path.as_ref(), plane).0?;
        Ok(Self::with_file(&path.as_ref().to_string_lossy(), file))
    }

    /// Reads the text of a site's file that names no other file.
    pub fn parse(name: &str, text: &str, plane: Plane) -> Result<Self, LoadError> {
        let file = SiteFile::of(Document::parse(name, text)?, plane).0?;
        Ok(Self::with_file(name, file))
    }

    pub(crate) fn with_file(name: &str, file: SiteFile) -> Self {
        Self { file: Some(Arc::new(file)), ..Self::new(name) }
    }

    /// As [`Self::load`] through the asset server, and again whenever that sees one of its files saved. A failure fires
    /// [`LoadFailed`](crate::LoadFailed).
    #[cfg(feature = "asset")]
    pub fn from_asset(path: &str) -> Self {
        Self { asset: Some(path.into()), ..Self::new(path) }
    }

    /// Gives it another name. Copies of one dungeon need names of their own, for a save to tell them apart.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Adds to its `spawn_points`.
    pub fn spawn_point(self, entry: Value) -> Self {
        Self { built: self.built.spawn_point(entry), ..self }
    }

    /// Adds to its `waves`.
    pub fn wave(self, entry: Value) -> Self {
        Self { built: self.built.wave(entry), ..self }
    }

    /// Adds to its `packs`.
    pub fn pack(self, entry: Value) -> Self {
        Self { built: self.built.pack(entry), ..self }
    }

    /// What a save calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// False while the asset server has yet to bring its file. The plugin then inserts the `Site` again.
    pub fn is_loaded(&self) -> bool {
        self.asset.is_none() || self.file.is_some()
    }

    /// Whether the site of this entity, or with `None` the main one, runs: it is not paused, loading or unloaded.
    pub fn is_running(world: &World, site: impl Into<Option<Entity>>) -> bool {
        let sites = world.get_resource::<Sites>();
        sites.and_then(|sites| Some(!sites.is_still(sites.find(site.into())?))).unwrap_or(false)
    }

    /// The map of its file, with cells 1 wide and no door moved. The one in use is its [`SiteMap`].
    pub fn map(&self) -> Option<&Map> {
        self.file.as_ref()?.map.as_ref()
    }

    /// Every file that was read for it: its own, its map and that one's tilesets.
    pub fn files(&self) -> &[PathBuf] {
        self.file.as_ref().map_or(&[], |file| &file.paths)
    }

    /// All that it spawns but for the objects of its map, and the warnings about that.
    pub(crate) fn spawns(&self, tables: &Tables) -> Result<(Spawns, Vec<Diagnostic>), LoadError> {
        if let Some(changed) = &self.changed {
            return Ok((Spawns::clone(changed), Vec::new()));
        }
        let own = self.file.as_ref().and_then(|file| file.document.clone());
        let read = |document: Document| {
            document.read(|roots| {
                let files = sections(roots);
                Some(Spawns::read(&files, &files, &tables.0))
            })
        };
        let document = own.into_iter().fold(self.built.clone(), TablesBuilder::document).to_document();
        document.and_then(read).map_err(|error| error.without_lines_in(NO_FILE.as_ref()))
    }
}

fn sections(roots: Vec<Node>) -> Vec<Fields> {
    roots.into_iter().filter_map(|root| root.fields(&[&Document::HEADER, Site::FIELDS].concat())).collect()
}

impl SiteFile {
    /// Also gives every path that it tried.
    pub(crate) fn read(store: Store, path: &Path, plane: Plane) -> (Result<Self, LoadError>, Vec<PathBuf>) {
        let source = match store.open(path) {
            Ok(source) => source,
            Err(error) => return (Err(error), vec![path.into()]),
        };
        if !source.is_ron() || monster_levels::is_from_an_editor(&source) {
            let files = Files::new(&store);
            let map = Map::from_source(&source, &files, plane);
            let paths = [vec![path.into()], files.opened()].concat();
            return (map.map(|map| Self { document: None, map: Some(map), paths: paths.clone() }), paths);
        }
        match Document::gather(store, path) {
            (Ok(document), _) => Self::of(document, plane),
            (Err(error), paths) => (Err(error), paths),
        }
    }

    fn of(document: Document, plane: Plane) -> (Result<Self, LoadError>, Vec<PathBuf>) {
        let (map, opened) = document.read_with_files(|roots| {
            let mut maps = sections(roots).into_iter().filter_map(|file| file.get("map"));
            let own = maps.next_back();
            maps.for_each(|other| other.error("a site has one map, and a later file gives another"));
            own.map_or(Some(None), |node| Map::read(node, plane).map(Some))
        });
        let paths: Vec<_> = document.paths().chain(opened).collect();
        (map.map(|(map, _)| Self { document: Some(document), map, paths: paths.clone() }), paths)
    }

    /// For a file that is read as a map, and so may have nothing else.
    pub(crate) fn into_map(self, path: &Path) -> Result<Map, LoadError> {
        if let Some(document) = &self.document {
            document.read(|roots| {
                for extra in
                    sections(roots).iter().flat_map(|file| Spawns::SECTIONS.map(|name| file.get(name))).flatten()
                {
                    extra.error_with("the file is loaded as a map", "load it as a `Site`, or move this to the tables");
                }
                Some(())
            })?;
        }
        self.map.ok_or_else(|| LoadError::new(Diagnostic::error(path, "the file has no `map`")))
    }
}

impl Map {
    /// Reads a file in any format of [`parse`](Self::parse), with its tilesets. It may also be a RON file that has only a
    /// `map`, such as `(map: File(path: "keep.ldtk", level: "Top"))`.
    pub fn load(path: impl AsRef<Path>, plane: Plane) -> Result<Self, LoadError> {
        SiteFile::read(Store::Disk, path.as_ref(), plane).0?.into_map(path.as_ref())
    }
}

impl Tables {
    /// A copy that has a site's spawn points, waves, packs and warnings in place of its own, and lists its files too. Use it
    /// to check a site before it is spawned, or to ask for its [`origins`](Self::origins).
    pub fn of_site(&self, site: &Site) -> Result<Self, LoadError> {
        let (spawns, warnings) = site.spawns(self)?;
        let files = self.files().iter().chain(site.files()).cloned().collect();
        let tables = Self(Arc::new(TableSet { spawns, warnings, files, ..TableSet::clone(&self.0) }));
        site.map().map_or(Ok(tables.clone()), |map| tables.with_objects_of(map))
    }

    /// A copy whose spawn points also have those that are drawn on a map, whose cells are taken to be table units.
    pub(crate) fn with_objects_of(&self, map: &Map) -> Result<Self, LoadError> {
        let mut set = TableSet::clone(&self.0);
        let (points, warnings) = map.spawn_points(self, map.cell_size())?;
        set.spawns.add(points);
        set.warnings.extend(warnings);
        Ok(Self(Arc::new(set)))
    }
}
