//! Parses the values of flags, and checks names by Kubernetes' rules.

use std::time::Duration;

use crate::{api::is_reserved_tag, policy::statement::is_account_id};

pub fn dns_label(text: &str) -> Result<String, String> {
    let is_label = text.len() <= 63 && is_name_part(text);
    is_label.then(|| text.to_owned()).ok_or_else(|| "use 1 to 63 lower-case letters, digits and inner hyphens".into())
}

pub fn account_id(text: &str) -> Result<String, String> {
    is_account_id(text).then(|| text.to_owned()).ok_or_else(|| "give the account's 12 digits".into())
}

pub fn object_name(text: &str) -> Result<String, String> {
    let is_name = text.len() <= 253 && text.split('.').all(is_name_part);
    is_name
        .then(|| text.to_owned())
        .ok_or_else(|| "use up to 253 lower-case letters, digits, and inner hyphens or dots".into())
}

fn is_name_part(part: &str) -> bool {
    !part.is_empty()
        && !part.starts_with('-')
        && !part.ends_with('-')
        && part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
}

pub fn tag(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    if is_reserved_tag(key) {
        return Err("keys under settle.dev/ and aws: are reserved".into());
    }
    if !(1..=128).contains(&key.chars().count()) || value.chars().count() > 256 {
        return Err("a key has 1 to 128 characters, and a value at most 256".into());
    }
    Ok((key.to_owned(), value.to_owned()))
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let duration = humantime::parse_duration(text).map_err(|error| format!("{error}; write it like 90s, 10m or 1h"))?;
    let is_sensible = (Duration::from_millis(100)..=Duration::from_secs(366 * 86_400)).contains(&duration);
    is_sensible.then_some(duration).ok_or_else(|| "give a time between 100ms and a year".into())
}
