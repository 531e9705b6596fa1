//! A fight of the probe, and the script lines that play it again.

use std::time::Duration;

use bevy_monster_ai::{DamageKind, Order};
use glam::Vec2;

use crate::{
    fight::{Fight, event::seconds},
    scenario::{
        labels::Label,
        script::{Action, Cue, UnitAction, order},
    },
    text::round,
};

pub(super) const PLAYER: &str = "player";
/// The names of the site that the stairs lead to, and of what the player has in its kit.
pub(super) const UPSTAIRS: &str = "upstairs";
pub(super) const VEIL: &str = "probe's veil";
pub(super) const FIRE: &str = "probe's fire";

/// A fight, and the script that has been played in it so far.
pub(super) struct Take {
    pub fight: Fight,
    /// The fields that set the scene.
    scene: String,
    script: Vec<String>,
}

impl Take {
    pub(super) fn new(fight: Fight, scene: String) -> Self {
        Self { fight, scene, script: Vec::new() }
    }

    pub(super) fn walk(&mut self, time: Duration, to: Vec2, speed: f32) {
        self.act(
            time,
            format!("Walk(unit: {PLAYER:?}, to: {}, speed: {speed})", point(to)),
            UnitAction::Walk { to, speed },
        );
    }

    pub(super) fn take_stairs(&mut self, time: Duration, up: bool, at: Vec2) {
        let (name, site) = if up { (UPSTAIRS, Some(0)) } else { ("main", None) };
        let text = format!("Teleport(unit: {PLAYER:?}, to: {}, site: {name:?})", point(at));
        self.act(time, text, UnitAction::Teleport(at, Some(site)));
    }

    pub(super) fn hide(&mut self, time: Duration, hides: bool) {
        let (word, deed) = if hides {
            ("AddEffect", order(|unit| Order::add_effect(unit, VEIL)))
        } else {
            ("RemoveEffect", order(|unit| Order::remove_effect(unit, VEIL)))
        };
        self.act(time, format!("{word}(unit: {PLAYER:?}, effect: {VEIL:?})"), deed);
    }

    /// Has the player do something, which a script writes as `text`.
    pub(super) fn act(&mut self, time: Duration, text: String, deed: UnitAction) {
        self.cue(time, text);
        self.fight.add_cue(Cue { time, action: Action::Unit { unit: PLAYER.into(), by: None, deed } });
    }

    pub(super) fn hit(&mut self, time: Duration, target: Label, damage: f64) {
        let damage = (damage * 1e3).floor().min(1e18) / 1e3;
        self.cue(time, format!("Hit(by: {PLAYER:?}, target: {target:?}, damage: {damage})"));
        let action = Action::Unit {
            unit: target,
            by: Some(PLAYER.into()),
            deed: UnitAction::Hit(DamageKind::Pure, damage, None),
        };
        self.fight.add_cue(Cue { time, action });
    }

    fn cue(&mut self, time: Duration, action: String) {
        self.script.push(format!("(time: {}, action: {action})", round(seconds(time), 3)));
    }

    pub(super) fn fields(&self, victim: &str) -> String {
        let expect = [
            format!("(sometime: All, event: Died, unit: {victim:?})"),
            format!("(never: All, event: Damaged, unit: {PLAYER:?})"),
        ];
        let (duration, script) = (self.fight.seconds(), list(&self.script));
        format!("    duration: {duration},\n{}    script: {script},\n    expect: {},\n", self.scene, list(&expect))
    }
}

pub(super) fn list(lines: &[String]) -> String {
    format!("[\n{}    ]", String::from_iter(lines.iter().map(|line| format!("        {line},\n"))))
}

/// With every digit, so that it is read back as it was.
pub(super) fn point(point: Vec2) -> String {
    format!("({}, {})", point.x, point.y)
}
