//! Turns what settings have in AWS into what a person would write in a spec.

use futures::future::join_all;
use serde_json::Value;

use super::{DeclaredSetting, Prefetched, read::read_one};
use crate::{plan::Problem, reconcile::Imported};

/// Members by their path without list indices, each with the JSON of the value that it has unless set.
pub type Defaults = &'static [(&'static str, &'static str)];

/// In place of a default: the member is written even when it is empty or false.
pub const ALWAYS_WRITTEN: &str = "";

/// Adds the fields that declare what each setting has.
pub async fn import(settings: &[DeclaredSetting], reads: &Prefetched, into: &mut Imported) -> Result<(), Problem> {
    let readable = settings.iter().map(|(setting, _)| setting.as_ref()).filter(|setting| setting.applies());
    for (setting, seen) in join_all(readable.map(async |setting| (setting, read_one(setting, reads).await))).await {
        match seen {
            Ok(seen) => setting.import(seen, into),
            Err(error) if error.unsupported => into.could_not_read(setting.name(), &error.message),
            Err(error) => return Err(Problem::from_error(setting.name(), &error)),
        }
    }
    Ok(())
}

/// Drops the members that are empty, false or the default.
pub(super) fn prune(value: &mut Value, path: &str, defaults: Defaults) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| prune(item, path, defaults)),
        // An object that is kept even when empty would lose its meaning with its only member.
        Value::Object(members)
            if defaults.contains(&(path, ALWAYS_WRITTEN))
                && Vec::from_iter(members.values()) == [&Value::Bool(false)] => {}
        Value::Object(members) => members.retain(|name, member| {
            let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            // The members of a tag map are the user's own words.
            if name == "tags" {
                return member.as_object().is_some_and(|tags| !tags.is_empty());
            }
            prune(member, &path, defaults);
            let spelled = member.to_string();
            match defaults.iter().find(|(member, _)| *member == path) {
                Some((_, default)) => spelled != *default,
                None => !matches!(spelled.as_str(), "[]" | "{}" | "false"),
            }
        }),
        _ => {}
    }
}
