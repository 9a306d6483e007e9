//! What AWS does to the roles and users in a policy: it stores each as its unique id, and shows the ARN only for as
//! long as that role or user exists. It then refuses any policy that has the ARN or the id.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::statement::{PRINCIPALS, canonical, each, set};
use crate::api::ledger::Statements;

/// The accounts, roles and users that a statement names.
pub fn named(statement: &Value) -> impl Iterator<Item = &str> {
    PRINCIPALS.into_iter().flat_map(|name| each(&statement[name]["AWS"])).filter_map(Value::as_str)
}

pub fn is_unique_id(principal: &str) -> bool {
    principal.starts_with("AROA") || principal.starts_with("AIDA")
}

pub fn unique_ids(statement: &Value) -> impl Iterator<Item = &str> {
    named(statement).filter(|principal| is_unique_id(principal))
}

/// Whether AWS can come to refuse a statement that it once took.
pub fn names_role_or_user(statement: &Value) -> bool {
    named(statement).any(|name| is_unique_id(name) || name.contains(":role/") || name.contains(":user/"))
}

/// The statement without the principals that no longer exist, or `None` if it is then about nobody.
pub fn trim(statement: &Value, is_deleted: impl Fn(&str) -> bool) -> Option<Value> {
    let Some(name) = PRINCIPALS.into_iter().find(|name| !statement[name]["AWS"].is_null()) else {
        return Some(statement.clone());
    };
    let mut trimmed = statement.as_object()?.clone();
    let mut principal = statement[name].as_object()?.clone();
    let left: BTreeSet<_> = named(statement).filter(|name| !is_deleted(name)).map(str::to_owned).collect();
    if left.is_empty() {
        principal.remove("AWS");
    } else {
        principal.insert("AWS".into(), set(left));
    }
    if !principal.is_empty() {
        trimmed.insert(name.into(), principal.into());
    } else if trimmed.remove("NotPrincipal").is_some() {
        // Everybody but a deleted role is everybody.
        trimmed.insert("Principal".into(), json!("*"));
    } else {
        return None;
    }
    Some(trimmed.into())
}

pub fn trim_all(statements: &Statements, deleted: &BTreeSet<String>) -> Statements {
    let trim_one =
        |(key, statement): (&String, &Value)| Some((key.clone(), trim(statement, |id| deleted.contains(id))?));
    statements.iter().filter_map(trim_one).collect()
}

/// Whether `read` can be what AWS has made of `written`.
pub fn may_be_respelling(written: &Value, read: &Value) -> bool {
    let (mut written, mut read) = (canonical(written), canonical(read));
    let principals_agree = PRINCIPALS.into_iter().all(|name| {
        let [written, read] = [&mut written, &mut read].map(|statement| statement[name].take());
        let [was, is] = [&written, &read].map(|principal| each(&principal["AWS"]).iter().filter_map(Value::as_str));
        let [was, is]: [BTreeSet<_>; 2] = [was, is].map(|names| names.map(without_path_and_case).collect());
        let lost: Vec<_> = was.difference(&is).collect();
        let (ids, arns): (Vec<_>, Vec<_>) = is.difference(&was).partition(|name| is_unique_id(name));
        // Release 0.1.0 wrote canonical users, each of which AWS shows as an ARN.
        let canonical_users = each(&written["CanonicalUser"]).len().saturating_sub(each(&read["CanonicalUser"]).len());
        ["Service", "Federated"].iter().all(|kind| written[kind] == read[kind])
            && lost.iter().all(|name| name.starts_with("arn:"))
            && (ids.len(), arns.len()) == (lost.len(), canonical_users)
    });
    principals_agree && written == read
}

/// IAM tells the roles of an account apart by their names alone, whatever the case.
fn without_path_and_case(principal: &str) -> String {
    match principal.split_once('/').zip(principal.rsplit_once('/')) {
        Some(((start, _), (_, name))) if start.contains(":iam::") => format!("{start}/{}", name.to_lowercase()),
        _ => principal.to_owned(),
    }
}
