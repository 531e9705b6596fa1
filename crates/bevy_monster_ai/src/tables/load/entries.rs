//! What the sections share: entries from several files, unique names, and spans of time.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    fmt::Debug,
    sync::Arc,
};

use monster_ron::{Fields, Node};

/// Of each list inside an entry.
pub(crate) const MAX_LIST: usize = 64;

/// The items of one list section, from every file.
pub(super) fn items<'a>(files: &[Fields<'a>], section: &str, limit: usize) -> Vec<Node<'a>> {
    capped(files.iter().flat_map(|file| file.list(section)), section, limit, |&node| node)
}

/// The keys and values of one map section, from every file.
pub(super) fn pairs<'a>(files: &[Fields<'a>], section: &str, limit: usize) -> Vec<(Node<'a>, Node<'a>)> {
    capped(files.iter().filter_map(|file| file.get(section)).flat_map(Node::pairs), section, limit, |&(key, _)| key)
}

fn capped<'a, T>(mut all: impl Iterator<Item = T>, section: &str, limit: usize, node: fn(&T) -> Node<'a>) -> Vec<T> {
    let kept = all.by_ref().take(limit).collect();
    if let Some(extra) = all.next() {
        node(&extra).error(format_args!("there are more {section} than the limit of {limit}"));
    }
    kept
}

/// Names or ids that may each be used once, with where each was.
pub(super) struct Unique<'a, K> {
    what: &'static str,
    first: BTreeMap<K, Node<'a>>,
}

impl<'a, K: Ord + Debug> Unique<'a, K> {
    pub(super) fn new(what: &'static str) -> Self {
        Self { what, first: BTreeMap::new() }
    }

    pub(super) fn claim(&mut self, key: K, node: Node<'a>) -> Option<()> {
        match self.first.entry(key) {
            Entry::Vacant(entry) => Some(_ = entry.insert(node)),
            Entry::Occupied(first) => {
                let (what, key, place) = (self.what, first.key(), first.get().place());
                node.error(format_args!("duplicate {what} {key:?}, first used at {place}"));
                None
            }
        }
    }

    pub(super) fn has(&self, key: &K) -> bool {
        self.first.contains_key(key)
    }
}

impl<'a> Unique<'a, Arc<str>> {
    pub(super) fn read(&mut self, node: Node<'a>) -> Option<Arc<str>> {
        let name = shared_name(node)?;
        self.claim(name.clone(), node).map(|()| name)
    }
}

pub(crate) fn shared_name(node: Node) -> Option<Arc<str>> {
    node.name().map(Arc::from)
}

/// Seconds as `5` or `(4, 6)`; gives the least and the most, in milliseconds.
pub(crate) fn time_span(node: Node) -> Option<(u32, u32)> {
    let times: Vec<_> = node.tuple().into_iter().map(Node::millis).collect();
    match times[..] {
        [time] => time.map(|time| (time, time)),
        [least, most] if least? <= most? => least.zip(most),
        _ => {
            node.error("expected a time, or the least and then the most, such as (20, 40)");
            None
        }
    }
}

/// What `read` makes of a value, or `Some(None)` for `Never` or `None`. `what` is for messages.
pub(super) fn or_never<'a, T: Clone>(node: Node<'a>, what: &str, read: fn(Node<'a>) -> Option<T>) -> Option<Option<T>> {
    if node.is_none() {
        Some(None)
    } else if node.is_text() && node.text()?.starts_with(|first: char| first.is_ascii_digit()) {
        node.error(format_args!("a {what} is a plain number, with no unit or quotes, or `Never`"));
        None
    } else if node.is_text() {
        node.choice(what, &[("Never", None)])
    } else {
        read(node).map(Some)
    }
}

/// A time between repeats, in milliseconds.
pub(super) fn period(node: Node) -> Option<u32> {
    let millis = node.millis()?;
    if millis < 10 {
        node.error_with("a time under 0.01 s would repeat without bound within one step", "write at least 0.01");
        return None;
    }
    Some(millis)
}
