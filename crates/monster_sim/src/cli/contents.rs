//! Telling what a file holds, and reading it as that.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use bevy_monster_ai::{
    Plane, Site, Tables,
    input::{Document, LoadError},
    simulator,
};

use crate::Scenario;

/// Those of the maps that a search of a folder finds. A `.json` file could be anything.
pub(super) const MAP_EXTENSIONS: [&str; 4] = ["map", "tmx", "tmj", "ldtk"];

pub(super) enum Contents {
    /// It may be only tables.
    Scenario(Scenario),
    /// Or only a map. With tables, they have what it spawns.
    Site(Site, Option<Tables>),
}

impl Contents {
    /// `tables` are for a map or a site, which have none of their own.
    pub(super) fn of(path: &Path, tables: Option<&Tables>) -> Result<Self, LoadError> {
        if !is_map(path) && !is_site(path, tables.is_some()) {
            return Scenario::load_any(path).map(Self::Scenario);
        }
        let site = Site::load(path, Plane::Xy)?;
        let tables = tables.map(|tables| tables.of_site(&site)).transpose()?;
        Ok(Self::Site(site, tables))
    }

    /// All that were read.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        match self {
            Self::Scenario(scenario) => scenario.tables.files().into(),
            Self::Site(site, _) => site.files().into(),
        }
    }

    pub(super) fn tables(path: &Path) -> Result<Tables, LoadError> {
        Scenario::load_any(path).map(|scenario| scenario.tables)
    }
}

pub(super) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// By its extension or, failing that, by the brackets that every RON file has and no map of rows does.
pub(super) fn is_map(path: &Path) -> bool {
    let sniff = || {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut start));
        read.is_ok() && !start.iter().any(|byte| b"({/".contains(byte))
    };
    let is_named_so = MAP_EXTENSIONS.iter().chain(&["json", "xml", "ldtkl", "world"]).any(|it| has_extension(path, it));
    is_named_so || !has_extension(path, "ron") && path.is_file() && sniff()
}

/// Whether it has only the fields of a site. With no map it could be a part of some tables, unless those are given apart.
fn is_site(path: &Path, tables_are_given: bool) -> bool {
    let fields = Document::load(path).map(|document| document.field_names()).unwrap_or_default();
    let is_of_a_site =
        |field: &String| simulator::SITE_FIELDS.iter().chain(&["format", "include"]).any(|known| known == field);
    fields.iter().all(is_of_a_site) && fields.iter().any(|field| field == "map" || tables_are_given)
}
