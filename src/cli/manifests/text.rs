//! From a file's bytes to its documents, read as kubectl reads them.

use std::{cell::OnceCell, fs::File, io::Read, path::Path};

use anyhow::bail;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::Spanned;

use super::lines::Shape;
use crate::policy::StrictJson;

/// Ten thousand objects take about a tenth of this.
const MAX_BYTES: u64 = 64 * 1024 * 1024;
/// Other people's CRDs, which `helm template` also prints, nest about forty deep.
const MAX_DEPTH: usize = 100;
const TOO_DEEP: &str = "it nests more than 100 levels deep";
/// About one for each key and value that an alias repeats.
const MAX_ALIAS_EVENTS: usize = 250_000;

/// A file's text. It is kept, since standard input cannot be read again to find a line.
#[derive(Default)]
pub struct Text {
    content: String,
    /// For each document: the number of lines before its text, its own first line within that, and its shape.
    shapes: OnceCell<Vec<(u64, u64, Shape)>>,
}

impl Text {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        Ok(Self { content: decode(path)?, shapes: OnceCell::new() })
    }

    /// An error comes with its line, where that is known.
    pub fn documents(&self) -> Result<Vec<Value>, (String, Option<u64>)> {
        if let Some(documents) = self.as_json() {
            // `StrictJson` cuts off what is too deep, so the depth takes a reading of its own.
            let mut whole = serde_json::Deserializer::from_str(&self.content).into_iter::<Value>();
            if whole.any(|read| !read.is_ok_and(|document| depth(&document) <= MAX_DEPTH)) {
                return Err((TOO_DEEP.to_owned(), None));
            }
            return Ok(documents.into_iter().map(|(document, _)| document).collect());
        }
        yaml(&self.content).map_err(|error| (explain(&error), error.location().map(|place| place.line())))
    }

    /// Each document, with its text. JSON is nearly all YAML too, but not when one document follows another.
    fn as_json(&self) -> Option<Vec<(Value, &str)>> {
        let text = Some(&self.content).filter(|text| text.trim_start().starts_with(['{', '[']))?;
        let (mut stream, mut documents, mut start) = (serde_json::Deserializer::from_str(text).into_iter(), vec![], 0);
        while let Some(StrictJson(document)) = stream.next().transpose().ok()? {
            documents.push((document, &text[start..stream.byte_offset()]));
            start = stream.byte_offset();
        }
        Some(documents)
    }

    pub fn line_of(&self, document: usize, path: &str) -> Option<u64> {
        let (before, first, shape) = self.shapes.get_or_init(|| self.read_shapes()).get(document)?;
        Some(before + shape.line_of(path).unwrap_or(*first))
    }

    fn read_shapes(&self) -> Vec<(u64, u64, Shape)> {
        let shapes = |text| {
            yaml::<Spanned<Shape>>(text).unwrap_or_default().into_iter().map(|one| (one.referenced.line(), one.value))
        };
        let Some(documents) = self.as_json() else {
            return shapes(&self.content).map(|(first, shape)| (0, first, shape)).collect();
        };
        let of_document = |lines: &mut u64, (_, text): (Value, _)| {
            let ((first, shape), before) = (shapes(text).next().unwrap_or((1, Shape::default())), *lines);
            *lines += text.matches('\n').count() as u64;
            Some((before, first, shape))
        };
        documents.into_iter().scan(0, of_document).collect()
    }
}

fn decode(path: &Path) -> anyhow::Result<String> {
    let source: Box<dyn Read> =
        if path == Path::new("-") { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        bail!("it is larger than 64 MiB; split it");
    }
    // A byte order mark overrides the encoding, as for the UTF-16 that Windows PowerShell writes.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        bail!("it is neither UTF-8 nor UTF-16 text; save it as UTF-8");
    }
    // Files that were joined may each have brought a byte order mark.
    Ok(text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n"))
}

fn yaml<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, serde_saphyr::Error> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_documents: 200_000,
            max_nodes: 10_000_000,
            max_events: 20_000_000,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_ALIAS_EVENTS },
        legacy_octal_numbers: true,
        with_snippet: false,
    };
    serde_saphyr::from_multiple_with_options(text, options)
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// The parser words its limits for programmers. They are told apart by text, since it wraps those met inside an alias.
fn explain(error: &serde_saphyr::Error) -> String {
    let said = error.to_string();
    let says = |starts: &[&str]| starts.iter().any(|start| said.contains(start));
    let limit = if says(&["budget breached: Depth", "recursion limit exceeded"]) {
        TOO_DEEP
    } else if says(&["budget breached: Recorded", "budget breached: ScalarBytes", "alias replay", "alias expansion"]) {
        "its aliases expand to more than 250,000 values or 64 MiB"
    } else if says(&["budget breached"]) {
        "it has too many documents, values or anchors; split it"
    } else {
        let said = said.replace(", set DuplicateKeyPolicy in Options if acceptable", "");
        return format!("it cannot be read as YAML or JSON: {said}");
    };
    error.location().map_or_else(|| limit.to_owned(), |place| format!("line {}: {limit}", place.line()))
}
