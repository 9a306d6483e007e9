//! One statement, in two forms: *normalized*, which keeps the author's spelling and is what gets
//! written, and *canonical*, which is what gets compared.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::Invalid;
use crate::api::Fingerprint;

const MEMBERS: [&str; 9] =
    ["Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource", "NotResource", "Condition"];

pub(super) const PRINCIPALS: [&str; 2] = ["Principal", "NotPrincipal"];

pub fn sid(statement: &Value) -> Option<&str> {
    statement["Sid"].as_str().filter(|sid| !sid.is_empty())
}

pub fn content_key(statement: &Value) -> String {
    format!("{}#{}", sid(statement).unwrap_or_default(), Fingerprint::of(&canonical(statement)))
}

/// The policy language lets one value stand for a list of one.
pub fn each(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

pub fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "empty",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}

/// Makes every value a string or a sorted list of them, and drops an empty Sid.
pub fn normalize(raw: &Value) -> Result<Value, Invalid> {
    let mut members = map_members(raw, "it", |name, value| match name {
        "Principal" | "NotPrincipal" if value != "*" => map_members(value, name, strings),
        "Condition" => map_members(value, name, |operator, keys| map_members(keys, operator, strings)),
        _ => strings(name, value),
    })?;
    if let Value::Object(members) = &mut members {
        members.retain(|name, value| !(name == "Sid" && value == "" || name == "Condition" && *value == json!({})));
    }
    Ok(members)
}

fn map_members(
    value: &Value,
    name: &str,
    convert: impl Fn(&str, &Value) -> Result<Value, Invalid>,
) -> Result<Value, Invalid> {
    let members =
        value.as_object().ok_or_else(|| Invalid(format!("{name} must be an object, but is {}", type_of(value))))?;
    members.iter().map(|(name, value)| Ok((name.clone(), convert(name, value)?))).collect()
}

fn strings(name: &str, value: &Value) -> Result<Value, Invalid> {
    let text = |item: &Value| match item {
        Value::String(text) => Ok(text.clone()),
        Value::Bool(_) | Value::Number(_) => Ok(item.to_string()),
        other => Err(Invalid(format!(
            "{name} must be a string or a list of strings, but holds a value that is {}",
            type_of(other)
        ))),
    };
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    Ok(set(items.iter().map(text).collect::<Result<_, _>>()?))
}

pub(super) fn set(items: BTreeSet<String>) -> Value {
    match items.first() {
        Some(only) if items.len() == 1 => json!(only),
        _ => json!(items),
    }
}

/// Finds the mistakes in a user's statement that AWS would report vaguely, or not at all.
pub fn check(raw: &Value) -> Result<(), Invalid> {
    if let Some(name) = members(raw).map(|(name, _)| name).find(|name| !MEMBERS.contains(&name.as_str())) {
        return Err(Invalid(format!("{name:?} is not part of a statement, which has {}", MEMBERS.join(", "))));
    }
    if raw.is_object() && raw["Effect"] != "Allow" && raw["Effect"] != "Deny" {
        return Err(Invalid("Effect must be Allow or Deny".into()));
    }
    if raw["Sid"].is_array() {
        return Err(Invalid("Sid must be a string".into()));
    }
    PRINCIPALS.into_iter().try_for_each(|name| check_principal(name, &raw[name]))?;
    let principals = PRINCIPALS.into_iter().map(|name| (name, &raw[name]["AWS"]));
    let conditions =
        members(&raw["Condition"]).flat_map(|(_, keys)| members(keys)).map(|(key, value)| (key.as_str(), value));
    let accounts = conditions
        .filter(|(key, _)| ["account", "accountid", "owner"].iter().any(|end| key.to_lowercase().ends_with(end)));
    for (name, value) in principals.chain(accounts) {
        if let Some(number) = each(value).iter().find(|item| item.is_number() && !is_account_id(&item.to_string())) {
            return Err(Invalid(format!(
                "{name} holds the number {number}, which is not a 12-digit account id; YAML changes a number that starts with 0, so put the id in quotes"
            )));
        }
    }
    Ok(())
}

