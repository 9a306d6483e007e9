//! Finds the objects that an event from AWS is about.

use serde_json::Value;

use crate::{
    api::Purpose,
    aws::CloudTrailEvent,
    cluster::{Object, ObjectKey, Store},
    policy::statement::each,
};

/// The objects, observed copies included, whose resource the call may have changed.
pub fn objects_of(event: &CloudTrailEvent, store: &Store) -> Vec<ObjectKey> {
    let named = event.resources.iter().map(|name| (name, store.named(name)));
    let aliased = event.alias.iter().map(|alias| (alias, store.filter(|object| has_alias(object, alias))));
    let mut keys = Vec::new();
    for (name, objects) in named.chain(aliased) {
        let is_meant = |object: &Object| {
            object.arn.as_ref().is_some_and(|arn| event.can_mean(name, arn, || object.status().account_id))
        };
        keys.extend(objects.iter().filter(|object| is_meant(object)).map(|object| object.key.clone()));
    }
    keys.sort();
    keys.dedup();
    keys
}

/// The ledger has each alias that a key is given. An observed key has them only in its spec, with or without the prefix.
fn has_alias(object: &Object, alias: &str) -> bool {
    let short = alias.trim_start_matches("alias/");
    let declares =
        || each(&object.readable_spec::<Value>()["aliases"]).iter().any(|name| name == alias || name == short);
    let records = || object.status().ledger.settings.values().any(|items| items.contains_key(alias));
    object.key.kind == Purpose::Encryption.target()
        && (object.mentions(alias) || object.mentions(short))
        && (declares() || records())
}
