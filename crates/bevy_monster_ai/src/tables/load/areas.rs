//! The area of a skill, a field or an aura.

use monster_ron::{Fields, Node};

use crate::tables::area::{Area, AreaShape, Side};

pub(crate) const AREA_FIELDS: [&str; 8] = ["radius", "inner", "angle", "length", "width", "chain", "at_most", "on"];
const MAX_JUMPS: u32 = 100;

/// With no `on`, what harms lands on enemies and the rest on allies. An area that `lasts` cannot be a chain.
pub(crate) fn area(fields: &Fields, harms: bool, lasts: bool) -> Option<Area> {
    let side = |node: Node| node.choice("side", &[("Allies", Side::Allies), ("Enemies", Side::Enemies)]);
    let on = fields.or("on", if harms { Side::Enemies } else { Side::Allies }, side);
    let at_most = fields.get("at_most").and_then(|node| node.integer(1..=u32::MAX));
    if let Some(chain) = fields.get("chain") {
        if lasts {
            chain.error("a chain strikes once, so only a skill's area can be one");
        } else if let Some(node) = fields.get("at_most") {
            node.error_with("a chain already says how many it touches", "leave `at_most` out");
        }
    }
    Some(Area { shape: shape(fields)?, on, at_most })
}

fn shape(fields: &Fields) -> Option<AreaShape> {
    let is_line = fields.get("length").or(fields.get("width")).is_some();
    let kinds = ["inner", "angle", "chain"].map(|name| fields.get(name));
    let mut rivals = fields.get("radius").filter(|_| is_line).into_iter().chain(kinds.into_iter().flatten());
    if let Some(extra) = rivals.nth((!is_line).into()) {
        let advice = "write (radius), (radius, inner), (radius, angle), (radius, chain) or (length, width)";
        extra.error_with("an area has one shape, and this field belongs to another", advice);
        return None;
    }
    if is_line {
        let [length, width] = ["length", "width"].map(|name| fields.require(name).and_then(positive));
        return Some(AreaShape::Line { length: length?, width: width? });
    }
    let node = fields.require("radius")?;
    Some(match kinds {
        [Some(edge), ..] => {
            let (radius, inner) = node.distance().zip(edge.distance())?;
            if inner >= radius {
                edge.error(format_args!("`inner` must be less than the `radius` of {radius}, or the ring has no room"));
            }
            AreaShape::Ring { radius, inner }
        }
        [_, Some(angle), _] => AreaShape::Cone { radius: positive(node)?, angle: degrees(angle)? },
        [.., Some(jumps)] => AreaShape::Chain { radius: positive(node)?, jumps: jumps.integer(1..=MAX_JUMPS)? },
        [None, None, None] => AreaShape::Disc { radius: node.distance()? },
    })
}

fn positive(node: Node) -> Option<f32> {
    let distance = node.distance()?;
    if distance == 0.0 {
        node.error("with a size of 0 the area would catch nobody");
    }
    Some(distance)
}

fn degrees(node: Node) -> Option<f32> {
    let angle = node.number(0.0..=360.0)?;
    if angle == 0.0 {
        node.error("with an angle of 0 the cone would catch nobody");
    } else if angle < 3.2 {
        node.warn(format_args!("the angle is in degrees, so this cone is only {angle}° wide"));
    }
    Some(angle as f32)
}
