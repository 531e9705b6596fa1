//! Making the index agree with the state: for one unit, or for all.

use bevy_app::App;
use bevy_ecs::{
    archetype::Archetype, entity_disabling::DefaultQueryFilters, prelude::*, query::QueryData, system::SystemParam,
    world::DeferredWorld,
};
use bevy_platform::collections::HashSet;

use super::{
    agenda::{Agenda, Duty},
    bodies::Bodies,
    groups,
    kinds::KindCache,
    layout::Layout,
    roster::{Presence, Roster, Standing},
};
use crate::{
    base::{MonsterAiSettings, UnitRef},
    events::{Outbox, run},
    tables::Faction,
    unit::{
        Attacks, BattleMove, CombatState, DesiredVelocity, GameHealth, GameHits, KeepCorpse, Manual, MonAttrs, Summon,
        Unit,
    },
    world::{Pending, PerSite, Sites},
};

/// The radius, in table units, above which a body is kept apart as a large one.
const LARGEST_USUAL: f32 = 1.0;

/// The settings that the index was built with.
#[derive(Resource, Default)]
struct BuiltWith(MonsterAiSettings);

pub(crate) fn install(app: &mut App) {
    groups::install(app);
    let unit = app.world_mut().register_component::<Unit>();
    app.init_resource::<KindCache>()
        .init_resource::<Roster>()
        .init_resource::<PerSite<Layout>>()
        .init_resource::<BuiltWith>()
        .init_resource::<Agenda>()
        .insert_resource(Bodies::new(1.0))
        .add_observer(forget_unit)
        .add_observer(move |added: On<Add<Markers>>, world: DeferredWorld| {
            // A new unit is woken when it is placed.
            if !added.trigger().components.contains(&unit) {
                wake(world, added.entity);
            }
        })
        .add_observer(|removed: On<Remove<Markers>>, world: DeferredWorld| {
            if removed.trigger().new_archetype.is_some() {
                wake(world, removed.entity);
            }
        });
    // A first run, while the plugin is built, makes queries that see disabled units: see `plugin::seeing_disabled`.
    describe(app.world_mut(), Entity::PLACEHOLDER);
    rebuild(app.world_mut());
}

/// The components that come and go on a unit, and that change what passes do with it.
type Markers = (DesiredVelocity, GameHealth, GameHits, KeepCorpse, Summon);

fn wake(mut world: DeferredWorld, entity: Entity) {
    if let Some(id) = world.get::<Unit>(entity).map(Unit::id) {
        world.resource_mut::<Agenda>().wake_fully(id);
    }
}

fn forget_unit(gone: On<Discard<Unit>>, mut world: DeferredWorld) {
    if let Some(id) = world.get::<Unit>(gone.entity).map(Unit::id)
        && let Some(mut roster) = world.get_resource_mut::<Roster>()
    {
        roster.release(UnitRef { id, entity: gone.entity });
    }
}

#[derive(QueryData)]
struct Indexed {
    unit: &'static Unit,
    faction: &'static Faction,
    attrs: &'static MonAttrs,
    attacks: &'static Attacks,
    combat: &'static CombatState,
    movement: &'static BattleMove,
    manual: Has<Manual>,
    archetype: &'static Archetype,
}

#[derive(SystemParam)]
struct Describer<'w> {
    roster: ResMut<'w, Roster>,
    kinds: ResMut<'w, KindCache>,
    outbox: ResMut<'w, Outbox>,
    agenda: ResMut<'w, Agenda>,
    filters: Option<Res<'w, DefaultQueryFilters>>,
}

impl Describer<'_> {
    /// Says whether the unit is disabled.
    fn describe(&mut self, item: &IndexedItem) -> bool {
        let (who, mut faults) = (item.unit.who, Vec::new());
        let faction = self.kinds.faction(item.faction, &mut faults);
        for fault in faults {
            self.outbox.fault(who.entity, fault);
        }
        let disabled = is_disabled(self.filters.as_deref(), item.archetype);
        let standing = Standing { faction, is_turned: item.attacks.is_turned(), manual: item.manual, disabled };
        self.roster.describe(item.unit, item.attrs, standing);
        self.roster.show_target(who.id, item.combat.target);
        self.agenda.wake_fully(who.id);
        disabled
    }
}

