//! Whether a statement provably gives access to nobody outside some accounts.

use serde_json::{Value, json};

use super::{
    document::by_key,
    evaluate::{Access, Answer, Principal, applies},
    grants, principals,
    statement::{allows_everyone, canonical, each, is_account_id, members, normalize},
};
use crate::api::ledger::Statements;

/// The condition keys that hold the caller's account, or an ARN in it.
const OF_PRINCIPAL: [&str; 3] = ["aws:principalaccount", "aws:principalarn", "kms:calleraccount"];
/// The same for the resource that a service acts for. Only a service's call has them.
const OF_SOURCE: [&str; 3] = ["aws:sourceaccount", "aws:sourcearn", "aws:sourceowner"];

/// Whom the statement may let in from outside the accounts for which `is_trusted` holds, if anybody.
pub fn outsider(statement: &Value, is_trusted: &impl Fn(&str) -> bool) -> Option<String> {
    // AWS documents CloudTrail's decryption with no condition. The trail's other grants are judged in its place.
    if statement["Effect"] == "Deny" || grants::is_unconditional(statement) {
        return None;
    }
    let statement = canonical(statement);
    let is_limited = |keys: [&str; 3]| {
        let tests = members(&statement["Condition"]);
        let mut tests = tests.flat_map(|(operator, tested)| members(tested).map(move |test| (operator, test)));
        tests.any(|(operator, (key, values))| keys.contains(&key.as_str()) && limits(operator, values, is_trusted))
    };
    let (by_principal, by_source) = (is_limited(OF_PRINCIPAL), is_limited(OF_SOURCE));
    if statement["Principal"].is_null() {
        return (!by_principal && !by_source).then(|| "everybody".to_owned());
    }
    let named =
        members(&statement["Principal"]).flat_map(|(kind, names)| each(names).iter().map(move |name| (kind, name)));
    named.map(|(kind, name)| (kind.as_str(), name.as_str().unwrap_or_default())).find_map(|named| match named {
        ("Service", _) if by_source => None,
        ("Service", service) => Some(format!("{service} on behalf of {}", source_of(&statement))),
        ("AWS", "*") => (!by_principal && !by_source).then(|| "everybody".to_owned()),
        ("AWS", name) if by_principal || account_of(name).is_some_and(is_trusted) => None,
        (_, name) => Some(name.to_owned()),
    })
}

/// KMS takes no policy that leaves a key without an administrator. So if the statement lets the key's own account
/// change the policy, this gives it with only the trusted principals that it names, and `*` as that account.
pub fn narrowed_administrator(
    statement: &Value,
    key: &str,
    own: &str,
    is_trusted: &impl Fn(&str) -> bool,
) -> Option<Statements> {
    let administer = Access::new(Principal::Iam { account: own.to_owned(), name: None }, "kms:PutKeyPolicy", key);
    if statement["Principal"].is_null() || applies(statement, &administer) == Answer::No {
        return None;
    }
    let mut inside =
        Vec::from_iter(principals::named(statement).filter(|name| account_of(name).is_some_and(is_trusted)));
    inside.extend(allows_everyone(statement).then_some(own));
    let mut narrowed = statement.as_object().filter(|_| !inside.is_empty())?.clone();
    narrowed.insert("Principal".into(), json!({"AWS": inside}));
    Some(by_key(vec![normalize(&narrowed.into()).ok()?]))
}

fn source_of(statement: &Value) -> String {
    let tested = members(&statement["Condition"]).filter(|(operator, _)| is_positive(operator));
    let values = tested.flat_map(|(_, keys)| OF_SOURCE.into_iter().flat_map(|key| each(&keys[key])));
    let sources: Vec<_> = values.filter_map(Value::as_str).collect();
    if sources.is_empty() { "any account".to_owned() } else { sources.join(" or ") }
}

/// The other operators hold for a request that lacks the key, or that has another value.
fn is_positive(operator: &str) -> bool {
    let operator = operator.trim_start_matches("ForAnyValue:");
    matches!(operator, "StringEquals" | "StringEqualsIgnoreCase" | "StringLike" | "ArnEquals" | "ArnLike")
}

/// Whether the test holds only for trusted accounts.
fn limits(operator: &str, values: &Value, is_trusted: &impl Fn(&str) -> bool) -> bool {
    // In a string, a wildcard or a variable can span colons, and so move the account to where a role's path is.
    // Operators for ARNs compare each part by itself.
    let spanning: &[char] = if operator.contains("Arn") { &['$'] } else { &['*', '?', '$'] };
    let is_inside = |value: &Value| {
        let text = value.as_str().unwrap_or_default();
        !text.split(':').take(4).any(|part| part.contains(spanning)) && account_of(text).is_some_and(is_trusted)
    };
    is_positive(operator) && !each(values).is_empty() && each(values).iter().all(is_inside)
}

/// The account that an id or an ARN names.
fn account_of(name: &str) -> Option<&str> {
    let account = if name.starts_with("arn:") { name.split(':').nth(4)? } else { name };
    Some(account).filter(|account| is_account_id(account))
}
