use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Invalid, StrictJson, principals, statement};
use crate::api::ledger::Statements;

/// How the Sid of every grant starts. No declared statement may have such a Sid.
pub const GRANT_SID_PREFIX: &str = "SettleGrant";
/// How the Sid of every statement that Settle words starts, grants included.
pub(super) const SID_PREFIX: &str = "Settle";

const CURRENT: &str = "2012-10-17";
const LEGACY: &str = "2008-10-17";

/// Eight times the largest policy that AWS stores (KMS, 32 KiB), which leaves room for any indentation.
const MAX_TEXT_BYTES: usize = 256 * 1024;
/// Statements are kept in statuses, which a policy that can never be stored must not fill.
const MAX_COMPACT_BYTES: usize = 48 * 1024;

fn check_size(size: usize, limit: usize) -> Result<(), Invalid> {
    let too_large =
        || Invalid(format!("it has {size} bytes; AWS takes at most 20,480 for a bucket and 32,768 for a key"));
    (size <= limit).then_some(()).ok_or_else(too_large)
}

/// The most that AWS stores in one policy.
#[derive(Clone, Copy, Debug)]
pub struct SizeLimit {
    pub bytes: usize,
    /// Whether AWS measures the policy after it has turned each account id among the principals into a root ARN.
    pub expands_accounts: bool,
}

impl SizeLimit {
    /// The bytes that a statement adds to a policy, with its comma.
    pub fn size_of(self, statement: &Value) -> usize {
        let accounts =
            principals::named(statement).filter(|name| self.expands_accounts && statement::is_account_id(name));
        statement.to_string().len() + 1 + accounts.count() * "arn:aws:iam:::root".len()
    }

    pub fn size_of_all(self, statements: &Statements) -> usize {
        statements.values().map(|statement| self.size_of(statement)).sum()
    }

    /// Whether statements of this size fit. The last one has no comma.
    pub fn admits(self, size: usize) -> bool {
        Document::default().to_json().len() + size <= self.bytes + 1
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub id: Option<String>,
    pub statements: Statements,
}

impl Document {
    /// The key of the item that holds the policy's `Id`, which a merge keeps. No statement has an empty key.
    pub const ID: &str = "";

    /// Turns a spec's `policy`, an object or a string of JSON, into an object.
    pub fn decode(policy: &Value) -> Result<Value, Invalid> {
        check_size(policy.as_str().map_or(0, str::len), MAX_TEXT_BYTES)?;
        let decoded = match policy {
            Value::String(text) => serde_json::from_str(text.trim_start_matches('\u{feff}'))
                .map(|StrictJson(value)| value)
                .map_err(|error| Invalid(format!("it is not valid JSON: {error}")))?,
            other => other.clone(),
        };
        match decoded {
            Value::Object(_) => Ok(decoded),
            Value::Array(_) => Err(Invalid("it is a list; put the statements under the key Statement".into())),
            other => Err(Invalid(format!(
                "it is {}; give an object with a Statement, or a string of JSON",
                statement::type_of(&other)
            ))),
        }
    }

    /// Reads a user's decoded policy.
    pub fn declared(policy: &Value) -> Result<Self, Invalid> {
        check_size(policy.to_string().len(), MAX_COMPACT_BYTES)?;
        let known = ["Version", "Id", "Statement"];
        if let Some(name) =
            policy.as_object().and_then(|members| members.keys().find(|name| !known.contains(&name.as_str())))
        {
            return Err(Invalid(format!("{name:?} is not part of a policy, which has Version, Id and Statement")));
        }
        // Some YAML tools turn the unquoted version into a timestamp.
        match policy.get("Version").map(|version| version.as_str().map(|text| text.trim_end_matches("T00:00:00Z"))) {
            None | Some(Some(CURRENT)) => {}
            Some(Some(LEGACY)) if !policy.to_string().contains("${") => {}
            Some(Some(LEGACY)) => {
                return Err(Invalid(format!(
                    "Settle writes Version {CURRENT}, in which \"${{\" starts a variable; set that Version, and write \"${{$}}{{\" for the plain characters"
                )));
            }
            Some(_) => return Err(Invalid(format!("Version must be \"{CURRENT}\""))),
        }
        if policy["Statement"].is_null() {
            return Err(Invalid("it has no Statement".into()));
        }
        Self::read(policy, |raw| {
            statement::check(raw)?;
            let statement = statement::normalize(raw)?;
            match statement::sid(&statement) {
                Some(sid) if sid.starts_with(GRANT_SID_PREFIX) => {
                    Err(Invalid(format!("Sids that start with {} are reserved; choose another", GRANT_SID_PREFIX)))
                }
                _ => Ok(statement),
            }
        })
    }

    /// Reads a policy as AWS returned it.
    pub fn stored(text: &str) -> Result<Self, Invalid> {
        let policy = Self::decode(&json!(text))?;
        let has_variables = policy["Version"] == CURRENT;
        Self::read(&policy, |raw| {
            let mut statement = statement::normalize(raw)?;
            if !has_variables {
                statement::escape_variables(&mut statement);
            }
            Ok(statement)
        })
    }

    fn read(policy: &Value, parse: impl Fn(&Value) -> Result<Value, Invalid>) -> Result<Self, Invalid> {
        let parsed = statement::each(&policy["Statement"]).iter().enumerate().map(|(index, raw)| {
            parse(raw).map_err(|Invalid(cause)| match statement::sid(raw) {
                Some(sid) => Invalid(format!("statement {sid:?}: {cause}")),
                None => Invalid(format!("statement {}: {cause}", index + 1)),
            })
        });
        Ok(Self { id: policy["Id"].as_str().map(str::to_owned), statements: by_key(parsed.collect::<Result<_, _>>()?) })
    }

    /// The statements and the `Id` in one map, which is how the planner sees a policy.
    pub fn into_items(self) -> Statements {
        let mut items = self.statements;
        items.extend(self.id.map(|id| (Self::ID.to_owned(), id.into())));
        items
    }

    pub fn from_items(mut items: Statements) -> Self {
        let id = items.remove(Self::ID).and_then(|id| id.as_str().map(str::to_owned));
        Self { id, statements: items }
    }

    pub fn to_json(&self) -> String {
        let mut policy = json!({"Version": CURRENT, "Statement": self.statements.values().collect::<Vec<_>>()});
        if let Some(id) = &self.id {
            policy["Id"] = json!(id);
        }
        policy.to_string()
    }
}

/// A statement is known by its Sid, or by its content where the Sid is missing or repeated.
pub(super) fn by_key(statements: Vec<Value>) -> Statements {
    let by_content: Statements =
        statements.into_iter().map(|statement| (statement::content_key(&statement), statement)).collect();
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    for sid in by_content.values().filter_map(statement::sid) {
        *uses.entry(sid.to_owned()).or_default() += 1;
    }
    let rekey = |(content_key, statement): (String, Value)| match statement::sid(&statement) {
        Some(sid) if uses.get(sid) == Some(&1) => (sid.to_owned(), statement),
        _ => (content_key, statement),
    };
    by_content.into_iter().map(rekey).collect()
}