/// Takes in a unit's kind and faction, when it is built and whenever they change.
pub(crate) fn describe(world: &mut World, entity: Entity) {
    fn one(In(entity): In<Entity>, mut describer: Describer, units: Query<Indexed>) {
        if let Ok(item) = units.get(entity) {
            describer.describe(&item);
            describer.roster.depend_on_all(item.unit.who.id, item.combat, item.attrs, item.attacks);
        }
    }
    run(world, one, entity);
}

/// As [`describe`], for a unit that has just been admitted to the roster, and whose entity is about to get these parts.
pub(crate) fn describe_new(world: &mut World, unit: &Unit, attrs: &MonAttrs, faction: &Faction) {
    let (who, mut faults) = (unit.who, Vec::new());
    let faction = world.resource_mut::<KindCache>().faction(faction, &mut faults);
    faults.into_iter().for_each(|fault| world.resource_mut::<Outbox>().fault(who.entity, fault));
    let Ok(entity) = world.get_entity(who.entity) else { return };
    let (manual, disabled) = (entity.contains::<Manual>(), is_disabled(world.get_resource(), entity.archetype()));
    world.resource_mut::<Roster>().describe(unit, attrs, Standing { faction, is_turned: false, manual, disabled });
    let mut agenda = world.resource_mut::<Agenda>();
    agenda.enrol(who);
    // Placing it wakes it for the rest.
    agenda.wake(who.id, [Duty::Sense]);
}

fn is_disabled(filters: Option<&DefaultQueryFilters>, archetype: &Archetype) -> bool {
    filters.is_some_and(|filters| filters.disabling_ids().any(|id| archetype.contains(id)))
}

/// Makes all that is derived afresh, and wakes every unit. Only each unit's row in the roster stays, and the
/// index of groups, which follows its components.
pub(crate) fn rebuild(world: &mut World) {
    fn all(
        mut describer: Describer,

        mut bodies: ResMut<Bodies>,
        mut built_with: ResMut<BuiltWith>,
        settings: Res<MonsterAiSettings>,
        pending: Res<Pending>,
        sites: Res<Sites>,
        units: Query<Indexed>,
    ) {
        let cell_size = describer.kinds.cell_size();
        describer.roster.reset(&describer.kinds.tables, cell_size, LARGEST_USUAL * describer.kinds.scale);
        (*describer.agenda, built_with.0) = (Agenda::of(&describer.roster), settings.clone());
        describer.roster.with_new_bodies.extend(sites.all());
        *bodies = Bodies::new(settings.valid_scale());

        let unplaced = pending.unplaced.values().map(|new| new.who);
        let absent: HashSet<_> = unplaced.chain(pending.leaving.iter().copied()).map(|who| who.id).collect();
        for item in units.iter().sort_by_key::<&Unit, _>(|unit| unit.who) {
            let who = item.unit.who;
            let disabled = describer.describe(&item);
            describer.roster.publish(who.id, item.movement);
            if !absent.contains(&who.id) {
                describer.roster.set_presence(who.id, Presence::of(&item.unit.kind, item.combat, disabled, &settings));
            }
        }
        for item in &units {
            describer.roster.depend_on_all(item.unit.who.id, item.combat, item.attrs, item.attacks);
        }
    }
    *world.resource_mut() = groups::Groups::default();
    run(world, all, ());
}

/// Rebuilds the index if the game has changed a setting, since any of them may matter to a unit that is being skipped.
pub(crate) fn follow_settings(world: &mut World) {
    if world.resource::<BuiltWith>().0 != *world.resource::<MonsterAiSettings>() {
        rebuild(world);
    }
}
