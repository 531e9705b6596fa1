//! Every colour. The ground is dark and cool, so that whatever lives or hurts stands out.

use bevy::color::Color;

const fn hex(rgb: u32) -> Color {
    Color::srgb_u8((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

pub(crate) const INK: Color = hex(0x0a0b11);
pub(crate) const PANEL: Color = hex(0x181b28);
pub(crate) const FLOOR: [Color; 2] = [hex(0x272c3e), hex(0x2a3043)];
pub(crate) const WALL: Color = hex(0x12141e);
pub(crate) const WALL_FACE: Color = hex(0x3b425e);
pub(crate) const WALL_EDGE: Color = hex(0x5c668c);
pub(crate) const WATER: Color = hex(0x1f4f75);
pub(crate) const SMOKE: Color = hex(0x6b7088);
pub(crate) const WOOD: Color = hex(0xa9703f);

pub(crate) const TEXT: Color = hex(0xe9ecf5);
pub(crate) const MUTED: Color = hex(0x8d95b2);
pub(crate) const GOLD: Color = hex(0xffd166);
pub(crate) const HARM: Color = hex(0xff5d62);
pub(crate) const EMBER: Color = hex(0xff9b3d);
pub(crate) const HEAL: Color = hex(0x62e6a0);
pub(crate) const MAGIC: Color = hex(0xe08cff);
pub(crate) const HERO: Color = hex(0x5cc8ff);

/// Monsters by assist class, with what the bestiary uses each class for.
pub(crate) const CLASSES: [(Color, &str); 5] = [
    (hex(0xff7a59), "0 loner"),
    (hex(0xd9a566), "1 beast"),
    (hex(0x93c94f), "2 goblin"),
    (hex(0xb59cf2), "3 undead"),
    (hex(0xf28bb0), "4 guard"),
];
