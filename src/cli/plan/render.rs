//! The plan as lines of text.

use super::diff;
use crate::cli::{
    output::{counted, printable},
    predict::{Action, ObjectPlan, Remark, title_of_change, title_of_warning},
};

/// A sign, and the text that follows it.
pub type Line = (char, String);

pub fn is_shown(object: &&ObjectPlan) -> bool {
    object.action != Action::None || !object.problems.is_empty() || !object.warnings.is_empty()
}

pub fn text(objects: &[ObjectPlan], notes: &[String], has_colour: bool) -> String {
    let blocks = objects.iter().filter(is_shown).map(|object| block(object, has_colour));
    let notes = notes.iter().map(|note| printable(note));
    blocks.chain([summary(objects)]).chain(notes).collect::<Vec<_>>().join("\n\n") + "\n"
}

pub fn summary(objects: &[ObjectPlan]) -> String {
    let words = [
        (Action::Create, "to create"),
        (Action::Adopt, "to adopt"),
        (Action::Change, "to change"),
        (Action::Delete, "to delete"),
        (Action::Retain, "to retain"),
        (Action::Differs, "observed and different"),
        (Action::Refuse, "refused"),
    ];
    let count = |action| objects.iter().filter(|object| object.action == action).count();
    let counts = words.into_iter().map(|(action, words)| (count(action), words)).filter(|(count, _)| *count > 0);
    let mut said: Vec<_> = counts.map(|(count, words)| format!("{count} {words}")).collect();
    // Scripts look for these very words.
    if said.is_empty() {
        return "No changes.".into();
    }
    let of_changes = objects.iter().flat_map(|object| &object.changes).filter(|change| change.warning.is_some());
    let warnings = of_changes.count() + objects.iter().map(|object| object.warnings.len()).sum::<usize>();
    said.extend((warnings > 0).then(|| counted(warnings, "warning")));
    format!("Plan: {}.", said.join(", "))
}

pub fn verb(object: &ObjectPlan) -> &'static str {
    match object.action {
        Action::None => "no change",
        Action::Differs => "differs, and is only observed",
        Action::Change => "change",
        Action::Adopt => "adopt",
        Action::Create => "create",
        Action::Retain => "retain",
        Action::Delete if object.problems.is_empty() || object.deletes || object.has_failed() => "delete",
        Action::Delete => "delete, which is held",
        Action::Refuse => "refused",
    }
}

pub fn lines(object: &ObjectPlan) -> Vec<Line> {
    let mark = |title: String| if object.added_warnings.contains(&title) { "" } else { " (standing)" };
    let mut lines: Vec<Line> = object.arn.iter().chain(&object.notes).map(|text| (' ', text.clone())).collect();
    lines.extend(object.destroys.iter().map(|what| ('-', format!("destroys {what}"))));
    for change in &object.changes {
        lines.extend(diff::lines(change));
        let warning = change.warning.zip(title_of_change(change));
        lines.extend(warning.map(|(warning, title)| ('!', format!("warning: this {warning}{}", mark(title)))));
    }
    let problem = |Remark { setting, reason, message }: &Remark| ('!', format!("{reason}: {setting}: {message}"));
    lines.extend(object.problems.iter().map(problem));
    let warnings = object.warnings.iter().map(title_of_warning);
    lines.extend(warnings.map(|title| ('!', format!("Warning: {title}{}", mark(title.clone())))));
    lines.into_iter().map(|(sign, line)| (sign, printable(&line))).collect()
}

fn block(object: &ObjectPlan, has_colour: bool) -> String {
    let paint = |code: u8, text: String| if has_colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text };
    let line = |(sign, line): Line| {
        let code = match sign {
            '+' => 32,
            '-' => 31,
            '!' => 33,
            '~' => 36,
            _ => 2,
        };
        paint(code, format!("  {sign} {line}"))
    };
    let heading = paint(1, format!("{} {}: {}", object.kind, object.full_name(), verb(object)));
    [heading].into_iter().chain(lines(object).into_iter().map(line)).collect::<Vec<_>>().join("\n")
}
