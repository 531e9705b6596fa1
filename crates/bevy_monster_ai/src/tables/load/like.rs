//! Entries that start from others.

use std::collections::BTreeMap;

use monster_ron::{Fields, Node};

/// The most entries that one can start from, each through the last.
const MAX_DEPTH: usize = 32;

/// An entry with all that it takes over by `like`.
pub(super) struct Entry<'a> {
    /// Each field from the nearest entry that has it. `id` and `name` are its own.
    pub fields: Fields<'a>,
    /// The entries that it starts from, the furthest first, and then itself.
    layers: Vec<Fields<'a>>,
}

impl<'a> Entry<'a> {
    /// A field that merges, from each entry that has it, in the order in which they replace each other.
    pub(super) fn layers(&self, name: &str) -> impl Iterator<Item = Node<'a>> {
        let cleared = self.layers.iter().rposition(|layer| layer.get_even_none(name).is_some_and(Node::is_none));
        self.layers[cleared.unwrap_or(0)..].iter().filter_map(move |layer| layer.get(name))
    }
}

/// `kind` is for messages.
pub(super) fn resolve<'a>(kind: &str, written: &[Fields<'a>]) -> Vec<Entry<'a>> {
    let parents = parents(kind, written);
    let entry = |(index, own): (usize, &Fields<'a>)| {
        let line: Vec<_> = std::iter::successors(Some(index), |&child| parents[child]).take(MAX_DEPTH + 2).collect();
        if let Some(node) = own.get("like") {
            if let Some(length) = line[1..].iter().position(|&other| other == index) {
                let names = line[..length + 2].iter().filter_map(|&other| Some(written[other].get("name")?.written()));
                node.error(format_args!(
                    "`like` goes round in a circle: {}",
                    names.collect::<Vec<_>>().join(" is like ")
                ));
            } else if line.len() > MAX_DEPTH + 1 && !line[..=MAX_DEPTH].contains(&line[MAX_DEPTH + 1]) {
                node.error(format_args!("`like` goes deeper than the limit of {MAX_DEPTH}"));
            }
        }
        let layers: Vec<_> = line.iter().rev().map(|&layer| written[layer].clone()).collect();
        let fields =
            layers.iter().rev().skip(1).fold(own.clone(), |fields, base| fields.or_from(base, &["id", "name"]));
        Entry { fields, layers }
    };
    written.iter().enumerate().map(entry).collect()
}

/// For each entry, the place of the one that it is like.
fn parents(kind: &str, written: &[Fields]) -> Vec<Option<usize>> {
    if written.iter().all(|fields| fields.get("like").is_none()) {
        return vec![None; written.len()];
    }
    let places = || written.iter().enumerate();
    let names: BTreeMap<_, _> =
        places().filter_map(|(place, entry)| Some((entry.get("name")?.name()?, place))).collect();
    let id = |node: Node| node.integer(0..=u32::MAX);
    let ids: BTreeMap<_, _> = places().filter_map(|(place, entry)| Some((id(entry.get("id")?)?, place))).collect();
    let find = |node: Node| {
        let found = if node.is_number() { ids.get(&id(node)?) } else { names.get(&*node.name()?) };
        if found.is_none() {
            node.unknown(kind, names.keys().map(|name| &**name));
        }
        found.copied()
    };
    written.iter().map(|fields| find(fields.get("like")?)).collect()
}
