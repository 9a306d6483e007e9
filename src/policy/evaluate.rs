//! Whether a statement applies to a request, as far as what is known about the request shows.
//!
//! The rules are those of the IAM guide's pages on policy elements and on condition operators.

use std::{cmp::Ordering, collections::BTreeMap, ops::Not};

use serde_json::Value;

use super::{
    statement::{canonical, each, members},
    wildcard,
};

/// Ordered so that `min` is "and", and `max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Answer {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Not for Answer {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Maybe => Self::Maybe,
            Self::Yes => Self::No,
        }
    }
}

fn any(answers: impl IntoIterator<Item = Answer>) -> Answer {
    answers.into_iter().max().unwrap_or(Answer::No)
}

#[derive(Clone, Debug)]
pub enum Principal {
    Service(String),
    /// A role or user. Its name, such as `role/deploy`, is `None` where it could be any of the account's.
    Iam {
        account: String,
        name: Option<String>,
    },
}

#[derive(Clone, Debug)]
pub struct Access {
    pub principal: Principal,
    pub action: String,
    pub resource: String,
    /// By condition key in lower case, each value that it may have. `None` stands for a request without the key.
    /// A key that is not listed may have any value.
    pub context: BTreeMap<String, Vec<Option<String>>>,
}

impl Access {
    pub fn new(principal: Principal, action: &str, resource: &str) -> Self {
        Self { principal, action: action.to_owned(), resource: resource.to_owned(), context: BTreeMap::new() }
    }

    /// Notes that the condition key has one of these values, or with none that the request lacks it.
    pub fn with(mut self, key: &str, values: &[&str]) -> Self {
        let mut possible: Vec<_> = values.iter().map(|value| Some((*value).to_owned())).collect();
        possible.extend(values.is_empty().then_some(None));
        self.context.insert(key.to_ascii_lowercase(), possible);
        self
    }
}

/// Whether the policy grants the access: some statement allows it, and none denies it.
pub fn allows<'a>(policy: impl Iterator<Item = &'a Value> + Clone, access: &Access) -> Answer {
    let some = |effect: &str| {
        any(policy
            .clone()
            .filter(|statement| statement["Effect"] == effect)
            .map(|statement| applies(statement, access)))
    };
    some("Allow").min(!some("Deny"))
}

/// Whether the statement is about this access, whatever its effect.
pub fn applies(statement: &Value, access: &Access) -> Answer {
    let (statement, action) = (canonical(statement), access.action.to_ascii_lowercase());
    let element = |name: &str, matches: &dyn Fn(&str) -> Answer| {
        let any_of = |patterns: &Value| any(each(patterns).iter().filter_map(Value::as_str).map(matches));
        match (statement.get(name), statement.get(format!("Not{name}"))) {
            (Some(patterns), _) => any_of(patterns),
            (None, Some(patterns)) => !any_of(patterns),
            (None, None) => Answer::No,
        }
    };
    let subject = element("Action", &|pattern| wildcard::matches(pattern, &action).into())
        .min(element("Resource", &|pattern| like(pattern, &access.resource)))
        .min(is_about(&statement, &access.principal));
    let tests = members(&statement["Condition"])
        .flat_map(|(operator, keys)| members(keys).map(move |(key, wanted)| (operator, key, wanted)));
    tests.map(|(operator, key, wanted)| condition(operator, key, wanted, access)).fold(subject, Answer::min)
}

fn is_about(statement: &Value, principal: &Principal) -> Answer {
    let (is_negated, given) = match statement.get("NotPrincipal") {
        Some(given) => (true, given),
        None => (false, &statement["Principal"]),
    };
    let listed = |kind: &str| each(&given[kind]).iter().filter_map(Value::as_str);
    let is_listed = match principal {
        _ if listed("AWS").any(|name| name == "*") => Answer::Yes,
        Principal::Service(service) => listed("Service").any(|name| name == service).into(),
        Principal::Iam { account, name } => {
            let is_caller = any(listed("AWS").map(|listed| is_same(listed, account, name.as_deref())));
            let has_account = Answer::from(listed("AWS").any(|listed| listed == account));
            match is_negated {
                false => is_caller.max(has_account),
                // The guide says that an exemption may need the account, the role and the session, all three.
                true if is_caller == Answer::Yes && has_account == Answer::Yes => Answer::Yes,
                true => is_caller.max(has_account).min(Answer::Maybe),
            }
        }
    };
    if is_negated { !is_listed } else { is_listed }
}

