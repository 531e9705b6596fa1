//! The frame round the scene: the title and clock, the keys, the legend and any error in a file.

use bevy::prelude::*;
use bevy_monster_ai::{LoadFailed, MonsterAiClock, MonsterDebug, Profession, prelude::*};

use super::{
    controls::{KEYS, LAYERS},
    inspector,
    look::Silhouette,
    palette,
};

pub(super) const SIDEBAR_WIDTH: f32 = 310.0;
pub(super) const BAR_HEIGHT: f32 = 78.0;

/// A line of the scene's own, under its title.
#[derive(Resource, Default)]
pub(crate) struct Notice(pub(crate) String);

#[derive(Component)]
struct Status;

#[derive(Component)]
struct Complaint;

/// The name of the debug layer with this index.
#[derive(Component)]
struct LayerName(usize);

pub(super) fn install(app: &mut App, title: &str, keys: &[(&str, &str)]) {
    app.init_resource::<Notice>().add_systems(Update, (show_status, show_layers, clear_complaint)).add_observer(
        |failed: On<LoadFailed>, mut text: Single<&mut Text, With<Complaint>>| text.0 = failed.error.to_string(),
    );
    let world = app.world_mut();
    let panel = |node: Node| {
        let node = Node { position_type: PositionType::Absolute, flex_direction: FlexDirection::Column, ..node };
        (Node { padding: UiRect::axes(px(14), px(9)), row_gap: px(4), ..node }, BackgroundColor(palette::PANEL))
    };

    let corner = Node { left: px(10), top: px(10), max_width: percent(70), ..default() };
    world.spawn((
        panel(Node { border_radius: BorderRadius::all(px(6)), ..corner }),
        children![label(title, palette::GOLD, 18.0), (Status, label("", palette::MUTED, 12.0)),],
    ));
    let complaint = Node { left: px(14), right: px(SIDEBAR_WIDTH), top: px(100), ..default() };
    world
        .spawn((Complaint, label("", palette::HARM, 14.0), TextBackgroundColor(palette::INK)))
        .insert(Node { position_type: PositionType::Absolute, ..complaint });

    let bar = Node { left: px(0), right: px(SIDEBAR_WIDTH), bottom: px(0), height: px(BAR_HEIGHT), ..default() };
    world.spawn(panel(bar)).with_children(|bar| {
        for keys in [keys, &KEYS] {
            bar.spawn(row(14)).with_children(|keys_row| {
                for (key, does) in keys {
                    keys_row.spawn((row(5), children![keycap(key), label(does, palette::TEXT, 12.0)]));
                }
            });
        }
        bar.spawn(row(14)).with_children(|layers| {
            layers.spawn((row(5), children![keycap("0"), label("all debug layers", palette::MUTED, 12.0)]));
            for (index, (_, name, _)) in LAYERS.iter().enumerate() {
                let name = (LayerName(index), label(name, palette::MUTED, 12.0));
                layers.spawn((row(5), children![keycap(&(index + 1).to_string()), name]));
            }
        });
    });

    let sidebar = Node { right: px(0), top: px(0), bottom: px(0), width: px(SIDEBAR_WIDTH), ..default() };
    world.spawn((panel(sidebar), children![inspector::panel(), heading("LEGEND")])).with_children(legend);
}

pub(super) fn label(text: &str, color: Color, size: f32) -> impl Bundle + use<> {
    (Text::new(text), TextFont::from_font_size(size), TextColor(color))
}

pub(super) fn heading(text: &str) -> impl Bundle + use<> {
    (label(text, palette::GOLD, 12.0), Node { margin: UiRect::top(px(7)), ..default() })
}

fn row(gap: i32) -> Node {
    Node { align_items: AlignItems::Center, column_gap: px(gap), ..default() }
}

fn keycap(key: &str) -> impl Bundle + use<> {
    let cap = Node { padding: UiRect::axes(px(5), px(1)), border_radius: BorderRadius::all(px(3)), ..default() };
    (cap, BackgroundColor(palette::WALL_FACE), children![label(key, palette::TEXT, 12.0)])
}

fn legend(sidebar: &mut ChildSpawner) {
    use Profession::*;

    let icon = |profession, fill, rim| {
        let Silhouette { corners: [a, b, c, d], pointed } = Silhouette::of(profession);
        let border_radius = BorderRadius::px(6.0 * a, 6.0 * b, 6.0 * c, 6.0 * d);
        let node = Node { width: px(12), height: px(12), border: UiRect::all(px(2)), border_radius, ..default() };
        let turn = UiTransform::from_rotation(Rot2::degrees(if pointed { 135.0 } else { 0.0 }));
        (node, turn, BackgroundColor(fill), BorderColor::all(rim))
    };
    let sides = [(palette::HERO, "hero")].into_iter().chain(palette::CLASSES);
    let sides = sides.map(|(color, name)| (icon(Warrior, color, color), name.to_owned()));
    let professions = [Warrior, Remote, Mage, Support, Assassin]
        .map(|profession| (icon(profession, palette::MUTED, palette::MUTED), format!("{profession:?}").to_lowercase()));
    let marks = [
        (palette::MUTED, palette::GOLD, "elite/boss"),
        (Color::NONE, palette::GOLD, "call"),
        (Color::NONE, palette::HARM, "wind-up"),
        (Color::NONE, palette::CLASSES[3].0, "aura"),
        (palette::HEAL, Color::NONE, "heal"),
        (palette::MAGIC, Color::NONE, "effect"),
        (palette::WALL_EDGE, palette::WALL_FACE, "going home"),
    ];
    let marks = marks.map(|(fill, rim, name)| (icon(Warrior, fill, rim), name.to_owned()));
    sidebar.spawn(Node { flex_wrap: FlexWrap::Wrap, row_gap: px(5), ..default() }).with_children(|grid| {
        for (icon, name) in sides.chain(professions).chain(marks) {
            grid.spawn((Node { width: percent(33), ..row(7) }, children![icon, label(&name, palette::TEXT, 11.0)]));
        }
    });
}

fn show_status(
    clock: Res<MonsterAiClock>,
    time: Res<Time<Virtual>>,
    settings: Res<MonsterAiSettings>,
    notice: Res<Notice>,
    mut status: Single<&mut Text, With<Status>>,
) {
    // Between steps the clock tells of the next one.
    let (step, seconds) = (clock.step().get().saturating_sub(1), clock.time().saturating_sub(settings.step));
    let pace = if time.is_paused() { "PAUSED".into() } else { format!("speed x{}", time.relative_speed()) };
    let text = format!("{:.1} s   step {step}   {pace}\n{}", seconds.as_secs_f32(), notice.0);
    status.set_if_neq(Text(text.trim_end().into()));
}

fn show_layers(debug: Res<MonsterDebug>, mut names: Query<(&LayerName, &mut TextColor)>) {
    let mut debug = debug.clone();
    for (name, mut color) in &mut names {
        color.set_if_neq(TextColor(if *LAYERS[name.0].2(&mut debug) { palette::HEAL } else { palette::MUTED }));
    }
}

fn clear_complaint(tables: If<Res<Tables>>, map: Option<Res<Map>>, mut text: Single<&mut Text, With<Complaint>>) {
    if tables.is_changed() || map.is_some_and(|map| map.is_changed()) {
        text.clear();
    }
}
