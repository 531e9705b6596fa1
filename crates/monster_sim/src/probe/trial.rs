//! One fight of the probe. The player acts only by script lines, so those lines play the same fight again.

use std::time::Duration;

use bevy_monster_ai::{Awareness, LifeState, Order};
use glam::Vec2;

use super::{
    player::{Absence, Attack, Plan, Player},
    subject::{Body, PREY, SETTLING, Subject},
    take::{FIRE, PLAYER, Take, UPSTAIRS, VEIL, list, point},
};
use crate::{
    Scenario,
    fight::{
        Fight,
        event::{Event, EventData, seconds},
        view::View,
    },
    scenario::{labels::Label, limits, script::order},
    stage::cast::Member,
};

/// How many times as long as planned a kill may take, since a player shoots only what it sees.
const OVERTIME: u32 = 4;
/// In seconds: a day.
const LONGEST_FIELD: f64 = 86_400.0;

pub(super) struct Trial<'a> {
    pub base: &'a Scenario,
    pub subject: &'a Subject,
    pub body: &'a Body,
}

impl Trial<'_> {
    /// Whether the monster, with no pack, ever hurts a player who stands at `place` and shoots it.
    pub(super) fn can_do_harm(&self, place: Vec2) -> Result<bool, String> {
        let (time, step) = (self.body.fair_time(0.0), self.base.settings.step);
        let mut take = self.set_up(&self.subject.spawns[..1], place, "", time)?;
        take.hit(Duration::ZERO, PREY.into(), 0.0);
        while take.fight.advance()? {
            if take.fight.events.iter().any(harms_the_player) {
                return Ok(true);
            }
            let Some(full) = take.fight.named(PREY).map(|prey| prey.attrs.hp_max()) else { break };
            take.hit(take.fight.time + step, PREY.into(), full * step.div_duration_f64(time));
        }
        Ok(false)
    }

    /// Plays a trick, this many times as slowly as it takes for a kill not to be fair. If the kill is free, gives its time
    /// and the fields of a scenario that shows it.
    pub(super) fn play(&self, plan: &Plan, slowness: u32) -> Result<Option<(f64, String)>, String> {
        let time = self.body.fair_time(plan.start.distance(self.body.home)) * slowness;
        let mut take = self.set_up(&self.subject.spawns, plan.start, &props(plan.attack, time), time * OVERTIME)?;
        let victim = match plan.attack {
            Attack::Shots(absence) => self.wear_down(&mut take, plan, absence, time)?,
            Attack::OneBlow(which) => pull(&mut take, which, time)?,
            Attack::Field(_) => burn(&mut take, self.body.home, plan.start)?,
        };
        Ok(victim.map(|victim| (take.fight.seconds(), take.fields(&victim))))
    }

    fn set_up(&self, spawns: &[String], start: Vec2, props: &str, duration: Duration) -> Result<Take, String> {
        let faction = self.subject.enemy.as_ref().map_or("heroes", |faction| faction.name());
        let scene = format!(
            "    seed: {},\n{props}    spawns: {},\n    players: [(label: {PLAYER:?}, at: {}, faction: {faction:?})],\n",
            self.base.settings.seed,
            list(spawns),
            point(start),
        );
        let duration = duration.min(self.base.settings.step * limits::STEPS as u32);
        let scenario = self.base.with_fields(&format!("duration: {},\n{scene}", seconds(duration)))?;
        Ok(Take::new(Fight::new(&scenario).with_blows(), scene))
    }

    /// Shoots the prey so that it dies after `time`, until it strikes back or resets.
    fn wear_down(
        &self,
        take: &mut Take,
        plan: &Plan,
        absence: Option<Absence>,
        time: Duration,
    ) -> Result<Option<Label>, String> {
        let shots = time.div_duration_f64(plan.shot_gap.max(plan.ground.step)).ceil();
        let (mut player, mut next_shot, mut shots_left) = (Player::new(plan), Duration::ZERO, shots);
        let (mut now, mut prey_at, mut health) = (Duration::ZERO, self.body.home, None);
        let mut is_away = false;
        loop {
            if let Some(absence) = absence.filter(|absence| absence.is_away_at(now) != is_away) {
                is_away = !is_away;
                if absence.hides { take.hide(now, is_away) } else { take.take_stairs(now, is_away, plan.start) }
            }
            let can_shoot = !is_away || absence.is_some_and(|absence| absence.hides);
            while let Some((since, to)) = player.next_walk(now, prey_at, self.body.speed) {
                take.walk(since, to, plan.speed);
            }
            if next_shot <= now && can_shoot && plan.ground.sees(player.position(now), prey_at) {
                // The first shot only starts the fight. Each later one also undoes any healing.
                let damage = health.map_or(0.0, |(hp, hp_max): (f64, f64)| {
                    shots_left -= 1.0;
                    // The last goes a little past nothing. If a defence softens it, each that follows is twice as hard.
                    let finisher = (hp + hp_max / shots) * 2f64.powi(-shots_left as i32);
                    if shots_left > 0.0 { (hp - hp_max * shots_left / shots).max(0.0) } else { finisher }
                });
                take.hit(now, PREY.into(), damage);
                next_shot = now + plan.shot_gap;
            }
            if !take.fight.advance()? || take.fight.events.iter().any(|event| threatens(event, &take.fight)) {
                return Ok(None);
            }
            let Some(prey) = take.fight.named(PREY) else { return Ok(None) };
            if !prey.combat.is_alive() {
                return Ok((shots_left <= 0.0).then(|| PREY.into()));
            }
            if shots_left < shots && has_reset(&prey, &take.fight.events) {
                return Ok(None);
            }
            now = take.fight.time + plan.ground.step;
            prey_at = prey.movement.leg().last().copied().unwrap_or(prey.movement.position());
            health = Some((prey.attrs.hp(), prey.attrs.hp_max()));
            // Nobody shoots at what runs home.
            if prey.combat.state() != LifeState::Normal {
                next_shot = next_shot.max(now + plan.ground.step);
            }
        }
    }
}

