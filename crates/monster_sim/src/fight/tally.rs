//! What each unit did over a fight.

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{Answered, Called, Damaged, Died, Healed, Spawned};

use crate::stage::cast::Cast;

#[derive(Clone, Debug, Default)]
pub(crate) struct Score {
    /// By skill or effect, in order; `None` is plain attacks and scripted hits.
    pub dealt: Vec<(Option<Arc<str>>, f64)>,
    pub taken: f64,
    pub healing: f64,
    pub kills: u64,
    pub deaths: u64,
}

impl Score {
    pub(crate) fn damage(&self) -> f64 {
        self.dealt.iter().fold(0.0, |sum, (_, amount)| sum + amount)
    }
}

#[derive(Resource, Clone, Default)]
pub(crate) struct Tally {
    /// By a member's index.
    pub scores: Vec<Score>,
    pub spawns: usize,
    pub respawns: usize,
    pub calls: usize,
    pub answers: usize,
    pub deaths: usize,
}

impl Tally {
    /// Gives a score of nothing to each of so many units that has none.
    pub(super) fn enrol(&mut self, units: usize) {
        self.scores.resize_with(units.max(self.scores.len()), Score::default);
    }

    #[inline]
    fn of(&mut self, cast: &Cast, unit: impl Into<Option<Entity>>) -> Option<&mut Score> {
        let index = cast.index_of(unit.into()?)?;
        if index >= self.scores.len() {
            self.enrol(cast.members.len());
        }
        self.scores.get_mut(index)
    }
}

pub(super) fn keep(app: &mut App) {
    app.init_resource::<Tally>()
        .add_observer(count_spawn)
        .add_observer(|_: On<Called>, mut tally: ResMut<Tally>| tally.calls += 1)
        .add_observer(|_: On<Answered>, mut tally: ResMut<Tally>| tally.answers += 1)
        .add_observer(count_death)
        .add_observer(score_damage)
        .add_observer(score_healing);
}

fn count_spawn(spawned: On<Spawned>, mut tally: ResMut<Tally>) {
    tally.spawns += 1;
    tally.respawns += usize::from(spawned.respawned);
}

fn count_death(died: On<Died>, cast: Res<Cast>, mut tally: ResMut<Tally>) {
    tally.deaths += 1;
    tally.of(&cast, died.entity).into_iter().for_each(|victim| victim.deaths += 1);
    tally.of(&cast, died.killer).into_iter().for_each(|killer| killer.kills += 1);
}

fn score_damage(hit: On<Damaged>, cast: Res<Cast>, tally: ResMut<Tally>) {
    let (tally, &Damaged { entity, by, amount, ref cause, .. }) = (tally.into_inner(), hit.event());
    tally.of(&cast, entity).into_iter().for_each(|victim| victim.taken += amount);
    let Some(Score { dealt, .. }) = tally.of(&cast, by) else { return };
    match dealt.iter_mut().find(|(known, _)| known == cause) {
        Some((_, sum)) => *sum += amount,
        None => dealt.insert(dealt.partition_point(|(known, _)| known < cause), (cause.clone(), amount)),
    }
}

fn score_healing(healed: On<Healed>, cast: Res<Cast>, mut tally: ResMut<Tally>) {
    tally.of(&cast, healed.by).into_iter().for_each(|healer| healer.healing += healed.amount);
}
