//! Sets a scene in a few lines.

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::relationship::RelationshipHookMode;
pub(crate) use bevy_ecs::{entity_disabling::Disabled, prelude::*};
pub(crate) use bevy_monster_ai::*;
use bevy_reflect::PartialReflect;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy, Virtual};
pub(crate) use bevy_transform::components::Transform;
pub(crate) use glam::{Vec2, vec2};

/// Every event of one type, with its time in seconds.
#[derive(Resource)]
struct Log<E>(Vec<(f32, E)>);

/// A line for each event about a unit, in order, since they were last taken.
#[derive(Resource, Default)]
struct News(Vec<String>);

/// A disabling component of the game's own, once it is registered as one.
#[derive(Component, Clone)]
#[component(storage = "SparseSet")]
pub(crate) struct Offstage;

/// An entity as one of Bevy's scenes holds it.
pub(crate) struct Reflected {
    pub parts: Vec<Box<dyn PartialReflect>>,
    transform: Transform,
}

pub(crate) struct Scene {
    pub app: App,
}

/// A scene whose tables have one monster, `"m"`, with these fields.
pub(crate) fn with_monster(fields: &str) -> Scene {
    with_tables(&format!(r#"monsters: [(id: 1, name: "m", {fields})]"#))
}

pub(crate) fn with_tables(sections: &str) -> Scene {
    with_plugin(MonsterAiPlugin::new(tables(sections)))
}

pub(crate) fn tables(sections: &str) -> Tables {
    Tables::parse(&format!("({sections})")).unwrap()
}

pub(crate) fn with_plugin(plugin: MonsterAiPlugin) -> Scene {
    fn log<E: Event + Clone>(app: &mut App) {
        app.insert_resource(Log::<E>(Vec::new()));
        app.add_observer(|event: On<E>, clock: Res<MonsterAiClock>, mut log: ResMut<Log<E>>| {
            log.0.push((clock.time().as_secs_f32(), event.event().clone()));
        });
    }
    fn note<E: EntityEvent>(event: On<E>, units: Query<&Unit, Allow<Disabled>>, mut news: ResMut<News>) {
        news.0.push(format!(
            "{} of {:?}",
            std::any::type_name::<E>(),
            units.get(event.event_target()).map(Unit::id).ok()
        ));
    }
    let mut app = App::new();
    app.add_plugins(plugin).init_resource::<News>();
    macro_rules! log {
        ($($event:ty),*) => { $(log::<$event>(app.add_observer(note::<$event>));)* };
    }
    log!(Spawned, Died, StateChanged, CombatChanged, TargetChanged, Called, Answered, WindingUp, Interrupted, Attacked);
    log!(SkillUsed, Damaged, Healed, EffectChanged, RuleFired, Emitted, Arrived, Halted, Displaced);
    log!(FieldChanged, Refused, Transformed, AwarenessChanged);
    log::<Fault>(&mut app);
    log::<LoadFailed>(&mut app);
    Scene { app }
}

/// An open map from (-20, -20) to (20, 20) with walls wherever `blocked` says, given a cell's low corner.
pub(crate) fn field(blocked: impl Fn(i32, i32) -> bool) -> Map {
    field_of(|x, y| if blocked(x, y) { Cell::Wall } else { Cell::Free })
}

pub(crate) fn field_of(cell: impl Fn(i32, i32) -> Cell) -> Map {
    Map::from_fn(40, 40, |at| cell(at.x - 20, at.y - 20)).unwrap().placed(Vec2::splat(-20.0), 1.0).unwrap()
}

/// A field with a moat round the cell at (5, 0): one can see and shoot across it, but not walk.
pub(crate) fn island() -> Map {
    field_of(|x, y| if (1..=2).contains(&(x - 5).abs().max(y.abs())) { Cell::Water } else { Cell::Free })
}

impl Scene {
    pub(crate) fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub(crate) fn on(mut self, map: Map) -> Self {
        self.app.insert_resource(map);
        self
    }

    pub(crate) fn set(mut self, change: impl FnOnce(&mut MonsterAiSettings)) -> Self {
        change(&mut self.world().resource_mut());
        self
    }

    /// Lets frames drive the steps, and runs the frame that holds step 0.
    pub(crate) fn start_frames(&mut self) {
        self.app.add_plugins(TimePlugin);

        self.frame(0);
    }

    pub(crate) fn time(&mut self) -> Mut<'_, Time<Virtual>> {
        self.world().resource_mut()
    }

    pub(crate) fn frame(&mut self, millis: u64) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(millis))).update();
    }

    fn plane(&self) -> Plane {
        self.app.world().resource::<MonsterAiSettings>().plane
    }

    pub(crate) fn spawn(&mut self, unit: impl Bundle, x: f32, y: f32) -> Entity {
        let at = Transform::from_translation(self.plane().lift(vec2(x, y), 0.0));
        self.world().spawn((unit, at)).id()
    }

    pub(crate) fn monster(&mut self, x: f32, y: f32) -> Entity {
        self.spawn(Monster::new("m"), x, y)
    }

    /// A player with a million health.
    pub(crate) fn player(&mut self, x: f32, y: f32) -> Entity {
        self.spawn(Player::new().attr("hp_max", 1e6), x, y)
    }

    pub(crate) fn reflect(&self, unit: Entity) -> Reflected {
        let (unit, registry) = (self.app.world().entity(unit), self.app.world().resource::<AppTypeRegistry>().read());
        let parts = registry.iter_with_data::<ReflectComponent>().filter_map(|(_, component)| component.reflect(unit));
        Reflected { parts: parts.map(|part| part.to_dynamic().unwrap()).collect(), transform: *unit.get().unwrap() }
    }

    /// Puts the components on a new entity one by one, as Bevy's scenes do.
    pub(crate) fn load(&mut self, Reflected { parts, transform }: Reflected) -> Entity {
        let registry = self.world().resource::<AppTypeRegistry>().clone();
        let (mut entity, registry) = (self.world().spawn(transform), registry.read());
        for part in parts {
            let kind = part.get_represented_type_info().unwrap().type_id();
            let component = registry.get_type_data::<ReflectComponent>(kind).unwrap();
            component.apply_or_insert_mapped(&mut entity, &*part, &registry, &mut (), RelationshipHookMode::Run);
        }
        entity.id()
    }

    pub(crate) fn teleport(&mut self, unit: Entity, x: f32, y: f32) {
        let to = self.plane().lift(vec2(x, y), 0.0);
        self.world().get_mut::<Transform>(unit).unwrap().translation = to;
    }

    pub(crate) fn set_cell(&mut self, x: f32, y: f32, to: Cell) {
        let mut map = self.world().resource_mut::<Map>();
        let cell = map.cell_at(vec2(x, y));
        assert!(map.set(cell, to));
    }

    pub(crate) fn tell<'a>(&mut self, event: impl Event<Trigger<'a>: Default>) {
        self.world().trigger(event);
        self.world().flush();
    }

    pub(crate) fn hit(&mut self, victim: Entity, by: Entity, damage: f64) {
        self.tell(Hit::new(victim, damage).by(by));
    }

    pub(crate) fn step(&mut self) {
        self.app.step_monster_ai();
    }

    pub(crate) fn steps(&mut self, count: usize) {
        (0..count).for_each(|_| self.step());
    }

    /// The time of the next step.
    pub(crate) fn now(&self) -> f32 {
        self.app.world().resource::<MonsterAiClock>().time().as_secs_f32()
    }

    /// Runs the steps up to and including the one at `time`.
    pub(crate) fn run_to(&mut self, time: f32) {
        while self.now() <= time {
            self.step();
        }
    }

    /// Steps until `done`, and returns the time of the last step.
    #[track_caller]
    pub(crate) fn run_until(&mut self, limit: f32, mut done: impl FnMut(&mut Self) -> bool) -> f32 {
        loop {
            let time = self.now();
            assert!(time <= limit, "it had not happened by {limit} s");
            self.step();
            if done(self) {
                return time;
            }
        }
    }

    #[track_caller]
    pub(crate) fn get<C: Component>(&self, unit: Entity) -> &C {
        self.app.world().get(unit).unwrap()
    }

    pub(crate) fn exists(&self, unit: Entity) -> bool {
        self.app.world().get_entity(unit).is_ok()
    }

    pub(crate) fn hp(&self, unit: Entity) -> f64 {
        self.get::<MonAttrs>(unit).hp()
    }

    /// The health that it lacks.
    pub(crate) fn lost(&self, unit: Entity) -> f64 {
        self.get::<MonAttrs>(unit).hp_max() - self.hp(unit)
    }

    pub(crate) fn attr(&self, unit: Entity, name: &str) -> f64 {
        self.get::<MonAttrs>(unit).get(name).unwrap()
    }

    pub(crate) fn at(&self, unit: Entity) -> Vec2 {
        self.get::<BattleMove>(unit).position()
    }

    pub(crate) fn drawn(&self, unit: Entity) -> Vec2 {
        self.plane().project(self.get::<Transform>(unit).translation)
    }

    pub(crate) fn motion(&self, unit: Entity) -> Motion {
        self.get::<BattleMove>(unit).motion()
    }

    pub(crate) fn target(&self, unit: Entity) -> Option<Entity> {
        self.get::<CombatState>(unit).target()
    }

    pub(crate) fn fights(&self, unit: Entity) -> bool {
        self.get::<CombatState>(unit).is_in_combat()
    }

    pub(crate) fn state(&self, unit: Entity) -> LifeState {
        self.get::<CombatState>(unit).state()
    }

    pub(crate) fn slot(&self, unit: Entity) -> Option<usize> {
        self.get::<AiSlots>(unit).fired()
    }

    /// Every unit, oldest first.
    pub(crate) fn units(&self) -> Vec<Entity> {
        let world = self.app.world();
        let mut units: Vec<_> =
            world.iter_entities().filter_map(|unit| Some((unit.get::<Unit>()?.id(), unit.id()))).collect();
        units.sort();
        units.into_iter().map(|(_, entity)| entity).collect()
    }

    pub(crate) fn take_news(&mut self) -> Vec<String> {
        std::mem::take(&mut self.world().resource_mut::<News>().0)
    }

    pub(crate) fn forget_news(&mut self, event: &str) {
        self.world().resource_mut::<News>().0.retain(|line| !line.contains(event));
    }

    /// The events since the last call, and all that a game can see of each unit, with ids in place of entities.
    pub(crate) fn describe(&mut self) -> Vec<String> {
        let mut lines = self.take_news();
        let id = |entity: Option<Entity>| Some(self.app.world().get::<Unit>(entity?)?.id());
        lines.extend(self.units().into_iter().map(|unit| {
            let (who, attrs) = (self.get::<Unit>(unit), self.get::<MonAttrs>(unit));
            let (combat, moves, call) =
                (self.get::<CombatState>(unit), self.get::<BattleMove>(unit), self.get::<CallBuffer>(unit));
            let ledger = Vec::from_iter(
                combat.ledger().map(|line| (line.id(), line.cycle_damage(), line.total_damage(), line.threat())),
            );
            let health = (
                attrs.hp(),
                attrs.hp_max(),
                attrs.mp(),
                Vec::from_iter(attrs.effects_in_full().map(|it| (it.name, it.stacks))),
            );
            let fight =
                (combat.state(), combat.since(), combat.is_in_combat(), id(combat.target()), combat.phase(), ledger);
            let place = (self.drawn(unit), moves.position(), moves.home(), moves.heading(), moves.motion());
            let way = (moves.leg(), Vec::from_iter(moves.route()), moves.lane());
            let calls = (self.slot(unit), call.class(), id(call.target()));
            let fight = (fight, self.site_of(unit), combat.awareness(), combat.last_sighting());
            format!("{} {} {}: {:?}", who.name(), who.id(), combat.reason(), (health, fight, place, way, calls))
        }));
        lines
    }

    pub(crate) fn site(&self, name: &str) -> Entity {
        let mut all = self.app.world().iter_entities();
        all.find(|entity| entity.get::<Site>().is_some_and(|site| site.name() == name)).unwrap().id()
    }

    /// The name of a unit's site, unless that is the main one.
    pub(crate) fn site_of(&self, unit: Entity) -> Option<&str> {
        let InSite(site) = self.app.world().get(unit)?;
        Some(self.app.world().get(*site).map_or("gone", Site::name))
    }

    /// The living monsters of this name, oldest first.
    pub(crate) fn living(&mut self, name: &str) -> Vec<Entity> {
        let mut units = self.world().query::<(Entity, &Unit, &CombatState)>();
        let living = units.iter(self.app.world()).filter(|(_, unit, combat)| unit.name() == name && combat.is_alive());
        let mut living: Vec<_> = living.map(|(entity, unit, _)| (unit.id(), entity)).collect();
        living.sort();
        living.into_iter().map(|(_, entity)| entity).collect()
    }

    pub(crate) fn events<E: Event + Clone>(&self) -> Vec<E> {
        self.app.world().resource::<Log<E>>().0.iter().map(|(_, event)| event.clone()).collect()
    }

    pub(crate) fn times<E: Event>(&self, wanted: impl Fn(&E) -> bool) -> Vec<f32> {
        let log = &self.app.world().resource::<Log<E>>().0;
        log.iter().filter(|(_, event)| wanted(event)).map(|&(time, _)| time).collect()
    }

    pub(crate) fn count<E: Event>(&self) -> usize {
        self.times::<E>(|_| true).len()
    }

    pub(crate) fn victims(&self, attacker: Entity) -> Vec<Entity> {
        self.events::<Attacked>()
            .iter()
            .filter(|attack| attack.entity == attacker)
            .map(|attack| attack.target)
            .collect()
    }

    /// Its body is clear of blocked cells where it stands and all along its leg.
    #[track_caller]
    pub(crate) fn assert_clear(&self, unit: Entity) {
        let (map, movement) = (self.app.world().resource::<Map>(), self.get::<BattleMove>(unit));
        let (kind, mut from) = (self.get::<Unit>(unit), movement.position());
        let body = map.body(kind.radius(), kind.moves());
        assert!(body.fits(from), "in a wall at {from}");
        for &to in movement.leg() {
            assert!(body.can_walk(from, to), "through a wall from {from} to {to}");
            from = to;
        }
    }

    #[track_caller]
    pub(crate) fn assert_reset(&self, unit: Entity, home: Vec2) {
        let combat = self.get::<CombatState>(unit);
        assert_eq!((combat.state(), combat.is_in_combat(), combat.target()), (LifeState::Normal, false, None));
        assert_eq!((self.at(unit), self.lost(unit), combat.ledger().count()), (home, 0.0, 0));
    }
}
