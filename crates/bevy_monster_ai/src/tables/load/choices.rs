//! `OneOf({"wolf": 3, "bear": 1})`.

use monster_ron::Node;

use super::entries::MAX_LIST;
use crate::tables::Choice;

const LARGEST_WEIGHT: f64 = 1e9;

impl<T> Choice<T> {
    /// Reads one value, or `OneOf` several: a map of their weights, or a list if they are equally likely.
    pub(crate) fn read(node: Node, read: impl Fn(Node) -> Option<T>) -> Option<Self> {
        if !node.is_call_of("OneOf") {
            return read(node).map(Self::only);
        }
        // `OneOf(wolf: 3, bear: 1)` and `OneOf("wolf", "bear")` need no inner brackets.
        let inner = match node.is_struct() {
            true => node,
            false => Some(node.arguments()?).filter(|inner| inner.len() == 1).map_or(node, |inner| inner[0]),
        };
        let options: Vec<_> = if inner.is_struct() {
            inner.pairs().into_iter().map(|(value, weight)| (value, weight.number(0.0..=LARGEST_WEIGHT))).collect()
        } else {
            let values = if inner.is_call_of("OneOf") { inner.arguments()? } else { inner.items() };
            values.into_iter().map(|value| (value, Some(1.0))).collect()
        };
        if options.len() > MAX_LIST {
            node.error(format_args!("there are {} choices; the limit is {MAX_LIST}", options.len()));
            return None;
        }
        let options: Vec<_> = options.into_iter().map(|(value, weight)| read(value).zip(weight)).collect();
        let options = options.into_iter().collect::<Option<Vec<_>>>()?;
        let choice = Self::among(options.into_iter().filter(|&(_, weight)| weight > 0.0));
        if choice.is_none() {
            node.error_with("there is nothing to choose from", "give at least one choice a weight above 0");
        }
        choice
    }
}
