//! Waves.

use super::{Spawner, spawn_dice};
use crate::{
    scratch::Outbox,
    tables::{SpawnDef, WaveDef},
    zone::{Millis, RunningWave, Waves},
};

impl Spawner<'_, '_, '_> {
    pub(super) fn run_waves(&mut self, defs: &[WaveDef], waves: &mut Waves, outbox: &mut Outbox) {
        let (Waves { began, requested, timed, running }, clock) = (waves, self.scene.clock);
        let now = clock.now;
        for def in defs {
            if let Some(next_at) = def.start.map(|start| *began + Millis::from(start)).filter(|&at| at <= now)
                && timed.insert(def.name.clone())
            {
                // A wave that new tables add after its time starts now, rather than catching up.
                let next_at = if next_at + clock.length > now { next_at } else { now };
                running.push(RunningWave { name: def.name.clone(), next_at, done: 0 });
            }
        }
        running.extend(requested.drain(..).map(|name| RunningWave { name, next_at: now, done: 0 }));
        let mut serial = 0;
        running.retain_mut(|wave| {
            let Some(def) = defs.iter().find(|def| def.name == wave.name) else {
                let owner = if self.entity.is_some() { "the site has" } else { "the tables have" };
                outbox.fault(self.entity, format!("{owner} no wave `{}`", wave.name));
                return false;
            };
            while wave.done < def.times && wave.next_at <= now {
                serial += 1;
                let mut dice = spawn_dice(&self.scene, &def.name).fork(serial);
                let mut units = def.spawns.iter().flat_map(|group| std::iter::repeat_n(group, group.count as usize));
                let spawn = |group: &SpawnDef| {
                    let seat = self.seat(&def.name, false, group.roll(&mut dice));
                    self.spawn(group, seat, None, &mut dice).is_some()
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
