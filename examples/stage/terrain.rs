//! The ground: the map's cells or, with no map, a ruled plain.

use bevy::prelude::*;
use bevy_monster_ai::{Cell, Map};

use super::{
    canvas::{Canvas, Layer, sheet},
    palette,
};

/// A map with more cells than this is drawn without tiles and trim.
const MOST_DETAILED: u32 = 128 * 128;

#[derive(Component)]
struct Terrain;

pub(super) fn plugin(app: &mut App) {
    let sheet = sheet(app.world_mut(), 0.0);
    app.world_mut().spawn((sheet, Terrain));
    app.add_systems(Update, draw_map.run_if(resource_exists_and_changed::<Map>))
        .add_systems(Update, draw_plain.run_if(not(resource_exists::<Map>)).in_set(Layer::Backdrop));
}

pub(super) fn bounds(map: &Map) -> Rect {
    Rect::from_corners(map.origin(), map.origin() + map.size().as_vec2() * map.cell_size())
}

fn draw_map(map: Res<Map>, sheet: Single<&Mesh2d, With<Terrain>>, mut meshes: ResMut<Assets<Mesh>>) -> Result {
    let (mut canvas, size) = (Canvas::default(), map.size().as_ivec2());
    let square = |cell| Rect::from_center_size(map.center(cell), Vec2::splat(map.cell_size()));
    canvas.rect(bounds(&map), palette::FLOOR[0]);
    for y in 0..size.y {
        let row: Vec<_> = (0..size.x).map(|x| ivec2(x, y)).collect();
        for run in row.chunk_by(|&one, &other| map.get(one) == map.get(other)) {
            let color = match map.get(run[0]) {
                Cell::Free => continue,
                Cell::Water => palette::WATER,
                Cell::Smoke => palette::SMOKE.with_alpha(0.15),
                _ => palette::WALL,
            };
            canvas.rect(square(run[0]).union(square(run[run.len() - 1])), color);
        }
    }
    if map.size().element_product() <= MOST_DETAILED {
        // The ring outside the map is wall too, and gives an open map its rim.
        for cell in (-1..=size.y).flat_map(|y| (-1..=size.x).map(move |x| ivec2(x, y))) {
            trim(&mut canvas, &map, cell);
        }
    }
    Ok(meshes.insert(sheet.id(), canvas.take_mesh())?)
}

fn trim(canvas: &mut Canvas, map: &Map, cell: IVec2) {
    let point = |x, y| map.center(cell) + vec2(x, y) * map.cell_size();
    let part = |left, bottom, right, top| Rect::from_corners(point(left, bottom), point(right, top));
    let (is_wall, is_odd) = (|side| map.get(cell + side) == Cell::Wall, (cell.x + cell.y) % 2 != 0);
    match map.get(cell) {
        Cell::Free if is_odd => canvas.rect(part(-0.5, -0.5, 0.5, 0.5), palette::FLOOR[1]),
        Cell::Water if is_odd => canvas.rect(part(-0.25, -0.03, 0.25, 0.03), palette::HERO.with_alpha(0.2)),
        Cell::Smoke => {
            for (x, y) in [(-0.2, 0.15), (0.2, if is_odd { 0.2 } else { -0.2 })] {
                canvas.disc(point(x, y), 0.4 * map.cell_size(), palette::SMOKE.with_alpha(0.25));
            }
        }
        Cell::Wall => {
            // A wall shows its south face, as if seen from a little in front.
            if !is_wall(IVec2::NEG_Y) {
                canvas.rect(part(-0.5, -0.5, 0.5, -0.1), palette::WALL_FACE);
                canvas.rect(part(-0.5, -0.75, 0.5, -0.5), palette::INK.with_alpha(0.4));
            }
            for (side, edge) in [
                (IVec2::NEG_Y, part(-0.5, -0.1, 0.5, -0.02)),
                (IVec2::Y, part(-0.5, 0.42, 0.5, 0.5)),
                (IVec2::NEG_X, part(-0.5, -0.5, -0.42, 0.5)),
                (IVec2::X, part(0.42, -0.5, 0.5, 0.5)),
            ] {
                if !is_wall(side) {
                    canvas.rect(edge, palette::WALL_EDGE);
                }
            }
        }
        _ => {}
    }
}

/// The lines are 1, 5, 25, ... apart, so that motion shows at any zoom.
fn draw_plain(mut canvas: ResMut<Canvas>) {
    let (view, pixel) = (canvas.view, canvas.pixel);
    let gap = 5f32.powf((20.0 * pixel).log(5.0).ceil().max(0.0));
    canvas.rect(view, palette::PANEL.mix(&palette::FLOOR[0], 0.3));
    let first = (view.min / gap).ceil() * gap;
    for line in 0..=(view.size().max_element() / gap) as u32 {
        let at = first + line as f32 * gap;
        canvas.line(vec2(at.x, view.min.y), vec2(at.x, view.max.y), pixel, palette::FLOOR[0]);
        canvas.line(vec2(view.min.x, at.y), vec2(view.max.x, at.y), pixel, palette::FLOOR[0]);
    }
}