/// Refuses the principals that AWS would never return as they were written.
fn check_principal(name: &str, principal: &Value) -> Result<(), Invalid> {
    if !principal["CanonicalUser"].is_null() {
        return Err(Invalid(format!(
            "AWS stores a CanonicalUser as an ARN, which Settle cannot work out. Write {name}: {{AWS: ...}} with the \
             account's id or, for CloudFront, \"arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity ID\""
        )));
    }
    if *principal == json!({}) || members(principal).any(|(_, names)| *names == json!([])) {
        return Err(Invalid(format!(
            "{name} has an empty list, which AWS does not keep. Name a principal, or leave the statement out"
        )));
    }
    Ok(())
}

pub(super) fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn is_account_id(text: &str) -> bool {
    text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Rewrites a statement of a 2008-10-17 policy, where `${` is plain text, to mean the same in a current one.
pub fn escape_variables(statement: &mut Value) {
    fn escape(value: &mut Value) {
        match value {
            Value::String(text) => *text = text.replace("${", "${$}{"),
            Value::Array(items) => items.iter_mut().for_each(escape),
            Value::Object(members) => members.values_mut().for_each(escape),
            _ => {}
        }
    }
    for name in ["Resource", "NotResource", "Condition"] {
        statement.get_mut(name).into_iter().for_each(escape);
    }
}

/// Folds the spellings that AWS treats alike, and no others.
pub fn canonical(statement: &Value) -> Value {
    let fold = |value: &Value, spell: &dyn Fn(&str) -> String| {
        set(each(value).iter().filter_map(Value::as_str).map(spell).collect())
    };
    let fold_member = |(name, value): (&String, &Value)| {
        let folded = match name.as_str() {
            "Action" | "NotAction" => fold(value, &str::to_ascii_lowercase),
            "Principal" | "NotPrincipal" if value == "*" => json!({"AWS": "*"}),
            "Principal" | "NotPrincipal" => members(value)
                .map(|(kind, ids)| {
                    (kind.clone(), if kind == "AWS" { fold(ids, &account_of_root) } else { ids.clone() })
                })
                .collect(),
            "Condition" => {
                members(value).map(|(operator, keys)| (operator.clone(), fold_condition_keys(keys))).collect()
            }
            _ => value.clone(),
        };
        (name.clone(), folded)
    };
    members(statement).map(fold_member).collect()
}

fn account_of_root(principal: &str) -> String {
    match principal.split(':').collect::<Vec<_>>()[..] {
        ["arn", _, "iam", "", account, "root"] if is_account_id(account) => account.to_owned(),
        _ => principal.to_owned(),
    }
}

/// Key names are case-insensitive. Two that differ only in case are two tests, so both stay as written.
fn fold_condition_keys(keys: &Value) -> Value {
    let folded: BTreeMap<_, _> = members(keys).map(|(key, values)| (key.to_ascii_lowercase(), values)).collect();
    if folded.len() == members(keys).count() { json!(folded) } else { keys.clone() }
}

pub fn allows_everyone(statement: &Value) -> bool {
    statement["Effect"] == "Allow"
        && (each(&canonical(statement)["Principal"]["AWS"]).contains(&json!("*"))
            || !statement["NotPrincipal"].is_null())
}

/// Whether S3 is sure to call the statement public. In its guide, under "The meaning of public", only conditions on
/// these keys can make a statement for everyone private. The last is in its earlier editions, and may still count.
pub fn is_public(statement: &Value) -> bool {
    const NARROWING: [&str; 5] = [
        "aws:source",
        "aws:principal",
        "aws:userid",
        "s3:dataaccesspoint",
        "s3:x-amz-server-side-encryption-aws-kms-key-id",
    ];
    let mut keys = members(&statement["Condition"]).flat_map(|(_, keys)| members(keys));
    allows_everyone(statement)
        && !keys.any(|(key, _)| NARROWING.iter().any(|start| key.to_lowercase().starts_with(start)))
}
