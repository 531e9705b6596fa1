//! Things that show for a moment: swipes, bolts, ripples, bursts and floating words.

use std::f32::consts::{PI, TAU};

use bevy::{ecs::system::SystemParam, prelude::*, sprite::Text2dShadow};
use bevy_monster_ai::Footprint;

use super::{
    canvas::{Canvas, Layer},
    palette,
};

/// A battle of thousands shows only this many sparks at once, and a fifth as many captions.
const MOST: usize = 300;
const CAPTION_LASTS: f32 = 0.62;

/// Seconds of game time. Unlike `Time`, it also moves when a paused game is stepped by hand.
#[derive(Resource, Default)]
pub(super) struct SceneTime(pub(super) f32);

pub(super) enum Shape {
    /// A blade's arc, whose middle is this far from where it is swung.
    Swipe(Vec2),
    /// A missile that flies to this point.
    Bolt(Vec2),
    /// A dotted line to this point.
    Thread(Vec2),
    /// A ring that spreads to this radius.
    Ripple(f32),
    /// A flash over this radius.
    Blast(f32),
    /// A flash over an area.
    Flash(Footprint),
    /// The trail of a body of this radius that has been thrown to this point.
    Streak(Vec2, f32),
    /// Shards that fly this far.
    Shards(f32),
}

struct Spark {
    shape: Shape,
    at: Vec2,
    color: Color,
    began: f32,
}

struct Caption {
    entity: Entity,
    at: Vec2,
    /// In pixels, so that captions that begin together do not cover each other.
    shift: Vec2,
    began: f32,
}

#[derive(Resource, Default)]
struct Showing {
    sparks: Vec<Spark>,
    captions: Vec<Caption>,
}

#[derive(SystemParam)]
pub(crate) struct Sparks<'w, 's> {
    time: Res<'w, SceneTime>,
    showing: ResMut<'w, Showing>,
    commands: Commands<'w, 's>,
}

impl Sparks<'_, '_> {
    pub(super) fn add(&mut self, shape: Shape, at: Vec2, color: Color) {
        if self.showing.sparks.len() < MOST {
            self.showing.sparks.push(Spark { shape, at, color, began: self.time.0 });
        }
    }

    pub(crate) fn swipe(&mut self, at: Vec2, reach: Vec2, color: Color) {
        self.add(Shape::Swipe(reach), at, color.mix(&Color::WHITE, 0.5));
    }

    /// Words that rise from a place and fade. `size` is in pixels.
    pub(crate) fn caption(&mut self, at: Vec2, text: &str, color: Color, size: f32) {
        let (captions, began) = (&mut self.showing.captions, self.time.0);
        if captions.len() < MOST / 5 {
            let crowd =
                captions.iter().filter(|other| began - other.began < 0.3 && other.at.distance(at) < 0.5).count();
            let shift = vec2(0.0, 28.0 + 13.0 * crowd as f32);
            captions.push(Caption { entity: self.commands.spawn(caption(text, color, size)).id(), at, shift, began });
        }
    }
}

/// Text in the world. It has no size until it is scaled to the camera's pixels.
pub(super) fn caption(text: &str, color: Color, size: f32) -> impl Bundle {
    let shadow = Text2dShadow { offset: vec2(1.0, -1.0), color: palette::INK };
    (Text2d::new(text), TextFont::from_font_size(size), TextColor(color), shadow, Transform::from_scale(Vec3::ZERO))
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<SceneTime>()
        .init_resource::<Showing>()
        .add_systems(PreUpdate, |time: Res<Time>, mut scene: ResMut<SceneTime>| scene.0 += time.delta_secs())
        .add_systems(Update, (forget, draw, float).chain().in_set(Layer::Air));
}

impl Spark {
    /// From 0 to 1 over its life.
    fn age(&self, now: f32) -> f32 {
        let lasts = match self.shape {
            Shape::Swipe(_) | Shape::Bolt(_) => 0.3,
            Shape::Blast(_) | Shape::Flash(_) | Shape::Streak(..) | Shape::Shards(_) => 0.5,
            Shape::Thread(_) | Shape::Ripple(_) => 0.9,
        };
        (now - self.began) / lasts
    }
}

