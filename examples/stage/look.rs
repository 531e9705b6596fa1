//! How a unit is drawn. Its shape tells its profession, its colour its side and class, and its trim its rank.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use bevy::prelude::*;
use bevy_monster_ai::{Profession, prelude::*};

use super::{canvas::Canvas, palette};

/// A square whose corners are rounded by shares of its half width. The legend can draw these too.
pub(super) struct Silhouette {
    pub(super) corners: [f32; 4],
    /// Whether the first corner points ahead, rather than a side.
    pub(super) pointed: bool,
}

impl Silhouette {
    pub(super) fn of(profession: Profession) -> Self {
        let (corners, pointed) = match profession {
            Profession::Remote => ([0.0, 1.0, 1.0, 1.0], true),
            Profession::Mage => ([0.2; 4], true),
            Profession::Assassin => ([0.0, 1.0, 0.0, 1.0], true),
            Profession::Support => ([0.45; 4], false),
            _ => ([1.0; 4], false),
        };
        Self { corners, pointed }
    }

    /// About the unit circle, facing +x.
    fn outline(&self) -> impl Iterator<Item = Vec2> {
        let first = if self.pointed { 0.0 } else { FRAC_PI_4 };
        self.corners.into_iter().enumerate().flat_map(move |(corner, round)| {
            let towards = first + corner as f32 * FRAC_PI_2;
            let centre = Vec2::from_angle(towards) * (1.0 - round) * 2f32.sqrt();
            (-3..=3).map(move |part| centre + round * Vec2::from_angle(towards + part as f32 * FRAC_PI_4 / 3.0))
        })
    }
}

pub(super) fn color_of(unit: &Unit, faction: &Faction) -> Color {
    if *faction == Faction::HEROES {
        palette::HERO
    } else {
        palette::CLASSES[usize::from(unit.class()) % palette::CLASSES.len()].0
    }
}

/// Where a body is. Points on it are given in radii, with +x ahead.
#[derive(Clone, Copy)]
pub(super) struct Pose {
    pub(super) at: Vec2,
    pub(super) facing: Vec2,
    pub(super) radius: f32,
}

impl Pose {
    fn point(self, x: f32, y: f32) -> Vec2 {
        self.at + self.facing.rotate(vec2(x, y)) * self.radius
    }
}

pub(super) fn draw_body(canvas: &mut Canvas, unit: &Unit, pose: Pose, color: Color) {
    let (Pose { at, radius, .. }, pixel) = (pose, canvas.pixel);
    let silhouette = Silhouette::of(unit.profession());
    let fill = |canvas: &mut Canvas, size: f32, color| {
        canvas.polygon(silhouette.outline().map(|corner| pose.point(corner.x * size, corner.y * size)), color);
    };
    if radius < 6.0 * pixel {
        return fill(canvas, 1.0, color);
    }
    let (ink, edge) = (palette::INK, 1.5 * pixel / radius);
    canvas.disc(at - Vec2::Y * 0.25 * radius, 1.15 * radius, palette::INK.with_alpha(0.4));
    draw_gear(canvas, unit, pose, color);
    if *unit.rank() != Rank::Normal {
        fill(canvas, 1.0 + 2.5 * edge, palette::GOLD);
    }
    fill(canvas, 1.0 + edge, ink);
    fill(canvas, 1.0, color.mix(&ink, 0.25));
    fill(canvas, 0.8, color);
    for side in [-1.0, 1.0] {
        canvas.disc(pose.point(0.42, 0.33 * side), 0.17 * radius, ink);
    }
    if unit.profession() == Profession::Support {
        let cross = palette::TEXT;
        canvas.line(pose.point(-0.62, 0.0), pose.point(0.08, 0.0), 0.22 * radius, cross);
        canvas.line(pose.point(-0.27, -0.35), pose.point(-0.27, 0.35), 0.22 * radius, cross);
    }
}

/// Ears, tails and weapons, which stick out from under the body.
fn draw_gear(canvas: &mut Canvas, unit: &Unit, pose: Pose, color: Color) {
    let (hide, steel, wood) = (color.mix(&palette::INK, 0.2), palette::TEXT, palette::WOOD);
    let mut pair = |corners: [(f32, f32); 3]| {
        [-1.0, 1.0].into_iter().for_each(|side| canvas.polygon(corners.map(|(x, y)| pose.point(x, y * side)), hide));
    };
    match unit.name() {
        "wolf" | "rat" | "boar" => {
            pair([(0.5, 0.6), (-0.5, 1.45), (-0.5, 0.6)]);
            pair([(0.7, 0.55), (1.6, 0.0), (0.7, 0.0)]);
            return pair([(-0.8, 0.0), (-1.3, 0.28), (-2.0, 0.0)]);
        }
        "dragon" | "moth" => {
            pair([(0.4, 0.6), (-0.6, 2.1), (-0.9, 0.4)]);
            pair([(0.7, 0.45), (1.6, 0.0), (0.7, 0.0)]);
            return pair([(-0.8, 0.3), (-2.0, 0.0), (-0.8, 0.0)]);
        }
        "slime" | "eye" | "grub" | "spiny beast" | "lava beast" => return,
        "aura ghost" => return pair([(-0.8, 0.95), (-1.9, 0.6), (-0.8, 0.0)]),
        "goblin" | "goblin archer" => pair([(0.3, 0.8), (-0.6, 1.7), (-0.5, 0.6)]),
        "fire imp" | "lich king" | "demon lord" | "demon guard" => pair([(0.0, 0.7), (-1.5, 1.4), (-1.1, 0.0)]),
        _ => {}
    }
    match unit.profession() {
        Profession::Remote => {
            let ahead = pose.facing.to_angle();
            canvas.arc(pose.at, 1.55 * pose.radius, (ahead - 0.8, ahead + 0.8), |_| 0.2 * pose.radius, wood);
        }
        Profession::Mage | Profession::Support => {
            canvas.line(pose.point(-0.4, -1.25), pose.point(1.2, -1.15), 0.18 * pose.radius, wood);
            canvas.disc(pose.point(1.3, -1.15), 0.3 * pose.radius, color.mix(&steel, 0.6));
        }
        _ => {
            let blade = [(0.3, -0.85), (0.3, -1.15), (1.5, -1.1), (1.85, -0.92), (1.5, -0.8)];
            canvas.polygon(blade.map(|(x, y)| pose.point(x, y)), steel);
            canvas.line(pose.point(0.55, -0.6), pose.point(0.55, -1.4), 0.18 * pose.radius, wood);
        }
    }
}

/// A star for an elite and a crown for a boss, standing on `foot`.
pub(super) fn draw_badge(canvas: &mut Canvas, rank: &Rank, foot: Vec2) {
    let corners: &[(f32, f32)] = match rank {
        Rank::Normal => return,
        Rank::Boss => &[(0., 0.), (8., 0.), (10., 11.), (4., 6.), (0., 13.), (-4., 6.), (-10., 11.), (-8., 0.)],
        _ => &[(2., 4.), (6., 6.), (2., 8.), (0., 12.), (-2., 8.), (-6., 6.), (-2., 4.), (0., 0.)],
    };
    let pixel = canvas.pixel;
    canvas.polygon(corners.iter().map(|&(x, y)| foot + vec2(x, y) * pixel), palette::GOLD);
}
