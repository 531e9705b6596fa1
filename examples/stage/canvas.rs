//! Flat shapes, gathered into one mesh each frame. Later shapes cover earlier ones.

use std::f32::consts::TAU;

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::NoFrustumCulling,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
    sprite_render::AlphaMode2d,
};

/// The order of drawing, in `Update`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Layer {
    Backdrop,
    Ground,
    Marks,
    Bodies,
    Air,
}

#[derive(Resource, Default)]
pub(crate) struct Canvas {
    /// The part of the world that is on the screen.
    pub(super) view: Rect,
    /// World units for each pixel.
    pub(super) pixel: f32,
    positions: Vec<[f32; 3]>,
    colors: Vec<[f32; 4]>,
    indices: Vec<u32>,
}

#[derive(Component)]
struct EachFrame;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Canvas>()
        .configure_sets(Update, (Layer::Backdrop, Layer::Ground, Layer::Marks, Layer::Bodies, Layer::Air).chain())
        .add_systems(Update, present.after(Layer::Air));
    let sheet = sheet(app.world_mut(), 1.0);
    app.world_mut().spawn((sheet, EachFrame));
}

/// An entity's parts for showing a canvas at this depth.
pub(super) fn sheet(world: &mut World, z: f32) -> impl Bundle + use<> {
    let paint = world.add_asset::<ColorMaterial>(ColorMaterial { alpha_mode: AlphaMode2d::Blend, ..default() });
    let mesh = world.add_asset(Canvas::default().take_mesh());
    (Mesh2d(mesh), MeshMaterial2d(paint), Transform::from_xyz(0.0, 0.0, z), NoFrustumCulling)
}

fn present(
    mut canvas: ResMut<Canvas>,
    sheet: Single<&Mesh2d, With<EachFrame>>,
    mut meshes: ResMut<Assets<Mesh>>,
) -> Result {
    Ok(meshes.insert(sheet.id(), canvas.take_mesh())?)
}

impl Canvas {
    /// A polygon all of which can be seen from its first corner.
    pub(crate) fn polygon(&mut self, corners: impl IntoIterator<Item = Vec2>, color: Color) {
        let first = self.positions.len() as u32;
        self.positions.extend(corners.into_iter().map(|corner| [corner.x, corner.y, 0.0]));
        self.colors.resize(self.positions.len(), color.to_linear().to_f32_array());
        for last in first + 2..self.positions.len() as u32 {
            self.indices.extend_from_slice(&[first, last - 1, last]);
        }
    }

    pub(crate) fn rect(&mut self, Rect { min, max }: Rect, color: Color) {
        self.polygon([min, vec2(max.x, min.y), max, vec2(min.x, max.y)], color);
    }

    pub(crate) fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let side = (to - from).normalize_or_zero().perp() * width / 2.0;
        self.polygon([from - side, to - side, to + side, from + side], color);
    }

    pub(crate) fn disc(&mut self, centre: Vec2, radius: f32, color: Color) {
        let sides = self.sides(radius);
        self.polygon(
            (0..sides).map(|side| centre + radius * Vec2::from_angle(TAU * side as f32 / sides as f32)),
            color,
        );
    }

    pub(crate) fn ring(&mut self, centre: Vec2, radius: f32, width: f32, color: Color) {
        self.arc(centre, radius, (0.0, TAU), |_| width, color);
    }

    /// A band between two angles, whose width is a function of the share of the way along it.
    pub(crate) fn arc(
        &mut self,
        centre: Vec2,
        radius: f32,
        angles: (f32, f32),
        width: impl Fn(f32) -> f32,
        color: Color,
    ) {
        let sides = self.sides(radius);
        let edge = |side: u32| {
            let along = side as f32 / sides as f32;
            let (out, half) = (Vec2::from_angle(angles.0 + (angles.1 - angles.0) * along), width(along) / 2.0);
            [centre + out * (radius - half), centre + out * (radius + half)]
        };
        let mut from = edge(0);
        for to in (1..=sides).map(edge) {
            self.polygon([from[0], from[1], to[1], to[0]], color);
            from = to;
        }
    }

    /// Puts text near a point and above the shapes, with its pixels on those of the screen.
    pub(super) fn pin(&self, point: Vec2) -> Transform {
        let sharp = self.view.min + ((point - self.view.min) / self.pixel).round() * self.pixel;
        Transform::from_translation(sharp.extend(2.0)).with_scale(Vec3::splat(self.pixel))
    }

    /// Enough for a circle to look round at its size on the screen.
    fn sides(&self, radius: f32) -> u32 {
        ((5.0 * (radius / self.pixel).sqrt()) as u32).clamp(8, 64)
    }

    /// Leaves the canvas blank.
    pub(super) fn take_mesh(&mut self) -> Mesh {
        // The renderer cannot allocate an empty mesh.
        self.polygon([Vec2::ZERO; 3], Color::NONE);
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, std::mem::take(&mut self.positions))
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, std::mem::take(&mut self.colors))
            .with_inserted_indices(Indices::U32(std::mem::take(&mut self.indices)))
    }
}
