//! Writing spawns as a table would have them.

use std::{fmt::Display, sync::Arc};

use crate::{
    tables::{Choice, Idle, Origin, Outfit},
    unit::{Extras, Monster},
};

/// The fields of a spawn that would make a monster again, such as `level: 3, rank: "elite", pack: "gate"`.
pub fn write_monster(monster: &Monster) -> String {
    let mut text = format!("level: {}, rank: {:?}", monster.level, monster.wanted_rank().name());
    let Some(Extras { effects, pack, idle, facing, .. }) = monster.extras() else { return text };
    if !effects.is_empty() {
        text += &format!(", effects: {effects:?}");
    }
    text + &write_ways(pack.as_deref(), *facing, idle)
}

/// The fields of a spawn point or of a wave's spawn, without `name`, `monster`, `at` and a wave's times.
pub fn write_origin(origin: &Origin) -> String {
    let Outfit { levels: (lowest, highest), rank, effects, idle, facing, pack } = &origin.spawn.outfit;
    let mut text = format!("count: {}", origin.count);
    if origin.area > 0.0 {
        text += &format!(", area: {}", origin.spawn.area);
    }
    text += &format!(
        ", level: {}, rank: {}",
        range(lowest, highest),
        write_choice(rank, |rank| format!("{:?}", rank.name()))
    );
    if !effects.is_empty() {
        let name = |effect: &Option<Arc<str>>| effect.as_ref().map_or("None".into(), |name| format!("{name:?}"));
        text += &format!(", effects: [{}]", Vec::from_iter(effects.iter().map(|it| write_choice(it, name))).join(", "));
    }
    text += &write_ways(pack.as_deref(), *facing, idle);
    if let Some(point) = origin.point {
        let seconds = |millis: u32| f64::from(millis) / 1000.0;
        let respawn = point.respawn.map(|(least, most)| range(seconds(least), seconds(most)));
        text += &format!(", respawn: {}", respawn.as_deref().unwrap_or("Never"));
        text.extend((point.grace > 0).then(|| format!(", grace: {}", seconds(point.grace))));
        text.extend(point.active_within.map(|distance| format!(", active_within: {distance}")));
    }
    text
}

fn range<T: Display + PartialEq>(least: T, most: T) -> String {
    if least == most { least.to_string() } else { format!("({least}, {most})") }
}

fn write_choice<T>(choice: &Choice<T>, write: impl Fn(&T) -> String) -> String {
    if choice.others.is_empty() {
        return write(&choice.first.0);
    }
    let pairs =
        [&choice.first].into_iter().chain(&choice.others).map(|(it, weight)| format!("{}: {weight}", write(it)));
    format!("OneOf({{{}}})", Vec::from_iter(pairs).join(", "))
}

/// Those of these fields that are set, as a table would have them, each after a comma.
fn write_ways(pack: Option<&str>, facing: Option<f32>, idle: &Idle) -> String {
    let idle = match idle {
        Idle::Stand => None,
        Idle::Wander(radius) => Some(format!(", wander: {radius}")),
        Idle::Patrol(points) => Some(format!(", patrol: {:?}", Vec::from_iter(points.iter().map(|at| (at.x, at.y))))),
        Idle::March(x) => Some(format!(", march: {x}")),
    };
    let fields =
        [pack.map(|pack| format!(", pack: {pack:?}")), facing.map(|facing| format!(", facing: {facing}")), idle];
    fields.into_iter().flatten().collect()
}
