//! One pass over the units that are due, on one thread or many, with the same result.

use bevy_ecs::{
    entity::Entities,
    prelude::*,
    query::{QueryItem, ROQueryItem},
    system::SystemParam,
};

use smallvec::SmallVec;

use super::{Agenda, Columns, Duty, Enrolled, Wake, bits};
use crate::{
    base::{MonsterAiSettings, UnitRef},
    index::{Scene, Senses},
    unit::Unit,
    world::{SiteId, Sites},
};

/// What the units of a pass decide that reaches beyond their own components, in the order of their ids.
#[cfg_attr(not(feature = "parallel"), allow(dead_code))]
pub(crate) trait Output: Default + Send + 'static {
    /// Makes room for what a pass usually finds, which is quicker than growing to it.
    fn make_room(&mut self) {}

    /// Adds what another thread has found.
    fn append(&mut self, other: Self);

    /// Restores the order after that. One unit's items all come from one thread, and keep their order.
    fn sort(&mut self);
}

impl<T: Send + 'static> Output for Vec<(UnitRef, T)> {
    fn make_room(&mut self) {
        self.reserve(128);
    }

    fn append(&mut self, other: Self) {
        self.extend(other);
    }

    fn sort(&mut self) {
        self.sort_by_key(|(who, _)| who.id);
    }
}

impl<A: Output, B: Output> Output for (A, B) {
    fn make_room(&mut self) {
        self.0.make_room();
        self.1.make_room();
    }

    fn append(&mut self, other: Self) {
        self.0.append(other.0);
        self.1.append(other.1);
    }

    fn sort(&mut self) {
        self.0.sort();
        self.1.sort();
    }
}

type Row<D> = (&'static Unit, D);

/// A query over the units that are due, with the components `D`. It passes over disabled units, and over those of a site that
/// stands still, which are woken when that ends. `Duty::Leaving` visits them anyway.
#[derive(SystemParam)]
pub(crate) struct Pass<'w, 's, D: Columns + 'static> {
    units: Query<'w, 's, Row<D>>,
    pub agenda: ResMut<'w, Agenda>,
    entities: &'w Entities,
    sites: Res<'w, Sites>,
    settings: Res<'w, MonsterAiSettings>,
}

