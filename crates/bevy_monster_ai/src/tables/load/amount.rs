//! Amounts of damage and healing.

use monster_ron::{Fields, Node};

use crate::tables::{
    amount::{Amount, Term},
    attribute::AttrDef,
};

const FIELDS: [&str; 5] = ["flat", "ap", "map", "hp_max", "hit"];
const MAX_FACTOR: f64 = 1e6;

/// `20`, `(10, 30)` or `(flat: 20, ap: 0.5)`, with or without a word before the brackets. The fields are given too, since
/// they may include the `others`.
pub(crate) fn read_amount<'a>(node: Node<'a>, others: &[&'a str]) -> Option<(Amount, Option<Fields<'a>>)> {
    if node.is_struct() {
        let fields = node.fields(&[&FIELDS[..], others].concat())?;
        return Some((of_fields(&fields), Some(fields)));
    }
    let ends = match node.is_number() {
        true => vec![node],
        false => match node.arguments()?[..] {
            [only] => only.items(),
            ref several => several.to_vec(),
        },
    };
    Some((Amount { flat: term(node, &ends, flat)?, ..Amount::default() }, None))
}

fn flat(node: Node) -> Option<f64> {
    node.number(0.0..=AttrDef::LIMIT)
}

fn of_fields(fields: &Fields) -> Amount {
    if FIELDS.iter().all(|name| fields.get(name).is_none()) {
        fields.node().error_with("it does not say how much", "give `flat`, `ap`, `map`, `hp_max` or `hit`");
    }
    let field = |name, read| fields.or(name, Term::default(), |node| term(node, &node.items(), read));
    let factor = |node: Node| node.number(0.0..=MAX_FACTOR);
    Amount {
        flat: field("flat", flat as fn(Node) -> Option<f64>),
        ap: field("ap", factor),
        map: field("map", factor),
        hp_max: field("hp_max", |node| node.ratio(0.0..=1.0)),
        hit: field("hit", |node| node.ratio(0.0..=10.0)),
    }
}

fn term(node: Node, ends: &[Node], read: fn(Node) -> Option<f64>) -> Option<Term> {
    match *ends {
        [only] => return read(only).map(Term::from),
        [least, most] => {
            let (least, most) = read(least).zip(read(most))?;
            if least <= most {
                return Some(Term { least, most });
            }
        }
        _ => {}
    }
    node.error("expected a number, or the least and then the most, such as (60, 110)");
    None
}
