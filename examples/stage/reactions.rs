//! What each of the plugin's events looks like. A game would start its animations and sounds in the same places.

use bevy::prelude::*;
use bevy_monster_ai::{
    Answered, AreaShape, Called, DamageKind, Displaced, Emitted, Healed, Interrupted, Outcome, Reason, Refused,
    SkillUsed, StateChanged, Transformed, WindingUp, prelude::*,
};

use super::{
    figures::{Figure, Shown, Warning},
    palette,
    sparks::{SceneTime, Shape, Sparks},
};

/// An attack from further than this is drawn as a missile.
const ARMS_LENGTH: f32 = 2.5;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(spawned)
        .add_observer(winding_up)
        .add_observer(interrupted)
        .add_observer(attacked)
        .add_observer(skill_used)
        .add_observer(damaged)
        .add_observer(healed)
        .add_observer(displaced)
        .add_observer(refused)
        .add_observer(transformed)
        .add_observer(noise)
        .add_observer(awareness_changed)
        .add_observer(called)
        .add_observer(answered)
        .add_observer(emitted)
        .add_observer(state_changed);
}

fn spawned(event: On<Spawned>, units: Query<Shown, Without<InSite>>, mut sparks: Sparks) {
    if let Some(master) = event.summoner.filter(|_| !event.restored).and_then(|master| units.get(master).ok()) {
        sparks.add(Shape::Thread(event.position), master.at(), palette::MAGIC);
        sparks.add(Shape::Blast(1.0), event.position, palette::MAGIC);
    }
}

fn noise(event: On<Noise>, mut sparks: Sparks) {
    sparks.add(Shape::Ripple(event.radius()), event.at(), palette::TEXT);
}

fn awareness_changed(event: On<AwarenessChanged>, units: Query<Shown, Without<InSite>>, mut sparks: Sparks) {
    let Some(unit) = units.get(event.entity).ok().filter(|unit| !unit.unit.search_time().is_zero()) else { return };
    match event.awareness {
        Awareness::Searching => sparks.caption(unit.at(), "?", palette::GOLD, 24.0),
        Awareness::Fighting => sparks.caption(unit.at(), "!", palette::HARM, 24.0),
        _ => {}
    }
}

fn winding_up(event: On<WindingUp>, time: Res<SceneTime>, mut figures: Query<&mut Figure>) {
    if let Some(mut figure) = figures.get_mut(event.entity).ok().filter(|_| event.skill.is_none()) {
        let lasts = event.duration.as_secs_f32();
        figure.warning = Some(Warning { target: event.target, began: time.0, lasts });
    }
}

fn interrupted(event: On<Interrupted>, mut units: Query<(Shown, &mut Figure), Without<InSite>>, mut sparks: Sparks) {
    if let Ok((unit, mut figure)) = units.get_mut(event.entity) {
        figure.warning = None;
        if matches!(event.reason, Reason::NotReady | Reason::Silenced | Reason::Stunned | Reason::OutOfReach) {
            sparks.caption(unit.at(), &event.reason.to_string(), palette::MUTED, 11.0);
        }
    }
}

fn attacked(
    event: On<Attacked>,
    time: Res<SceneTime>,
    units: Query<Shown, Without<InSite>>,
    mut figures: Query<&mut Figure>,
    mut sparks: Sparks,
) {
    let Ok([unit, target]) = units.get_many([event.entity, event.target]) else { return };
    if let Ok(mut figure) = figures.get_mut(event.entity) {
        (figure.warning, figure.struck_at) = (None, Some(time.0));
    }
    if unit.unit.attack_range() <= ARMS_LENGTH {
        sparks.swipe(unit.at(), target.at() - unit.at(), unit.color());
    } else {
        let color = if event.kind == DamageKind::Magic { unit.color() } else { palette::TEXT };
        sparks.add(Shape::Bolt(target.at()), unit.at(), color);
    }
}

fn skill_used(event: On<SkillUsed>, units: Query<Shown, Without<InSite>>, mut sparks: Sparks) {
    let Ok([unit, target]) = units.get_many([event.entity, event.target]) else { return };
    sparks.caption(unit.at(), &event.skill, unit.color(), 11.0);
    match event.footprint {
        Some(area) if matches!(area.shape, AreaShape::Chain { .. }) => {
            let places = [unit.at()].into_iter().chain(units.iter_many(&event.victims).flatten().map(|it| it.at()));
            for jump in Vec::from_iter(places).windows(2) {
                sparks.add(Shape::Thread(jump[1]), jump[0], palette::MAGIC);
            }
        }
        Some(area) => sparks.add(Shape::Flash(area), area.at, unit.color()),
        None if unit.faction != target.faction => sparks.add(Shape::Bolt(target.at()), unit.at(), palette::MAGIC),
        None => {}
    }
}