/// The further fields that a scenario needs for an attack that is to kill in this `time`.
fn props(attack: Attack, time: Duration) -> String {
    let stairs = format!("    sites: [(name: {UPSTAIRS:?})],\n");
    match attack {
        Attack::Shots(None) | Attack::OneBlow(_) => String::new(),
        Attack::Shots(Some(Absence { hides: false, .. })) => stairs,
        Attack::Shots(Some(_)) => format!("    kit: (effects: [(name: {VEIL:?}, statuses: Hidden)]),\n"),
        Attack::Field(radius) => {
            let (share, lasts) = (1.0 / seconds(time), seconds(time * OVERTIME).min(LONGEST_FIELD));
            let effect = format!("(name: {FIRE:?}, damage: (hp_max: {share}))");
            let skill =
                format!("(name: {FIRE:?}, effects: Field(effect: {FIRE:?}, radius: {radius}, duration: {lasts}))");
            format!("{stairs}    kit: (\n        effects: [{effect}],\n        skills: [{skill}],\n    ),\n")
        }
    }
}

/// Lays a field on the prey's home, and leaves.
fn burn(take: &mut Take, home: Vec2, stairs: Vec2) -> Result<Option<Label>, String> {
    let text = format!("Cast(unit: {PLAYER:?}, skill: {FIRE:?}, at: {})", point(home));
    take.act(Duration::ZERO, text, order(move |unit| Order::cast_at(unit, FIRE, home)));
    take.fight.advance()?;
    take.take_stairs(take.fight.next_time(), true, stairs);
    while take.fight.advance()? && !take.fight.events.iter().any(harms_the_player) {
        let Some(prey) = take.fight.named(PREY) else { break };
        if !prey.combat.is_alive() {
            let is_its_death =
                |event: &Event| matches!(&event.what, EventData::Died { killer, .. } if is_player(killer));
            return Ok(take.fight.events.iter().any(is_its_death).then(|| PREY.into()));
        }
        if take.fight.time > SETTLING && has_reset(&prey, &take.fight.events) {
            break;
        }
    }
    Ok(None)
}

/// Kills one of the group at a blow. That is free if the rest take no notice for a `time`.
fn pull(take: &mut Take, which: f32, time: Duration) -> Result<Option<Label>, String> {
    let is_monster = |unit: &View| *unit.member.label != *PLAYER && unit.combat.is_alive();
    let mut victim = None;
    while take.fight.advance()? {
        let monsters: Vec<_> = take.fight.units().filter(is_monster).collect();
        let is_after_it = |it: &View| it.target().is_some() || it.combat.awareness() == Awareness::Searching;
        let is_noticed = monsters.iter().any(is_after_it);
        if is_noticed || monsters.is_empty() || take.fight.events.iter().any(harms_the_player) {
            break;
        }
        if take.fight.time >= SETTLING + time {
            return Ok(
                victim.filter(|label: &Label| take.fight.named(label).is_none_or(|unit| !unit.combat.is_alive()))
            );
        }
        if victim.is_none() && take.fight.time >= SETTLING {
            let chosen = &monsters[(which * monsters.len() as f32) as usize % monsters.len()];
            let (label, health) = (chosen.member.label.clone(), chosen.attrs.hp_max());
            take.hit(take.fight.next_time(), label.clone(), health + 1.0);
            victim = Some(label);
        }
    }
    Ok(None)
}

fn is_player(unit: &Option<Member>) -> bool {
    unit.as_ref().is_some_and(|unit| *unit.label == *PLAYER)
}

fn harms_the_player(event: &Event) -> bool {
    match &event.what {
        EventData::Damaged { amount, .. } => is_player(&event.unit) && *amount > 0.0,
        EventData::EffectChanged { effect, .. } => is_player(&event.unit) && *effect.0 != *VEIL,
        EventData::SkillUsed { target, .. } => is_player(target),
        _ => false,
    }
}

/// Whether a monster strikes at the player, or begins to: to dodge a wind-up or a cast is a fair win.
fn threatens(event: &Event, fight: &Fight) -> bool {
    match &event.what {
        EventData::Damaged { .. } => is_player(&event.unit),
        EventData::Attacked { target, .. } => is_player(target),
        EventData::WindingUp { target, footprint, .. } => {
            let place = fight.named(PLAYER).map(|player| player.position());
            is_player(target) || footprint.zip(place).is_some_and(|(area, place)| area.contains(place))
        }
        _ => harms_the_player(event),
    }
}

fn has_reset(prey: &View, events: &[Event]) -> bool {
    let is_its_reset = |event: &Event| {
        let is_its = event.unit.as_ref().is_some_and(|unit| unit.index == prey.member.index);
        is_its && matches!(&event.what, EventData::Healed { cause: Some(cause), .. } if *cause.0 == *"reset")
    };
    events.iter().any(is_its_reset) || !prey.combat.is_in_combat() && prey.attrs.hp() >= prey.attrs.hp_max()
}
