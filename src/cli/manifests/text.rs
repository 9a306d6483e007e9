//! From a file's bytes to its documents, read as kubectl reads them.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, anyhow, bail};
use serde_json::Value;

use crate::policy::Careful;

/// Ten thousand objects take about a tenth of this.
const MAX_BYTES: u64 = 64 * 1024 * 1024;
/// Other people's CRDs, which `helm template` also prints, nest about forty deep.
const MAX_DEPTH: usize = 100;
const MAX_ALIAS_EVENTS: usize = 1_000_000;

pub fn documents(path: &Path) -> anyhow::Result<Vec<Value>> {
    let source: Box<dyn Read> =
        if path == Path::new("-") { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        bail!("it is larger than 64 MiB; split it");
    }
    let text = decode(&bytes).context("it is neither UTF-8 nor UTF-16 text; save it as UTF-8")?;
    // Files that were joined may each have brought a byte order mark.
    let text = text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n");

    // JSON is nearly all YAML too, but not when one document follows another.
    if text.trim_start().starts_with(['{', '['])
        && let Ok(documents) =
            serde_json::Deserializer::from_str(&text).into_iter().map(|read| read.map(|Careful(value)| value)).collect()
    {
        return Ok(documents);
    }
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
    serde_saphyr::from_multiple_with_options(&text, options)
        .map_err(|error| anyhow!("it cannot be read as YAML or JSON: {error}"))
}

/// Windows PowerShell writes UTF-16 when output is sent to a file.
fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).ok()
    };
    match bytes {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8(bytes.to_vec()).ok().filter(|text| !text.contains('\0')),
    }
}