fn damaged(
    event: On<Damaged>,
    time: Res<SceneTime>,
    mut units: Query<(Shown, &mut Figure), Without<InSite>>,
    mut sparks: Sparks,
) {
    let Ok((unit, mut figure)) = units.get_mut(event.entity) else { return };
    let (at, number) = (unit.at(), format!("{:.0}", event.amount.ceil()));
    match event.outcome {
        Outcome::Dodged => return sparks.caption(at, "dodge", palette::MUTED, 11.0),
        Outcome::Immune => return sparks.caption(at, "immune", palette::MUTED, 11.0),
        _ if event.amount == 0.0 && event.absorbed > 0.0 => {
            return sparks.caption(at, "absorbed", palette::MUTED, 11.0);
        }
        Outcome::Critical => sparks.caption(at, &(number + "!"), palette::GOLD, 18.0),
        _ if *unit.faction == Faction::HEROES => sparks.caption(at, &number, palette::HARM, 14.0),
        _ => sparks.caption(at, &number, palette::TEXT, 14.0),
    }
    figure.hurt_at = Some(time.0);
}

fn healed(event: On<Healed>, units: Query<Shown, Without<InSite>>, mut sparks: Sparks) {
    let Ok(unit) = units.get(event.entity) else { return };
    sparks.caption(unit.at(), &format!("+{:.0}", event.amount.ceil()), palette::HEAL, 14.0);
    if let Some(healer) = event.by.filter(|&by| by != event.entity).and_then(|by| units.get(by).ok()) {
        sparks.add(Shape::Thread(unit.at()), healer.at(), palette::HEAL);
    }
}

fn displaced(event: On<Displaced>, units: Query<Shown, Without<InSite>>, mut sparks: Sparks) {
    if let Ok(unit) = units.get(event.entity) {
        sparks.add(Shape::Streak(event.to, unit.unit.radius()), event.from, unit.color());
    }
}

fn refused(event: On<Refused>, units: Query<Shown, Without<InSite>>, mut sparks: Sparks) {
    if let Ok(unit) = units.get(event.entity) {
        sparks.caption(unit.at(), "immune", palette::MUTED, 11.0);
    }
}

fn transformed(event: On<Transformed>, units: Query<Shown, Without<InSite>>, mut sparks: Sparks) {
    if let Ok(unit) = units.get(event.entity) {
        sparks.add(Shape::Blast(1.5), unit.at(), palette::MAGIC);
    }
}

fn called(event: On<Called>, units: Query<Shown, Without<InSite>>, mut sparks: Sparks) {
    if let Ok(unit) = units.get(event.entity) {
        sparks.add(Shape::Ripple(3.0), unit.at(), palette::GOLD);
    }
}

fn answered(event: On<Answered>, units: Query<Shown, Without<InSite>>, mut sparks: Sparks) {
    if let Ok([unit, caller]) = units.get_many([event.entity, event.caller]) {
        sparks.add(Shape::Thread(caller.at()), unit.at(), palette::GOLD);
    }
}

fn emitted(event: On<Emitted>, units: Query<Shown, Without<InSite>>, mut sparks: Sparks) {
    if let Ok(unit) = units.get(event.entity) {
        sparks.caption(unit.at() + Vec2::Y, &event.name.to_uppercase(), palette::HARM, 18.0);
        sparks.add(Shape::Ripple(6.0), unit.at(), palette::HARM);
    }
}

fn state_changed(event: On<StateChanged>, units: Query<Shown, Without<InSite>>, mut sparks: Sparks) {
    let Ok(unit) = units.get(event.entity) else { return };
    match event.reason {
        Reason::Killed => sparks.add(Shape::Shards(3.5 * unit.unit.radius()), unit.at(), unit.color()),
        Reason::Leashed => sparks.caption(unit.at(), "gives up", palette::MUTED, 11.0),
        Reason::Revived | Reason::Respawned => sparks.add(Shape::Blast(1.0), unit.at(), unit.color()),
        _ => {}
    }
}
