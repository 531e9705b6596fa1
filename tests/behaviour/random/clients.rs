//! A client that follows a random world, change by change, ends each frame with what the server has.

use bevy_monster_ai::net::{MonsterServerPlugin, Viewer};

use super::world::{RandomWorld, seeds};
use crate::{clients::Client, scene::*};

#[test]
fn a_client_that_has_followed_every_change_agrees_with_the_server() {
    for seed in seeds(2) {
        let mut world = RandomWorld::new(seed);
        world.scene.app.add_plugins(MonsterServerPlugin::new());
        let mut player = world.scene.player(0.0, 0.0);
        let mut client = Client::join(&mut world.scene, player, f32::INFINITY);
        for _ in 0..200 {
            world.meddle_a_little();
            let scene = &mut world.scene;
            if !scene.exists(player) {
                player = scene.player(0.0, 0.0);
                scene.world().get_mut::<Viewer>(client.viewer).unwrap().unit = player;
            }
            world.finish_frame();
            client.catch_up(&mut world.scene);

            let (scene, views) = (&world.scene, client.views());
            let units = Vec::from_iter(scene.get::<Viewer>(client.viewer).units());
            assert_eq!(views.len(), units.len());
            for (view, unit) in views.into_iter().zip(units) {
                let (movement, attrs) = (scene.get::<BattleMove>(unit), scene.get::<MonAttrs>(unit));
                assert_eq!(
                    (view.id, &*view.identity.name),
                    (scene.get::<Unit>(unit).id(), scene.get::<Unit>(unit).name())
                );
                assert_eq!(view.leg, movement.leg());
                let may_be_thrown = view.leg.is_empty() && !view.identity.is_moved_by_the_game;
                let raft = scene.app.world().get::<ChildOf>(unit).map(|child| *scene.get::<Transform>(child.parent()));
                let drawn = raft.unwrap_or_default().transform_point(scene.get::<Transform>(unit).translation);
                let is_where_it_landed = may_be_thrown && view.position.distance(drawn.truncate()) < 1e-3;
                assert!(view.position == movement.position() || is_where_it_landed, "{view:?}");
                assert_eq!(
                    (view.hp, view.state, view.in_combat),
                    (attrs.hp() as f32, scene.state(unit), scene.fights(unit))
                );
                assert!(
                    view.effects
                        .iter()
                        .map(|(name, stacks)| (&**name, *stacks))
                        .eq(attrs.effects_in_full().map(|it| (it.name, it.stacks)))
                );
                let cast = scene.get::<Attacks>(unit).cast(scene.app.world().resource());
                assert_eq!(view.cast.as_ref().map(|cast| &*cast.skill), cast.map(|cast| cast.skill));
            }
        }
    }
}
