//! One row for each setting. Its texts are YAML, with these placeholders:
//!
//! | Placeholder | Stands for |
//! |---|---|
//! | `<self>`, `<region>`, `<account>` | The object's name, region and account |
//! | `<near>`, `<near-key>` | The Bucket and KmsKey `near`, in that account |
//! | `<far>`, `<far-key>` | The Bucket and KmsKey `far`, in the account `<member>` and another region |
//! | `<plain>`, `<plain-key>` | A bucket and key that Settle only observes, open to CloudTrail |

mod bucket;
mod kms_key;
mod org_trail;

use super::row::{ROW, Removed::Reset, Row, State};
use crate::support::*;

pub fn rows_of(kind: Kind) -> impl Iterator<Item = &'static Row> {
    [bucket::ROWS, kms_key::ROWS, org_trail::ROWS].into_iter().flatten().filter(move |row| row.kind == kind)
}

fn only(object: &Value, members: &[&str]) -> Value {
    members.iter().filter_map(|name| Some((*name, object.get(name)?.clone()))).collect()
}

/// As a map, without Settle's own.
fn tags(tags: &Value, key: &str, value: &str) -> Value {
    let mut pairs: Vec<_> =
        list(tags).iter().map(|tag| (text(&tag[key]), json!(tag[value].as_str().unwrap_or("")))).collect();
    pairs.retain(|(key, _)| !key.starts_with("settle.dev/"));
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    pairs.into_iter().collect()
}

const TAGS_FIRST: State = ("{tags: {team: red, old: 'a b/c=d'}}", "{team: red, old: 'a b/c=d'}");
const TAGS_SECOND: State =
    ("{tags: {team: blue, blank: ''}}", "{team: blue, blank: '', theirs: kept, 'aws:stack': kept}");
const TAGS_OF_OTHERS: &str = "{theirs: kept, 'aws:stack': kept}";
const TAGS: Row = Row {
    name: "tags",
    values: &[TAGS_FIRST, TAGS_SECOND],
    empty: Some(("{tags: {}}", TAGS_OF_OTHERS)),
    removed: Reset(TAGS_OF_OTHERS),
    ..ROW
};
