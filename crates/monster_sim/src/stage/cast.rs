//! Every unit that has appeared, and its label.

use std::{collections::BTreeMap, fmt, sync::Arc};

use bevy_ecs::{entity::EntityHashMap, prelude::*};
use bevy_monster_ai::{Faction, Unit};
use serde::{Serialize, Serializer};

use crate::scenario::labels::Label;

/// A unit as it appeared. It displays and serialises as its label.
#[derive(Clone, Debug)]
pub(crate) struct Member(Arc<Role>);

#[derive(Debug)]
pub(crate) struct Role {
    /// Its place in [`Cast::members`].
    pub index: usize,
    pub label: Label,
    pub entity: Entity,
    pub unit: Unit,
    pub faction: Faction,
}

impl std::ops::Deref for Member {
    type Target = Role;

    fn deref(&self) -> &Role {
        &self.0
    }
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.label.fmt(f)
    }
}

impl Serialize for Member {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.label)
    }
}

/// It outlives the units, because events name those that have gone.
#[derive(Resource, Default)]
pub(crate) struct Cast {
    /// In id order.
    pub members: Vec<Member>,
    by_entity: EntityHashMap<usize>,
    by_label: BTreeMap<Label, usize>,
    numbered: BTreeMap<String, u32>,
}

impl Cast {
    pub(crate) fn of(&self, entity: Entity) -> Option<&Member> {
        self.by_entity.get(&entity).map(|&index| &self.members[index])
    }

    pub(crate) fn named(&self, label: &str) -> Option<&Member> {
        self.by_label.get(label).map(|&index| &self.members[index])
    }

    pub(super) fn next_label(&mut self, stem: &str) -> String {
        let number = self.numbered.entry(stem.into()).or_default();
        *number += 1;
        format!("{stem}#{number}")
    }
}

pub(super) fn enrol(
    built: On<Insert<Unit>>,
    units: Query<(&Unit, &Faction, Option<&Name>)>,
    mut cast: ResMut<Cast>,
    mut commands: Commands,
) {
    let entity = built.entity;
    let Ok((unit, faction, name)) = units.get(entity) else { return };
    // A unit that is built again, at another level say, keeps its place.
    let (index, label) = match (cast.of(entity), name) {
        (Some(member), _) => (member.index, member.label.clone()),
        (None, Some(name)) => (cast.members.len(), name.as_str().into()),
        (None, None) => {
            let label = cast.next_label(unit.name());
            commands.entity(entity).try_insert(Name::new(label.clone()));
            (cast.members.len(), label.into())
        }
    };
    cast.by_entity.insert(entity, index);
    cast.by_label.insert(label.clone(), index);
    let member = Member(Arc::new(Role { index, label, entity, unit: unit.clone(), faction: faction.clone() }));
    match cast.members.get_mut(index) {
        Some(old) => *old = member,
        None => cast.members.push(member),
    }
}
