//! A small fight for the unit tests of words, operations and stages.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::Vec2;

use crate::{
    BattleMove, CombatState, Hit, Map, MonAttrs, Monster, MonsterAiPlugin, MonsterAiWorld, Order, Player, RuleFired,
    Tables, Unit,
};

/// A monster at (0, 0), and a player at (5, 0) that it attacks on sight. Both have 100 health, and nobody deals damage.
pub(crate) struct Trial {
    pub app: App,
    pub monster: Entity,
    pub player: Entity,
}

#[derive(Resource)]
struct Heard<E>(Vec<E>);

impl Trial {
    /// A monster with no rules. `fields` are more of its own.
    pub(crate) fn plain(fields: &str) -> Self {
        Self::new(fields, "", "")
    }

    /// `sections` are more of the tables'. The monster ignores the player.
    pub(crate) fn with_sections(sections: &str) -> Self {
        Self::new("aggressive: false", "", sections)
    }

    /// `rule` is the fields of the monster's one rule.
    pub(crate) fn of(rule: &str) -> Self {
        Self::with("", rule)
    }

    /// `fields` are more of the monster's, each with a comma after it.
    pub(crate) fn with(fields: &str, rule: &str) -> Self {
        Self::new(&format!("{fields} rules: [(list: [({rule})])]"), "", "")
    }

    /// `rule` is the fields of the one rule of the effect `"tried"`, which lasts 2 s.
    pub(crate) fn of_effect(rule: &str) -> Self {
        Self::new("", &format!("rules: [(list: [({rule})])]"), "")
    }

    fn new(of_monster: &str, of_effect: &str, sections: &str) -> Self {
        let tables = format!(
            r#"(elements: "fire",
            effects: [
                (name: "ward", tags: "magic"), (name: "daze", statuses: Disarm), (name: "rage", stacking: Stack(3)),
                (name: "thorns", rules: (list: (on: Hurt, do: To(Found, Damage(hit: 0.5, kind: Pure))))),
                (name: "spikes", absorb: 5, rules: (list: (on: Hurt, do: To(Found, Damage(hit: 1))))),
                (name: "tried", duration: 2, stacking: Stack(3), {of_effect}),
            ],
            skills: [
                (name: "zap", range: 9, effects: Damage(7)), (name: "call", effects: Summon(monster: "ally", cap: 9)),
                (name: "chant", cast_time: 1, effects: []),
            ],
            monsters: [
                (id: 1, name: "monster", attrs: {{"ap": 0}}, alert_range: 0, {of_monster}),
                (id: 2, name: "ally", attrs: {{"ap": 0}}, aggressive: false),
            ],
            {sections})"#
        );
        let mut app = App::new();
        app.add_plugins(MonsterAiPlugin::new(Tables::parse(&tables).unwrap()));
        let monster = app.world_mut().spawn(Monster::new("monster")).id();
        let player = app.world_mut().spawn((Player::new(), Transform::from_xyz(5.0, 0.0, 0.0))).id();
        Self { app, monster, player }
    }

    pub(crate) fn spawn(&mut self, unit: impl Bundle, x: f32, y: f32) -> Entity {
        self.app.world_mut().spawn((unit, Transform::from_xyz(x, y, 0.0))).id()
    }

    /// A monster on the same side that waits to be hit or called.
    pub(crate) fn ally(&mut self, x: f32, y: f32) -> Entity {
        self.spawn(Monster::new("ally"), x, y)
    }

    pub(crate) fn order(&mut self, order: Order) {
        self.app.world_mut().trigger(order);
        self.app.world_mut().flush();
    }

    /// The player hits a unit.
    pub(crate) fn hit(&mut self, victim: Entity, damage: f64) {
        self.app.world_mut().trigger(Hit::new(victim, damage).by(self.player));
        self.app.world_mut().flush();
    }

    pub(crate) fn get<C: Component>(&self, unit: Entity) -> &C {
        self.app.world().get(unit).unwrap()
    }

    pub(crate) fn position(&self) -> Vec2 {
        self.get::<BattleMove>(self.monster).position()
    }

    pub(crate) fn combat(&self, unit: Entity) -> &CombatState {
        self.get(unit)
    }

    pub(crate) fn hp(&self, unit: Entity) -> f64 {
        self.get::<MonAttrs>(unit).hp()
    }

    pub(crate) fn effects(&self, unit: Entity) -> Vec<&str> {
        self.get::<MonAttrs>(unit).effects_in_full().map(|effect| effect.name).collect()
    }

    /// The living units of an entry.
    pub(crate) fn living(&mut self, name: &str) -> Vec<Entity> {
        let world = self.app.world_mut();
        let mut units = world.query::<(Entity, &Unit, &MonAttrs)>();
        units
            .iter(world)
            .filter(|(_, unit, attrs)| unit.name() == name && attrs.hp() > 0.0)
            .map(|(it, ..)| it)
            .collect()
    }

    pub(crate) fn put(&mut self, unit: Entity, x: f32, y: f32) {
        self.app.world_mut().entity_mut(unit).insert(Transform::from_xyz(x, y, 0.0));
    }

    /// Lays a map of three rows, and puts the two in its middle one.
    pub(crate) fn lay(&mut self, map: Map) {
        self.app.insert_resource(map);
        self.put(self.monster, 0.5, 1.5);
        self.put(self.player, 5.5, 1.5);
    }

    pub(crate) fn run(&mut self, steps: usize) {
        (0..steps).for_each(|_| self.app.step_monster_ai());
    }

    /// Runs some steps, and returns their events of one type.
    pub(crate) fn events<E: Event + Clone>(&mut self, steps: usize) -> Vec<E> {
        let world = self.app.world_mut();
        world.insert_resource(Heard::<E>(Vec::new()));
        let observer =
            world.add_observer(|event: On<E>, mut heard: ResMut<Heard<E>>| heard.0.push(event.event().clone())).id();
        (0..steps).for_each(|_| world.step_monster_ai());
        world.despawn(observer);
        world.remove_resource::<Heard<E>>().unwrap().0
    }

    /// Runs some steps, and returns the rule's target for each time that it fired.
    pub(crate) fn fires(&mut self, steps: usize) -> Vec<Entity> {
        self.events::<RuleFired>(steps).iter().map(|fired| fired.target).collect()
    }
}
