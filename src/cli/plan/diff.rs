//! One item's change as lines, field by field.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::engine::{parts, rehearsal::ItemChange};

/// Each line has its sign: `+`, `-`, or `!` for a warning.
pub fn lines(change: &ItemChange) -> Vec<(char, String)> {
    let mut lines = Vec::new();
    let is_field = change.item.chars().all(|c| c.is_ascii_alphanumeric());
    let path = match change.item.as_str() {
        "" => change.setting.to_owned(),
        item if is_field => format!("{}.{item}", change.setting),
        item => format!("{} {item}", change.setting),
    };
    compare(&path, &change.before, &change.after, &mut lines);
    lines.extend(change.warning.map(|warning| ('!', format!("warning: this {warning}"))));
    lines
}

fn compare(path: &str, before: &Value, after: &Value, lines: &mut Vec<(char, String)>) {
    if before == after {
        return;
    }
    let inside = |value| if Value::is_null(value) { Some(Default::default()) } else { parts(value) };
    if let Some((old, new)) = inside(before).zip(inside(after)).filter(|(old, new)| !old.is_empty() || !new.is_empty())
    {
        let count = lines.len();
        for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let (was, is) = (*old.get(name).unwrap_or(&&Value::Null), *new.get(name).unwrap_or(&&Value::Null));
            // Inside something that comes or goes as a whole, what is empty says nothing.
            let is_noise = (before.is_null() || after.is_null())
                && [was, is].iter().all(|value| matches!(value.to_string().as_str(), "null" | "[]" | "{}"));
            if !is_noise {
                compare(
                    &if name.starts_with('[') { format!("{path}{name}") } else { format!("{path}.{name}") },
                    was,
                    is,
                    lines,
                );
            }
        }
        if lines.len() > count {
            return;
        }
    }
    lines.extend(
        [('-', before), ('+', after)]
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(sign, value)| (sign, format!("{path}: {value}"))),
    );
}