fn is_same(listed: &str, account: &str, name: Option<&str>) -> Answer {
    let ["arn", _, _, "", listed_account, resource] = listed.splitn(6, ':').collect::<Vec<_>>()[..] else {
        return Answer::No;
    };
    let Some(name) = name.filter(|_| listed_account == account) else {
        return Answer::from(listed_account == account).min(Answer::Maybe);
    };
    let is_named = |kind: &str, own: &str| Answer::from(format!("{kind}/{own}").eq_ignore_ascii_case(name));
    match resource.split('/').collect::<Vec<_>>()[..] {
        // Only one of the role's sessions is meant.
        ["assumed-role", role, _] => is_named("role", role).min(Answer::Maybe),
        // The path does not tell two roles apart.
        [kind, .., own] => is_named(kind, own),
        _ => Answer::No,
    }
}

/// A policy variable may stand for any text.
fn like(pattern: &str, text: &str) -> Answer {
    let most = if wildcard::has_variable(pattern) { Answer::Maybe } else { Answer::Yes };
    Answer::from(wildcard::matches(pattern, text)).min(most)
}

fn condition(operator: &str, key: &str, wanted: &Value, access: &Access) -> Answer {
    let Some(possible) = access.context.get(&key.to_ascii_lowercase()) else { return Answer::Maybe };
    let wanted: Vec<_> = each(wanted).iter().filter_map(Value::as_str).collect();
    let answers = possible.iter().map(|value| holds(operator, value.as_deref(), &wanted));
    answers.reduce(|one, other| if one == other { one } else { Answer::Maybe }).unwrap_or(Answer::Maybe)
}

fn holds(operator: &str, value: Option<&str>, wanted: &[&str]) -> Answer {
    let (set_operator, name) = operator.rsplit_once(':').unwrap_or(("", operator));
    let (base, is_negated) = (name.trim_end_matches("IfExists").replacen("Not", "", 1), name.contains("Not"));
    if base == "Null" {
        return wanted.iter().any(|wanted| wanted.eq_ignore_ascii_case("true") == value.is_none()).into();
    }
    let Some(value) = value else {
        let is_vacuous = set_operator == "ForAllValues" || is_negated && set_operator.is_empty();
        return (name.ends_with("IfExists") || is_vacuous).into();
    };
    let is_met = any(wanted.iter().map(|wanted| compare(&base, value, wanted)));
    if is_negated { !is_met } else { is_met }
}

fn compare(operator: &str, value: &str, wanted: &str) -> Answer {
    let order = || value.parse::<f64>().ok()?.partial_cmp(&wanted.parse().ok()?);
    let number = |holds: fn(Ordering) -> bool| order().map_or(Answer::Maybe, |order| holds(order).into());
    match operator {
        "StringLike" | "ArnLike" | "ArnEquals" => like(wanted, value),
        _ if wanted.contains("${") => Answer::Maybe,
        "StringEquals" => (value == wanted).into(),
        "StringEqualsIgnoreCase" | "Bool" => value.eq_ignore_ascii_case(wanted).into(),
        "NumericEquals" => number(Ordering::is_eq),
        "NumericLessThan" => number(Ordering::is_lt),
        "NumericLessThanEquals" => number(Ordering::is_le),
        "NumericGreaterThan" => number(Ordering::is_gt),
        "NumericGreaterThanEquals" => number(Ordering::is_ge),
        _ => Answer::Maybe,
    }
}
