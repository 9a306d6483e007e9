//! One item's change as lines, field by field.

use crate::plan::{ItemChange, Label, diff::differences};

/// Each line has its sign: `+`, `-`, or `~` for the heading of what changes inside.
pub fn lines(change: &ItemChange) -> Vec<(char, String)> {
    let ItemChange { setting, item, before, after, .. } = change;
    let title = match item {
        Label::Field(name) if name.is_empty() => (*setting).to_owned(),
        Label::Field(name) => format!("{setting}.{name}"),
        Label::Tag(_) => item.to_string(),
        Label::Name(_) | Label::Id(_) | Label::Statement(_) => format!("{setting} {item}"),
    };
    // A statement or an entry with an id gets a heading, rather than its name on every line.
    let (mut lines, indent, path) = if matches!(item, Label::Id(_) | Label::Statement(_)) {
        let sign = match (before.is_null(), after.is_null()) {
            (true, _) => '+',
            (_, true) => '-',
            _ => '~',
        };
        (vec![(sign, title)], "    ", String::new())
    } else {
        (Vec::new(), "", title)
    };
    for difference in differences(&path, before, after, true) {
        for (sign, value) in [('-', difference.before), ('+', difference.after)] {
            lines.extend((!value.is_null()).then(|| (sign, format!("{indent}{}: {value}", difference.path))));
        }
    }
    lines
}
