//! What each unit did over a fight.

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::{entity::EntityHashMap, prelude::*};
use bevy_monster_ai::{Answered, Called, Damaged, Died, Healed, Spawned};

use crate::stage::cast::Member;

#[derive(Clone, Debug, Default)]
pub(crate) struct Score {
    /// By plain attacks and scripted hits, if it has made any.
    dealt_plainly: Option<f64>,
    /// By skill or effect, in order.
    dealt_by_name: Vec<(Arc<str>, f64)>,
    pub taken: f64,
    pub healing: f64,
    pub kills: u64,
    pub deaths: u64,
}

impl Score {
    /// By skill or effect, in order; `None` is plain attacks and scripted hits.
    pub(crate) fn dealt(&self) -> impl Iterator<Item = (Option<&str>, f64)> {
        let named = self.dealt_by_name.iter().map(|(name, amount)| (Some(&**name), *amount));
        self.dealt_plainly.map(|amount| (None, amount)).into_iter().chain(named)
    }

    pub(crate) fn damage(&self) -> f64 {
        self.dealt().fold(0.0, |sum, (_, amount)| sum + amount)
    }
}

#[derive(Resource, Default)]
pub(crate) struct Tally {
    scores: Vec<Score>,
    /// Each unit's place among those.
    places: EntityHashMap<usize>,
    /// By entity index, the latest of those, which is quicker to find.
    latest: Vec<(Entity, usize)>,
    /// That of a unit which has done and suffered nothing.
    nothing: Score,
    pub spawns: usize,
    pub respawns: usize,
    pub calls: usize,
    pub answers: usize,
    pub deaths: usize,
}

impl Tally {
    pub(crate) fn score(&self, member: &Member) -> &Score {
        self.places.get(&member.entity).map_or(&self.nothing, |&place| &self.scores[place])
    }

    #[inline(always)]
    fn of(&mut self, unit: Entity) -> &mut Score {
        let latest = self.latest.get(unit.index_u32() as usize).filter(|(known, _)| *known == unit);
        let place = latest.map(|&(_, place)| place).unwrap_or_else(|| self.find(unit));
        &mut self.scores[place]
    }

    #[cold]
    fn find(&mut self, unit: Entity) -> usize {
        let (index, place) = (unit.index_u32() as usize, *self.places.entry(unit).or_insert(self.scores.len()));
        self.scores.resize_with(self.places.len(), Score::default);
        self.latest.resize(self.latest.len().max(index + 1), (Entity::PLACEHOLDER, 0));
        self.latest[index] = (unit, place);
        place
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

fn count_death(died: On<Died>, mut tally: ResMut<Tally>) {
    tally.deaths += 1;
    tally.of(died.entity).deaths += 1;
    died.killer.into_iter().for_each(|killer| tally.of(killer).kills += 1);
}

fn score_damage(hit: On<Damaged>, tally: ResMut<Tally>) {
    let (tally, &Damaged { entity, by, amount, ref cause, .. }) = (tally.into_inner(), hit.event());
    tally.of(entity).taken += amount;
    let Some(Score { dealt_plainly, dealt_by_name, .. }) = by.map(|by| tally.of(by)) else { return };
    let Some(cause) = cause else { return *dealt_plainly.get_or_insert(0.0) += amount };
    match dealt_by_name.binary_search_by(|(known, _)| known.cmp(cause)) {
        Ok(place) => dealt_by_name[place].1 += amount,
        Err(place) => dealt_by_name.insert(place, (cause.clone(), amount)),
    }
}

fn score_healing(healed: On<Healed>, mut tally: ResMut<Tally>) {
    healed.by.into_iter().for_each(|by| tally.of(by).healing += healed.amount);
}