impl<'s, D: Columns> Pass<'_, 's, D> {
    /// Calls `decide` for each unit that is due for `duty`, on several threads if there are many. Its answer says when the
    /// duty next needs that unit.
    pub(crate) fn run<O: Output>(
        &mut self,
        senses: &Senses,
        duty: Duty,
        decide: impl Fn(&Scene, &Unit, QueryItem<'_, 's, D>, &mut O) -> Wake + Sync,
    ) -> O {
        self.run_into(O::default(), senses, duty, decide)
    }

    /// As [`Self::run`], adding to the end of an output.
    pub(crate) fn run_into<O: Output>(
        &mut self,
        mut out: O,
        senses: &Senses,
        duty: Duty,
        decide: impl Fn(&Scene, &Unit, QueryItem<'_, 's, D>, &mut O) -> Wake + Sync,
    ) -> O {
        if !self.agenda.may_have_any(duty) {
            return out;
        }
        out.make_room();
        #[cfg(feature = "parallel")]
        if let Some(found) = self.run_on_threads(senses, duty, &decide) {
            out.append(found);
            return out;
        }
        let mut scene = senses.scene(SiteId::MAIN);
        self.each(
            duty,
            #[inline(always)]
            |unit, parts, _| {
                if scene.roster.site != unit.site {
                    scene = senses.scene(unit.site);
                }
                decide(&scene, unit, parts, &mut out)
            },
        );
        out
    }

    /// As [`Self::run`] on one thread, for a visit that changes more than its unit.
    pub(crate) fn each(&mut self, duty: Duty, mut visit: impl FnMut(&Unit, QueryItem<'_, 's, D>, &mut Agenda) -> Wake) {
        if !self.agenda.may_have_any(duty) {
            return;
        }
        let (agenda, sites, skipping) = (&mut *self.agenda, &*self.sites, self.settings.skipping);
        let skips_sites = duty != Duty::Leaving && sites.all().any(|site| sites.is_still(site));
        let entities = self.entities;
        let is_still = |unit: &Unit| skips_sites && sites.is_still(unit.site);
        lend(&mut self.units, entities, |units| match units {
            Lent::Tables(tables, _) => agenda.go_through(
                duty,
                skipping,
                #[inline(always)]
                |place, agenda| {
                    loop {
                        let unit = &mut agenda.units[place];
                        let [table, row] = unit.found_at.map(|number| number as usize);
                        if let Some(Some(rows)) = tables.get_mut(table)
                            && rows.0.get(row).is_some_and(|found| unit.is(found))
                        {
                            let (unit, parts) = <Row<D>>::row(rows, row);
                            break if is_still(unit) { Wake::Never } else { visit(unit, parts, agenda) };
                        }
                        if !unit.find_again(entities) {
                            break Wake::Never;
                        }
                    }
                },
            ),
            Lent::OneByOne(units) => agenda.go_through(duty, skipping, |place, agenda| {
                let unit = agenda.units[place];
                let found = units.get_mut(entities.resolve_from_index(unit.entity)).ok();
                let found = found.filter(|(found, _)| unit.is(found) && !is_still(found));
                found.map_or(Wake::Never, |(unit, parts)| visit(unit, parts, agenda))
            }),
        });
    }

    /// For many looks at units in any order.
    pub(crate) fn lend<R>(&mut self, work: impl FnOnce(&mut Lent<'_, '_, 's, D>, &mut Agenda) -> R) -> R {
        lend(&mut self.units, self.entities, |units| work(units, &mut self.agenda))
    }

    /// Each thread takes some rows of the tables. `None` if that is not worth it.
    #[cfg(feature = "parallel")]
    fn run_on_threads<O: Output>(
        &mut self,
        senses: &Senses,
        duty: Duty,
        decide: &(impl Fn(&Scene, &Unit, QueryItem<'_, 's, D>, &mut O) -> Wake + Sync),
    ) -> Option<O> {
        /// With fewer units to visit, waking the pool and joining the results cost more than they save.
        const FEWEST: usize = 4096;
        /// The threads look at every row to see if it is due, so one in this many must be.
        const SPARSEST: usize = 32;

        let pool =
            bevy_tasks::ComputeTaskPool::try_get().filter(|pool| self.settings.parallel && pool.thread_num() > 1)?;
        let (agenda, sites, units) = (&*self.agenda, &*self.sites, self.agenda.places.len());
        if agenda.count([duty]) < FEWEST.max(units / SPARSEST) {
            return None;
        }
        let mut tables = Vec::from_iter(self.units.contiguous_iter_mut().ok()?.map(<Row<D>>::table));
        let visit = |mut rows: <Row<D> as Columns>::Rows<'_>| {
            let (mut out, mut wakes) = (O::default(), Vec::new());
            for (row, unit) in rows.0.iter().enumerate() {
                if agenda.is_due(unit.who.id, duty) && !sites.is_still(unit.site) {
                    let wake = decide(&senses.scene(unit.site), unit, <Row<D>>::row(&mut rows, row).1, &mut out);
                    wakes.push((agenda.places[unit.who.id.row()] as usize, wake));
                }
            }
            (out, wakes)
        };
        let results = pool.scope(|scope| {
            let rows_of_a_task = units.div_ceil(4 * pool.thread_num());
            for mut rest in tables.iter_mut().map(<Row<D>>::rows) {
                while !rest.0.is_empty() {
                    let count = rows_of_a_task.min(rest.0.len());
                    let (rows, visit) = (<Row<D>>::split_off(&mut rest, count), &visit);
                    scope.spawn(async move { visit(rows) });
                }
            }
        });
        let (agenda, mut all) = (&mut *self.agenda, O::default());
        if self.settings.skipping {
            agenda.pages.iter_mut().for_each(|page| page.due[duty as usize] = 0);
        }
        for (out, wakes) in results {
            all.append(out);
            for (place, wake) in wakes.into_iter().filter(|_| self.settings.skipping) {
                match wake {
                    Wake::NextStep => agenda.pages[place / 64].due[duty as usize] |= 1 << (place % 64),
                    _ => agenda.put_off(duty, place, wake),
                }
            }
        }
        all.sort();
        Some(all)
    }

    pub(crate) fn get(&self, entity: Entity) -> Option<(&Unit, ROQueryItem<'_, 's, D>)> {
        self.units.get(entity).ok()
    }

    /// For more work on a unit that this step's pass has left due.
    pub(crate) fn get_mut(&mut self, entity: Entity) -> Option<(&Unit, QueryItem<'_, 's, D>)> {
        self.units.get_mut(entity).ok()
    }
}

