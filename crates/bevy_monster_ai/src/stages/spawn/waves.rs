//! Waves.

use super::{Spawner, spawn_dice};
use crate::{
    base::Millis,
    events::Outbox,
    index::Layout,
    tables::SpawnDef,
    world::{RunningWave, Waves},
};

impl Spawner<'_, '_, '_> {
    pub(super) fn run_waves(&mut self, layout: &Layout, waves: &mut Waves, outbox: &mut Outbox) {
        let (Waves { began, requested, timed, running, checked }, clock) = (waves, self.scene.clock);
        let now = clock.now;
        let starts = layout.timed_waves[*checked..].iter().map(|&(start, place)| (place, *began + Millis::from(start)));
        let mut due = Vec::from_iter(starts.take_while(|&(_, at)| at <= now));
        *checked += due.len();
        due.sort_unstable();
        for (place, at) in due {
            let name = &layout.spawns.waves[place].name;
            if timed.insert(name.clone()) {
                // A wave that new tables add after its time starts now, rather than catching up.
                let next_at = if at + clock.length > now { at } else { now };
                running.push(RunningWave { name: name.clone(), next_at, done: 0 });
            }
        }
        running.extend(requested.drain(..).map(|name| RunningWave { name, next_at: now, done: 0 }));
        let mut serial = 0;
        running.retain_mut(|wave| {
            let Some(def) = layout.wave(&wave.name) else {
                let owner = if self.entity.is_some() { "the site has" } else { "the tables have" };
                outbox.fault(self.entity, format!("{owner} no wave `{}`", wave.name));
                return false;
            };
            while wave.done < def.times && wave.next_at <= now {
                serial += 1;
                let mut dice = spawn_dice(&self.scene, &def.name).fork(serial);
                let mut units = def.spawns.iter().flat_map(|group| std::iter::repeat_n(group, group.count as usize));
                let spawn = |group: &SpawnDef| {
                    let spawn_slot = self.spawn_slot(&def.name, false, group.roll(&mut dice));
                    self.spawn(group, spawn_slot, None, &mut dice).is_some()
                };
                if !units.all(spawn) {
                    outbox.fault(None, format!("wave `{}` is cut short: the zone is full", wave.name));
                    return false;
                }
                (wave.done, wave.next_at) = (wave.done + 1, wave.next_at + Millis::from(def.every));
            }
            wave.done < def.times
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn a_wave_comes_at_its_times_and_then_stops() {
        let mut trial = Trial::with_sections(
            r#"waves: [(name: "raid", start: 1, every: 1, times: 2, spawns: [(monster: "ally", at: (50, 0))])]"#,
        );
        let living = [2, 1, 2, 9].map(|steps| {
            trial.run(steps);
            trial.living("ally").len()
        });
        assert_eq!(living, [0, 1, 2, 2]);
    }
}
