//! Reading the parts of a scenario that are written as in tables.

use std::{collections::BTreeSet, sync::Arc};

use glam::Vec2;
use monster_nav::Moves;
use monster_ron::{Document, Fields, LoadError, Node};

use crate::{
    base::{Dice, Plane, Purpose},
    tables::{Choice, Level, Outfit, Rank, Spawns, Status, TableSet, Tables},
    unit::Monster,
    world::{Map, Site, SiteFile},
};

/// The fields of a site's file.
pub const SITE_FIELDS: &[&str] = Site::FIELDS;

/// Reads a site's fields, or the file that the field `file` names, and checks its spawns.
pub fn read_site(name: &str, fields: &Fields, tables: &Tables, plane: Plane) -> Option<Site> {
    if let Some(path) = fields.get("file") {
        for extra in SITE_FIELDS.iter().filter_map(|field| fields.get(field)) {
            extra.error_with("a site with a `file` has no such field of its own", "move it into that file");
        }
        return path.open(|source, files| {
            let (file, paths) = SiteFile::read(files.store.clone(), &source.path, plane);
            files.note(paths);
            let site = Site::with_file(name, file?);
            tables.of_site(&site).map(|_| site)
        });
    }
    let map = fields.get("map").and_then(|node| read_map(node, tables, plane));
    Spawns::read(std::slice::from_ref(fields), std::slice::from_ref(fields), &tables.0);
    let section = |name: &&str| Some(format!("{name}: {}\n,", fields.get(name)?.source()));
    let text = format!("({})", String::from_iter(Spawns::SECTIONS.iter().filter_map(section)));
    let document = Document::parse(name, &text).inspect_err(|error| fields.node().error(error)).ok();
    Some(Site::with_file(name, SiteFile { document, map, paths: Vec::new() }))
}

/// Reads a map, and checks that its spawn points can be read with these tables.
pub fn read_map(node: Node, tables: &Tables, plane: Plane) -> Option<Map> {
    let map = Map::read(node, plane)?;
    map.spawn_points(tables, map.cell_size()).map_err(|error| node.absorb(error)).ok().map(|_| map)
}

/// Reads a status.
pub fn read_status(node: Node) -> Option<Status> {
    Status::read(node)
}

/// As [`Tables::with_spawns`], for all that a site spawns with these tables.
pub fn change_spawns(
    site: &mut Site,
    tables: &Tables,
    change: impl FnMut(u32, &mut Level, &mut Rank),
) -> Result<(), LoadError> {
    site.changed = Some(Arc::new(tables.of_site(site)?.with_spawns(change).0.spawns.clone()));
    Ok(())
}

/// The tables with the `effects` and `skills` of `kit` too, which must have new names.
pub fn with_kit(tables: &Tables, kit: Node) -> Option<Tables> {
    tables.with_kit(kit)
}

/// The tables with the spawn points that are drawn on a map too.
pub fn with_objects_of(tables: Tables, map: &Map) -> Result<Tables, LoadError> {
    tables.with_objects_of(map)
}

/// The entries of `base` with no spawn points or waves, and the files and the warnings of both.
pub fn based_on(tables: &Tables, base: &Tables) -> Tables {
    Tables(Arc::new(TableSet {
        spawns: Spawns { packs: base.0.spawns.packs.clone(), ..Spawns::default() },
        files: [base.files(), tables.files()].concat(),
        warnings: [base.warnings(), tables.warnings()].concat(),
        ..TableSet::clone(&base.0)
    }))
}

/// Whether a monster walks, flies or swims. An unknown one walks.
pub fn moves_of(tables: &Tables, monster: u32) -> Moves {
    tables.0.monsters.get(&monster).map(|def| def.body.moves).unwrap_or_default()
}

/// Warns at `node` of each pack of these spawns that is likely a slip for one of the tables.
pub fn check_packs<'a>(node: Node, tables: &'a Tables, spawns: impl Iterator<Item = &'a MonsterChoice>) {
    let spawned = BTreeSet::from_iter(spawns.filter_map(|spawn| spawn.1.pack.as_deref()));
    for (name, other) in tables.0.spawns.misspelt_packs(&spawned) {
        if spawned.contains(other) {
            node.warn(format_args!("the pack {other:?} has no entry in `packs`; did you mean {name:?}?"));
        }
    }
}

/// A spawn that may have `OneOf` several monsters, ranks or effects, and a range of levels.
#[derive(Clone, Debug)]
pub struct MonsterChoice(Choice<u32>, Outfit);

impl MonsterChoice {
    /// Reads the field `monster`, and those that set a spawn apart from others of its entry.
    pub fn read(fields: &Fields, tables: &Tables, point: impl Fn(Node) -> Option<Vec2>) -> Option<Self> {
        let entry = fields.require("monster").and_then(|node| Choice::read(node, |node| tables.read_monster(node)));
        let outfit = Outfit::read(fields, &tables.0, &point);
        Some(Self(entry?, outfit))
    }

    /// The id of every monster that it can make.
    pub fn monsters(&self) -> impl Iterator<Item = u32> {
        self.0.all().copied()
    }

    /// One monster, with its id. The same seed gives the same one.
    pub fn roll(&self, seed: u64) -> (u32, Monster) {
        (*self.0.pick(&mut Dice::new(seed, 0, 0, Purpose::Spawn)), Monster::rolled(&self.0, &self.1, 1.0, seed))
    }
}
