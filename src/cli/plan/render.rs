//! The plan as text, Markdown or JSON.

use serde_json::json;

use super::{
    diff,
    rounds::{Action, ObjectPlan, Remark},
};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Markdown,
    Json,
}

pub fn plan(objects: &[ObjectPlan], notes: &[&str], format: Format, has_colour: bool) -> String {
    let shown = objects
        .iter()
        .filter(|object| object.action != Action::None || !object.problems.is_empty() || !object.warnings.is_empty());
    let blocks: Vec<String> = match format {
        Format::Json => {
            return format!("{:#}\n", json!({"objects": objects, "summary": summary(objects), "notes": notes}));
        }
        Format::Text => shown.map(|object| text(object, has_colour)).collect(),
        Format::Markdown => shown.map(markdown).collect(),
    };
    let summary =
        if matches!(format, Format::Markdown) { format!("**{}**", summary(objects)) } else { summary(objects) };
    blocks.into_iter().chain([summary]).chain(notes.iter().map(ToString::to_string)).collect::<Vec<_>>().join("\n\n")
        + "\n"
}

fn summary(objects: &[ObjectPlan]) -> String {
    let words = [
        (Action::Create, "to create"),
        (Action::Adopt, "to adopt"),
        (Action::Change, "to change"),
        (Action::Differs, "observed and different"),
        (Action::Refuse, "refused"),
    ];
    let count = |action| objects.iter().filter(|object| object.action == action).count();
    let counts = words.into_iter().map(|(action, words)| (count(action), words)).filter(|(count, _)| *count > 0);
    let mut said: Vec<_> = counts.map(|(count, words)| format!("{count} {words}")).collect();

    let of_changes = objects.iter().flat_map(|object| &object.changes).filter(|change| change.warning.is_some());
    let warnings = match of_changes.count() + objects.iter().map(|object| object.warnings.len()).sum::<usize>() {
        0 => None,
        1 => Some("1 warning".to_owned()),
        count => Some(format!("{count} warnings")),
    };
    // Scripts look for these very words.
    if said.is_empty() {
        return "No changes.".into();
    }
    said.extend(warnings);
    format!("Plan: {}.", said.join(", "))
}

fn full_name(ObjectPlan { namespace, name, .. }: &ObjectPlan) -> String {
    if namespace.is_empty() { name.clone() } else { format!("{namespace}/{name}") }
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::None => "no change",
        Action::Differs => "differs, and is only observed",
        Action::Change => "change",
        Action::Adopt => "adopt",
        Action::Create => "create",
        Action::Refuse => "refused",
    }
}

/// Whatever a tag or statement holds, it cannot end its line or steer the terminal.
fn lines(object: &ObjectPlan) -> Vec<(char, String)> {
    let place = object.arn.iter().map(|arn| (' ', arn.clone()));
    let problem = |remark: &Remark| ('!', format!("{}: {}: {}", remark.reason, remark.setting, remark.message));
    let printable = |line: String| {
        line.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
    };
    let lines = place.chain(object.changes.iter().flat_map(diff::lines)).chain(object.problems.iter().map(problem));
    let warnings =
        object.warnings.iter().map(|warning| ('!', format!("Warning: {}: {}", warning.setting, warning.message)));
    lines.chain(warnings).map(|(sign, line)| (sign, printable(line))).collect()
}

fn text(object: &ObjectPlan, has_colour: bool) -> String {
    let paint = |code: u8, text: String| if has_colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text };
    let line = |(sign, line): (char, String)| {
        let code = match sign {
            '+' => 32,
            '-' => 31,
            '!' => 33,
            '~' => 36,
            _ => 2,
        };
        paint(code, format!("  {sign} {line}"))
    };
    let heading = paint(1, format!("{} {}: {}", object.kind, full_name(object), verb(object.action)));
    [heading].into_iter().chain(lines(object).into_iter().map(line)).collect::<Vec<_>>().join("\n")
}

fn markdown(object: &ObjectPlan) -> String {
    let body: String = lines(object).into_iter().map(|(sign, line)| format!("{sign} {line}\n")).collect();
    // A fence is closed only by one at least as long.
    let fence = "`".repeat(body.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("### {} `{}`: {}\n\n{fence}diff\n{body}{fence}", object.kind, full_name(object), verb(object.action))
}
