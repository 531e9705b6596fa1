//! The plugin's orders as script actions, made from their declarations. Each has the order's name, `unit`, and a field for each
//! argument, with a label for an entity.

use std::{fmt, panic::RefUnwindSafe, sync::Arc, time::Duration};

use bevy_ecs::entity::Entity;
use bevy_monster_ai::{
    Level, Order, Rank, Section,
    input::{Fields, Node},
};
use glam::Vec2;

use super::{labels::Label, reader::Reader, script::LARGEST_AMOUNT};

/// A script gives these through other actions: `SetHealth`, `Cast` and `AddEffect`.
const WRITTEN_OTHERWISE: [&str; 4] = ["ReportHealth", "CastAt", "CastToward", "AddLastingEffect"];

/// Finds the unit that has a label now.
type Find<'a> = &'a dyn Fn(&str) -> Result<Entity, String>;

/// What a scenario may hold, since its runs share it.
pub(crate) trait Shared: Send + Sync + RefUnwindSafe + 'static {}

impl<T: Send + Sync + RefUnwindSafe + 'static> Shared for T {}

/// An order whose labels have yet to be looked up.
#[derive(Clone)]
pub(crate) struct ScriptOrder {
    pub revives: bool,
    make: Arc<dyn Fn(Entity, Find) -> Result<Order, String> + Send + Sync + RefUnwindSafe>,
}

impl ScriptOrder {
    pub(super) fn new(make: impl Fn(Entity, Find) -> Result<Order, String> + Shared) -> Self {
        Self { revives: false, make: Arc::new(make) }
    }

    pub(crate) fn for_unit(&self, unit: Entity, find: Find) -> Result<Order, String> {
        (self.make)(unit, find)
    }
}

impl fmt::Debug for ScriptOrder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("ScriptOrder")
    }
}

pub(super) struct Declared {
    pub name: &'static str,
    pub fields: &'static [&'static str],
    read_arguments: fn(&Fields, &Reader) -> Option<ScriptOrder>,
}

impl Declared {
    pub(super) fn read(&self, fields: &Fields, reader: &Reader) -> Option<ScriptOrder> {
        Some(ScriptOrder { revives: self.name == "Revive", ..(self.read_arguments)(fields, reader)? })
    }
}

pub(super) fn declared() -> impl Iterator<Item = &'static Declared> {
    ALL.iter().filter(|order| !WRITTEN_OTHERWISE.contains(&order.name))
}

pub(super) fn find(name: &str) -> Option<&'static Declared> {
    declared().find(|order| order.name == name)
}

macro_rules! script_orders {
    ($($(#[$doc:meta])* $kind:ident = $make:ident($unit:ident $(, $name:ident: $type:ty $(as $kept:ty)?)*) $($by:ident)?;)*) => {
        const ALL: &[Declared] = &[$(Declared {
            name: stringify!($kind),
            fields: &[$(stringify!($by),)? "unit" $(, stringify!($name))*],
            read_arguments: |_fields, _reader| {
                // All are read before any is missed, so that their faults are reported together.
                $(let $name = _fields.require(stringify!($name)).and_then(|node| <$type>::read(node, stringify!($name), _reader));)*
                $(let $name = $name?;)*
                Some(ScriptOrder::new(move |unit, _find| Ok(Order::$make(unit $(, <$type>::pass(&$name, _find)?)*))))
            },
        }),*];
    };
}

bevy_monster_ai::with_orders!(script_orders);

/// A type that an order can take.
trait Argument<'a>: Sized {
    /// What a scenario keeps for it.
    type Kept;

    fn read(node: Node, field: &str, reader: &Reader) -> Option<Self::Kept>;

    fn pass(kept: &'a Self::Kept, find: Find) -> Result<Self, String>;
}

impl Argument<'_> for Entity {
    type Kept = Label;

    fn read(node: Node, _: &str, reader: &Reader) -> Option<Label> {
        reader.unit(node)
    }

    fn pass(label: &Label, find: Find) -> Result<Self, String> {
        find(label)
    }
}

impl<'a> Argument<'a> for &'a str {
    type Kept = Arc<str>;

    fn read(node: Node, field: &str, reader: &Reader) -> Option<Arc<str>> {
        match field {
            "effect" => reader.name(Section::Effects, node),
            "skill" => reader.name(Section::Skills, node),
            _ => node.name().map(Into::into),
        }
    }

    fn pass(name: &'a Arc<str>, _: Find) -> Result<Self, String> {
        Ok(name)
    }
}

macro_rules! kept_as_they_are {
    ($($type:ty: $read:expr;)*) => {$(
        impl Argument<'_> for $type {
            type Kept = Self;

            fn read(node: Node, field: &str, reader: &Reader) -> Option<Self> {
                let read: fn(Node, &str, &Reader) -> Option<Self> = $read;
                read(node, field, reader)
            }

            fn pass(kept: &Self, _: Find) -> Result<Self, String> {
                Ok(Clone::clone(kept))
            }
        }
    )*};
}

kept_as_they_are! {
    bool: |node, _, _| node.boolean();
    f32: |node, _, _| node.distance();
    f64: |node, _, _| node.number(0.0..=LARGEST_AMOUNT);
    u32: |node, field, _| node.integer(if field == "level" { 1..=Level::MAX_IN_FILES } else { 0..=u32::MAX });
    Duration: |node, _, _| node.seconds();
    Rank: |node, _, reader| Some(Rank::named(&reader.name(Section::Ranks, node)?));
    Vec2: |node, _, reader| reader.place(node);
}
