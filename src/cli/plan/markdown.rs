//! The plan as a comment on a pull request. Users' text is only ever inside a code block, or escaped.

use std::cmp::Reverse;

use super::render::{self, Line};
use crate::{
    cli::{
        output::{counted, printable},
        predict::{Action, ObjectPlan},
    },
    plan::diff,
};

/// Less would leave no room for an object beside the summary and the notes.
const MIN_SIZE: usize = 4096;
/// What is left of each object and each line in a plan that has to be shortened.
const SHORT_LINES: usize = 12;
const SHORT_LINE_BYTES: usize = 400;

pub fn size_limit(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(0) => Ok(usize::MAX),
        Ok(size) if size >= MIN_SIZE => Ok(size),
        _ => Err(format!("give 0, or a number from {MIN_SIZE} on")),
    }
}

pub fn plan(objects: &[ObjectPlan], notes: &[String], max_size: usize) -> String {
    let mut shown: Vec<_> = objects.iter().filter(render::is_shown).collect();
    let summary = format!("**{}**", render::summary(objects));
    let mut notes: Vec<_> = notes.iter().map(|note| escape(&printable(note))).collect();
    let join = |blocks: Vec<String>, notes: &[String]| {
        [&blocks[..], std::slice::from_ref(&summary), notes].concat().join("\n\n") + "\n"
    };
    let whole = join(shown.iter().map(|object| block(object, render::lines(object))).collect(), &notes);
    if whole.len() <= max_size {
        return whole;
    }

    let mut room = max_size / 4;
    notes.retain(|note| take(&mut room, note));
    let shortened = |left_out| {
        let left_out = counted(left_out, "object");
        format!(
            "The plan is shortened to fit, with the gravest changes first and {left_out} left out. `-o text` shows it all."
        )
    };
    room = max_size.saturating_sub(join(vec![shortened(shown.len())], &notes).len() + 1);
    shown.sort_by_key(|object| {
        Reverse((
            object.action == Action::Delete,
            object.has_failed(),
            !object.added_warnings.is_empty(),
            object.action,
        ))
    });
    let blocks = shown.iter().map(|object| block(object, shorten(render::lines(object))));
    let mut blocks: Vec<_> = blocks.filter(|block| take(&mut room, block)).collect();
    blocks.push(shortened(shown.len() - blocks.len()));
    join(blocks, &notes)
}

/// Takes the room for a paragraph, if there is enough.
fn take(room: &mut usize, paragraph: &str) -> bool {
    room.checked_sub(paragraph.len() + 2).map(|left| *room = left).is_some()
}

/// Keeps the warnings and problems, and then the first of the other lines.
fn shorten(lines: Vec<Line>) -> Vec<Line> {
    let mut order: Vec<_> = (0..lines.len()).collect();
    order.sort_by_key(|index| lines[*index].0 != '!');
    order.truncate(SHORT_LINES);
    order.sort_unstable();
    let cut = |(sign, line): &Line| (*sign, diff::shorten(line.clone(), SHORT_LINE_BYTES));
    let left_out = (order.len() < lines.len())
        .then(|| (' ', format!("… and {}", counted(lines.len() - order.len(), "more line"))));
    order.iter().map(|index| cut(&lines[*index])).chain(left_out).collect()
}

fn block(object: &ObjectPlan, lines: Vec<Line>) -> String {
    let body: String = lines.into_iter().map(|(sign, line)| format!("{sign} {line}\n")).collect();
    // A fence is closed only by one at least as long.
    let fence = "`".repeat(body.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("### {} `{}`: {}\n\n{fence}diff\n{body}{fence}", object.kind, object.full_name(), render::verb(object))
}

/// A note names objects, whose names can look like a web address.
fn escape(note: &str) -> String {
    note.replace('"', "`")
}
