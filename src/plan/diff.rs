//! How the value in AWS differs from the wanted one, for messages and for `settle plan`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

const MAX_PHRASES: usize = 4;
const MAX_VALUE_BYTES: usize = 160;

/// A place at which two values differ. `null` stands for absent.
pub struct Difference<'a> {
    pub path: String,
    pub before: &'a Value,
    pub after: &'a Value,
}

/// The innermost places that differ. With `opens_absent`, an object that is on one side only is listed by its members.
pub fn differences<'a>(path: &str, before: &'a Value, after: &'a Value, opens_absent: bool) -> Vec<Difference<'a>> {
    let mut found = Vec::new();
    if before == after {
        return found;
    }
    let open = |value: &'a Value| if value.is_null() && opens_absent { Some(BTreeMap::new()) } else { parts(value) };
    if let Some((old, new)) = open(before).zip(open(after)) {
        for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let [was, is] = [&old, &new].map(|parts| parts.get(name).copied().unwrap_or(&Value::Null));
            // Inside something that comes or goes as a whole, what is empty says nothing.
            let is_noise = (before.is_null() || after.is_null()) && is_empty(was) && is_empty(is);
            let dot = if path.is_empty() || name.starts_with('[') { "" } else { "." };
            if !is_noise {
                found.extend(differences(&format!("{path}{dot}{name}"), was, is, opens_absent));
            }
        }
    }
    if found.is_empty() {
        found.push(Difference { path: path.to_owned(), before, after });
    }
    found
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Object(members) => members.values().all(is_empty),
        Value::Array(items) => items.is_empty(),
        other => other.is_null(),
    }
}

/// One phrase for each place that differs.
pub fn phrases(label: &str, want: &Value, seen: &Value) -> Vec<String> {
    differences("", seen, want, false).into_iter().map(|difference| phrase(label, difference)).collect()
}

pub fn summary(mut phrases: Vec<String>) -> String {
    if phrases.len() > MAX_PHRASES {
        let more = phrases.len() - MAX_PHRASES;
        phrases.truncate(MAX_PHRASES);
        phrases.push(format!("and {more} more"));
    }
    phrases.join("; ")
}

fn phrase(label: &str, Difference { path, before: seen, after: want }: Difference<'_>) -> String {
    let subject = match (label, path.as_str()) {
        ("", "") => "it".to_owned(),
        ("", only) | (only, "") => only.to_owned(),
        _ => format!("{path} of {label}"),
    };
    match (want, seen) {
        (Value::Array(wanted), Value::Array(read))
            if wanted.len() == read.len() && wanted.iter().all(|item| read.contains(item)) =>
        {
            format!("{subject} is in another order")
        }
        (_, Value::Null) => format!("{subject} is missing"),
        (Value::Null, Value::Object(_) | Value::Bool(true)) if path.is_empty() || path.ends_with(']') => {
            format!("{subject} should not be there")
        }
        (Value::Null, _) => format!("{subject} is {} and should not be there", short(seen)),
        _ => format!("{subject} is {}, not {}", short(seen), short(want)),
    }
}

/// An object's members, or the entries of a list in which each has an id of its own.
fn parts(value: &Value) -> Option<BTreeMap<String, &Value>> {
    match value {
        Value::Object(members) => Some(members.iter().map(|(name, value)| (name.clone(), value)).collect()),
        Value::Array(items) => {
            let by_id: BTreeMap<_, _> =
                items.iter().filter_map(|item| Some((format!("[{}]", item.get("id")?), item))).collect();
            (by_id.len() == items.len()).then_some(by_id)
        }
        _ => None,
    }
}

fn short(value: &Value) -> String {
    shorten(value.to_string(), MAX_VALUE_BYTES)
}

/// Cuts the text after so many bytes, and marks that with an ellipsis.
pub fn shorten(mut text: String, bytes: usize) -> String {
    if text.len() > bytes {
        text.replace_range(text.floor_char_boundary(bytes).., "…");
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn differences_name_the_place_and_both_values() {
        for (label, want, seen, said) in [
            (
                "",
                json!({"status": "Enabled"}),
                json!({"status": "Suspended"}),
                r#"status is "Suspended", not "Enabled""#,
            ),
            ("statement \"A\"", json!({"Effect": "Deny"}), json!(null), r#"statement "A" is missing"#),
            ("statement \"A\"", json!(null), json!({"Effect": "Deny"}), r#"statement "A" should not be there"#),
            (
                "statement \"A\"",
                json!({"Effect": "Deny"}),
                json!({"Effect": "Allow"}),
                r#"Effect of statement "A" is "Allow", not "Deny""#,
            ),
            (
                "",
                json!({"rules": [{"id": "a", "days": 1}]}),
                json!({"rules": [{"id": "a", "days": 2}]}),
                r#"rules["a"].days is 2, not 1"#,
            ),
            ("", json!({"rules": [{"id": "a"}]}), json!({"rules": []}), r#"rules["a"] is missing"#),
            (
                "",
                json!({"rules": [{"id": "a"}, {"id": "b"}]}),
                json!({"rules": [{"id": "b"}, {"id": "a"}]}),
                "rules is in another order",
            ),
            (
                "",
                json!({"a": 1, "b": 1, "c": 1, "d": 1, "e": 1}),
                json!({}),
                "a is missing; b is missing; c is missing; d is missing; and 1 more",
            ),
        ] {
            assert_eq!(summary(phrases(label, &want, &seen)), said);
        }
    }
}
