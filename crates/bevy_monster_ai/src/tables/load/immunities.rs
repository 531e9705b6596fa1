//! Tags, and what is immune to what.

use std::sync::Arc;

use monster_ron::{Fields, same_word};

use super::entries::{MAX_LIST, shared_name};
use crate::tables::{
    set::TableSet,
    status::{Immunities, Status},
};

const ACTIONS: [&str; 2] = ["Push", "Taunt"];

pub(super) fn tags(fields: &Fields) -> Vec<Arc<str>> {
    fields.list_up_to("tags", MAX_LIST).into_iter().filter_map(shared_name).collect()
}

/// A word stands for everything of its name. The set must know the name and the tags of every effect.
pub(super) fn read(fields: &Fields, set: &TableSet) -> Immunities {
    let mut all = Immunities::default();
    for node in fields.list_up_to("immune", MAX_LIST) {
        let Some(word) = shared_name(node) else { continue };
        let (status, [is_push, is_taunt]) = (Status::named(&word), ACTIONS.map(|action| same_word(&word, action)));
        all.statuses = status.map_or(all.statuses, |status| all.statuses.with(status));
        (all.push, all.taunt) = (all.push | is_push, all.taunt | is_taunt);
        if set.effects.contains_key(&word) || set.effect_tags.contains_key(&word) {
            all.names.push(word);
        } else if set.element(&word).is_some() {
            let advice = format!("give it the attribute \"{word}_resist\": 1");
            node.error_with(format_args!("{word:?} is an element, which is resisted rather than refused"), advice);
        } else if status.is_none() && !is_push && !is_taunt {
            let names = set.effects.keys().chain(set.effect_tags.keys()).map(|name| &**name);
            node.unknown("status, effect or tag", names.chain(Status::WORDS.map(|(word, _)| word)).chain(ACTIONS));
        }
    }
    all
}