/// Lets time pass with no frame.
pub(super) fn pass(world: &mut World, seconds: f32) {
    world.resource_mut::<SceneTime>().0 += seconds;
    world.run_system_cached(forget).expect("the stage has added its resources");
}

fn forget(time: Res<SceneTime>, mut showing: ResMut<Showing>, mut commands: Commands) {
    showing.sparks.retain(|spark| spark.age(time.0) < 1.0);
    for caption in showing.captions.extract_if(.., |caption| time.0 - caption.began >= CAPTION_LASTS) {
        commands.entity(caption.entity).despawn();
    }
}

fn draw(time: Res<SceneTime>, showing: Res<Showing>, mut canvas: ResMut<Canvas>) {
    let pixel = canvas.pixel;
    for spark in &showing.sparks {
        let (age, at) = (spark.age(time.0), spark.at);
        let (fading, spread) = (|alpha: f32| spark.color.with_alpha(alpha * (1.0 - age * age)), age.sqrt());
        match spark.shape {
            Shape::Swipe(reach) => {
                let angles = (reach.to_angle() - 0.8, reach.to_angle() + 0.8 * (2.0 * spread).min(1.0));
                canvas.arc(at, 0.8 * reach.length(), angles, |along| 0.22 * (PI * along * along).sin(), fading(0.9));
            }
            Shape::Bolt(to) => {
                let head = at.lerp(to, age);
                let (tail, side) = (head.move_towards(at, 1.3), (to - at).normalize_or_zero().perp() * 0.1);
                canvas.polygon([tail, head - side, head + side], spark.color.with_alpha(0.6));
                canvas.disc(head, 0.24, spark.color.with_alpha(0.2));
                canvas.disc(head, 0.12, spark.color.mix(&Color::WHITE, 0.5));
            }
            Shape::Thread(to) => {
                (0..12).for_each(|dot| canvas.disc(at.lerp(to, (dot as f32 + age) / 12.0), 2.0 * pixel, fading(0.9)));
            }
            Shape::Ripple(radius) => canvas.ring(at, radius * spread, 1.5 * pixel, fading(0.45)),
            Shape::Blast(radius) => {
                canvas.disc(at, radius, fading(0.08));
                canvas.ring(at, radius * (0.5 + 0.5 * spread), 5.0 * pixel * (1.0 - age), fading(0.9));
            }
            Shape::Flash(area) => {
                canvas.fill(area, 1.0, fading(0.15));
                canvas.edges(area, 4.0 * (1.0 - age), fading(0.9));
            }
            Shape::Streak(to, radius) => {
                let side = (to - at).normalize_or_zero().perp() * radius;
                canvas.polygon([at.lerp(to, age), to - side, to + side], fading(0.4));
            }
            Shape::Shards(far) => {
                for way in (0..9).map(|shard| Vec2::from_angle(shard as f32 * TAU / 9.0 + at.x)) {
                    canvas.disc(at + way * far * spread, 0.1 * far * (1.0 - age), fading(1.0));
                }
            }
        }
    }
}

fn float(
    time: Res<SceneTime>,
    showing: Res<Showing>,
    canvas: Res<Canvas>,
    mut texts: Query<(&mut Transform, &mut TextColor, &mut Text2dShadow)>,
) {
    for caption in &showing.captions {
        let Ok((mut transform, mut color, mut shadow)) = texts.get_mut(caption.entity) else { continue };
        let age = (time.0 - caption.began) / CAPTION_LASTS;
        let at = caption.at + (caption.shift + Vec2::Y * 22.0 * age) * canvas.pixel;
        *transform = canvas.pin(at);
        color.0.set_alpha(1.0 - age.powi(3));
        shadow.color.set_alpha(color.0.alpha());
    }
}
