//! The names by which scripts, expectations and output know units.

use std::collections::BTreeMap;

use bevy_monster_ai::{Section, Tables, input::Node};
use smol_str::SmolStr;

pub(crate) type Label = SmolStr;

/// What a label in the file stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bearer {
    Monster,
    Player,
    /// This many monsters, which are `label#1`, `label#2` and so on.
    Group(u32),
}

/// The labels that a file declares. Any other unit is named after its monster: `wolf#1`, `wolf#2`.
#[derive(Debug, Default)]
pub(crate) struct Labels(BTreeMap<Label, Bearer>);

impl Labels {
    pub(super) fn declare(&mut self, node: Node, bearer: Bearer) -> Option<Label> {
        let label = Label::from(node.name()?);
        if label.contains('#') {
            node.error_with("a label cannot hold `#`", "that is kept for numbered units, such as \"wolf#2\"");
        } else if self.0.insert(label.clone(), bearer).is_some() {
            node.error(format_args!("duplicate label {label:?}"));
        }
        Some(label)
    }

    pub(crate) fn bearer(&self, label: &str) -> Option<Bearer> {
        self.0.get(label).copied()
    }

    /// Whether a unit can ever bear this label.
    pub(crate) fn admits(&self, label: &str, tables: &Tables) -> bool {
        let Some((stem, digits)) = label.rsplit_once('#') else {
            return matches!(self.bearer(label), Some(Bearer::Monster | Bearer::Player));
        };
        let number = digits.parse::<u32>().ok().filter(|&number| number > 0 && number.to_string() == digits);
        number.is_some_and(|number| {
            tables.identify(stem).is_some() || matches!(self.bearer(stem), Some(Bearer::Group(size)) if number <= size)
        })
    }

    /// What to write instead of a label that it does not admit.
    pub(crate) fn advice(&self, label: &str, tables: &Tables) -> Option<String> {
        let stem = label.rsplit_once('#').map_or(label, |(stem, _)| stem);
        match self.bearer(stem) {
            Some(Bearer::Group(size)) => Some(format!("those units are \"{stem}#1\" to \"{stem}#{size}\"")),
            Some(_) => Some(format!("did you mean {stem:?}?")),
            None if tables.identify(stem).is_some() => {
                Some(format!("units with no label are \"{stem}#1\", \"{stem}#2\" and so on"))
            }
            None => {
                let numbered = tables.names(Section::Monsters).filter(|_| stem != label);
                bevy_monster_ai::input::suggest(stem, self.0.keys().map(|label| &**label).chain(numbered))
            }
        }
    }
}
