//! Plays the games of the README and the tutorial, as those pages print them, with no window.

use std::{fs, time::Duration};

use bevy::{
    app::PluginsState,
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput, NativeKey},
    },
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
    time::TimeUpdateStrategy,
    winit::WinitPlugin,
};
use bevy_monster_ai::{Attacks, MonsterAiClock, Summon, prelude::*};

const FRAME: Duration = Duration::from_millis(50);

/// Stands in for `DefaultPlugins`: the same plugins with no window or GPU, and `play` in place of the event loop.
struct Headless {
    /// The name and the text of each file in `assets/`.
    files: fn() -> Vec<(&'static str, String)>,
    play: fn(&mut Game),
}

impl Plugin for Headless {
    fn build(&self, app: &mut App) {
        let assets = tempfile::tempdir().unwrap();
        for (name, text) in (self.files)() {
            fs::write(assets.path().join(name), text).unwrap();
        }
        let plugins = DefaultPlugins
            .set(AssetPlugin { file_path: assets.path().display().to_string(), ..default() })
            .set(RenderPlugin { render_creation: WgpuSettings { backends: None, ..default() }.into(), ..default() })
            .disable::<WinitPlugin>()
            .disable::<LogPlugin>();
        app.add_plugins(plugins).insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        app.add_observer(|fault: On<Fault>| panic!("{:?}", *fault));

        let play = self.play;
        app.set_runner(move |app| {
            play(&mut Game::loaded(app));
            drop(assets);
            AppExit::Success
        });
    }
}

struct Game(App);

impl Game {
    fn loaded(mut app: App) -> Self {
        while app.plugins_state() == PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();
        let mut game = Self(app);
        game.until("the tables load", |game| {
            std::thread::sleep(Duration::from_millis(10));
            game.0.world().contains_resource::<Tables>()
        });
        game
    }

    fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        for _ in 0..2_000 {
            self.0.update();
            if holds(self) {
                return;
            }
        }
        panic!("waited in vain until {what}");
    }

    fn key(&mut self, key_code: KeyCode, state: ButtonState) {
        let (logical_key, window) = (Key::Unidentified(NativeKey::Unidentified), Entity::PLACEHOLDER);
        let input = KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window };
        self.0.world_mut().write_message(input);
    }

    fn hold_until(&mut self, key: KeyCode, what: &str, holds: impl FnMut(&mut Self) -> bool) {
        self.key(key, ButtonState::Pressed);
        self.until(what, holds);
        self.key(key, ButtonState::Released);
    }

    fn strike_until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        self.until(what, |game| {
            let is_done = holds(game);
            if !is_done {
                game.key(KeyCode::Space, ButtonState::Pressed);
                game.key(KeyCode::Space, ButtonState::Released);
            }
            is_done
        });
    }

    fn get<C: Component>(&self, entity: Entity) -> &C {
        self.0.world().get(entity).unwrap()
    }

    fn all<C: Component>(&mut self) -> Vec<Entity> {
        self.0.world_mut().query_filtered::<Entity, With<C>>().iter(self.0.world()).collect()
    }

    fn named(&mut self, name: &str) -> Vec<Entity> {
        self.all::<Unit>().into_iter().filter(|&unit| self.get::<Unit>(unit).name() == name).collect()
    }

    fn hp(&self, unit: Entity) -> f64 {
        self.get::<MonAttrs>(unit).hp()
    }

    fn is_casting(&self, unit: Entity) -> bool {
        self.get::<Attacks>(unit).cast(self.0.world().resource::<MonsterAiClock>()).is_some()
    }
}

fn tables_in(page: &str) -> Vec<String> {
    page.split("```").filter_map(|block| block.strip_prefix("ron")).map(String::from).collect()
}

mod readme {
    use super::{Game, Headless, tables_in};

    include!(concat!(env!("OUT_DIR"), "/readme.rs"));

    #[expect(non_upper_case_globals, reason = "it hides the name in Bevy's prelude")]
    const DefaultPlugins: Headless =
        Headless { files: || vec![("monsters.ron", tables_in(include_str!("../README.md")).remove(0))], play };

    #[test]
    fn the_wolf_runs_over_and_bites_back() {
        main();
    }

    fn play(game: &mut Game) {
        game.until("the wolf is there", |game| !game.named("wolf").is_empty());
        let (player, wolf) = (game.all::<Player>()[0], game.named("wolf")[0]);
        game.until("the wolf bites", |game| game.hp(player) < 300.0);
        assert_eq!(game.hp(wolf), 40.0 * 3.0 * 3.0 - 25.0);
        assert_eq!(game.hp(player), 300.0 - 4.0 * 3.0 * 1.5);
    }
}

mod tutorial {
    use super::{Game, Headless, Summon, tables_in};

    include!(concat!(env!("OUT_DIR"), "/tutorial.rs"));

    #[expect(non_upper_case_globals, reason = "it hides the name in Bevy's prelude")]
    const DefaultPlugins: Headless = Headless { files, play };

    fn files() -> Vec<(&'static str, String)> {
        let [wolves, ogre] = tables_in(include_str!("../docs/tutorial.md")).try_into().unwrap();
        vec![("monsters.ron", wolves.replacen('(', r#"(include: ["ogre.ron"],"#, 1)), ("ogre.ron", ogre)]
    }

    #[test]
    fn the_pack_and_the_boss_do_what_the_page_says() {
        main();
    }

    fn play(game: &mut Game) {
        game.until("the monsters are there", |game| game.all::<Monster>().len() == 4);
        assert_eq!(game.all::<Sprite>().len(), 5);
        let player = game.all::<Player>()[0];
        fight_the_pack(game, player);
        fight_the_boss(game, player);
    }

    fn fight_the_pack(game: &mut Game, player: Entity) {
        let wolves = game.named("wolf");
        let hunters =
            |game: &Game| wolves.iter().filter(|&&wolf| game.get::<CombatState>(wolf).target() == Some(player)).count();
        game.hold_until(KeyCode::ArrowRight, "a wolf sees the player", |game| hunters(game) > 0);
        game.until("the pack comes", |game| hunters(game) == 3);
        game.strike_until("the pack is dead", |game| game.named("wolf").iter().all(|&wolf| game.hp(wolf) == 0.0));
    }

    fn fight_the_boss(game: &mut Game, player: Entity) {
        let ogre = game.named("ogre")[0];
        assert_eq!(game.hp(ogre), 500.0);
        game.hold_until(KeyCode::ArrowLeft, "the ogre slams", |game| game.is_casting(ogre));
        let before = game.hp(player);
        game.hold_until(KeyCode::ArrowUp, "the slam lands", |game| !game.is_casting(ogre));
        assert_eq!(game.hp(player), before, "the slam is dodged");

        game.until("the ogre slams again", |game| game.is_casting(ogre));
        let before = game.hp(player);
        game.until("the slam lands", |game| !game.is_casting(ogre));
        assert_eq!(game.hp(player), before - 60.0 - 3.0 * 2.5, "the slam lands, and a plain attack after it");

        game.strike_until("the ogre is under half", |game| game.hp(ogre) < 250.0);
        game.until("it calls two wolves", |game| game.all::<Summon>().len() == 2);
        game.until("the player dies and gets up", |game| game.hp(player) == 300.0);
    }
}