impl Agenda {
    /// Empties a list, and visits the roster rows that were on it. Their units may be disabled, stand still or have gone.
    pub(crate) fn take_rows(&mut self, duty: Duty, mut visit: impl FnMut(usize)) {
        self.go_through(duty, true, |place, agenda| {
            if agenda.units[place].row != Enrolled::GONE {
                visit(agenda.units[place].row as usize);
            }
            Wake::Never
        });
    }

    /// Visits the units that are due by their places, and takes each off the list until its answer says.
    #[inline(always)]
    fn go_through(&mut self, duty: Duty, skipping: bool, mut visit: impl FnMut(usize, &mut Self) -> Wake) {
        let mut left = 0;
        self.busy &= !(1 << duty as u32);
        for page in 0..self.pages.len() {
            let due = self.pages[page].due[duty as usize];
            if due == 0 {
                continue;
            }
            for place in bits(due).map(|bit| 64 * page + usize::from(bit)) {
                let wake = visit(place, self);
                #[cfg(test)]
                {
                    self.visits += 1;
                }
                if !matches!(wake, Wake::NextStep) && skipping {
                    self.put_off(duty, place, wake);
                }
            }
            left |= self.pages[page].due[duty as usize];
        }
        self.busy |= u32::from(left != 0) << duty as u32;
    }
}

impl Enrolled {
    #[inline(always)]
    fn is(&self, unit: &Unit) -> bool {
        unit.who.id.row() as u32 == self.row
    }

    /// Asks Bevy where its components are, and says whether that is news.
    #[cold]
    fn find_again(&mut self, entities: &Entities) -> bool {
        let found =
            locate(entities, entities.resolve_from_index(self.entity)).map(|(table, row)| [table as u32, row as u32]);
        found.is_some_and(|found| std::mem::replace(&mut self.found_at, found) != found)
    }
}

/// An entity's table, and its row in that.
#[inline(always)]
fn locate(entities: &Entities, entity: Entity) -> Option<(usize, usize)> {
    entities.get_spawned(entity).ok().map(|at| (at.table_id.as_usize(), at.table_row.index()))
}

/// The components of all units, lent for some work.
pub(crate) enum Lent<'a, 'w, 's, D: Columns + 'static> {
    /// By their numbers.
    Tables(Vec<Option<<Row<D> as Columns>::Rows<'a>>>, &'a Entities),
    /// A game may disable entities with a sparse component, and Bevy then lends no whole tables.
    OneByOne(&'a mut Query<'w, 's, Row<D>>),
}

#[inline(always)]
fn lend<'w, 's, D: Columns + 'static, R>(
    units: &mut Query<'w, 's, Row<D>>,
    entities: &Entities,
    work: impl FnOnce(&mut Lent<'_, 'w, 's, D>) -> R,
) -> R {
    let mut held = SmallVec::<[_; 16]>::new();
    let mut lent = if units.contiguous_iter_mut().is_ok() {
        held.extend(units.contiguous_iter_mut().into_iter().flatten().map(<Row<D>>::table));
        let mut tables = Vec::with_capacity(32);
        for rows in held.iter_mut().rev().map(<Row<D>>::rows) {
            if let Some((table, _)) = rows.0.first().and_then(|unit| locate(entities, unit.who.entity)) {
                tables.resize_with(tables.len().max(table + 1), || None);
                tables[table] = Some(rows);
            }
        }
        Lent::Tables(tables, entities)
    } else {
        Lent::OneByOne(units)
    };
    work(&mut lent)
}

impl<'s, D: Columns> Lent<'_, '_, 's, D> {
    /// `None` if the unit has gone, or is disabled.
    #[inline(always)]
    pub(crate) fn with<R>(&mut self, who: UnitRef, work: impl FnOnce(&Unit, QueryItem<'_, 's, D>) -> R) -> Option<R> {
        match self {
            Self::Tables(tables, entities) => {
                let (table, row) = locate(entities, who.entity)?;
                let (unit, parts) = <Row<D>>::row(tables.get_mut(table)?.as_mut()?, row);
                if unit.who.id.is(who.id) { Some(work(unit, parts)) } else { None }
            }
            Self::OneByOne(units) => {
                std::hint::cold_path();
                let (unit, parts) = units.get_mut(who.entity).ok()?;
                if unit.who.id.is(who.id) { Some(work(unit, parts)) } else { None }
            }
        }
    }
}
