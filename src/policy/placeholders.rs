//! `$(name)` in a policy's strings. Replacement works on decoded strings, so no value can change
//! the document's structure.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::Invalid;
use crate::api::Kind;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placeholder {
    AccountId,
    Partition,
    Region,
    OrganizationId,
    ManagementAccountId,
    BucketName,
    BucketArn,
    /// The ARN of the object with this kind and name.
    ArnOf(Kind, String),
}

impl Placeholder {
    fn parse(text: &str) -> Result<Self, Invalid> {
        if let Some((prefix, name)) = text.split_once(':').filter(|(_, name)| !name.is_empty())
            && let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.info().arn_placeholder == Some(prefix))
        {
            return Ok(Self::ArnOf(kind, name.to_owned()));
        }
        match text {
            "accountId" => Ok(Self::AccountId),
            "partition" => Ok(Self::Partition),
            "region" => Ok(Self::Region),
            "organizationId" => Ok(Self::OrganizationId),
            "managementAccountId" => Ok(Self::ManagementAccountId),
            "bucketName" => Ok(Self::BucketName),
            "bucketArn" => Ok(Self::BucketArn),
            _ => Err(Invalid(format!(
                "$({text}) is not a placeholder; there are accountId, partition, region, organizationId, managementAccountId, \
                 bucketName, bucketArn, bucketArn:NAME and kmsKeyArn:NAME, and $$( stands for a plain $("
            ))),
        }
    }
}

pub fn mentioned(policy: &Value) -> Result<BTreeSet<Placeholder>, Invalid> {
    let mut found = BTreeSet::new();
    expand(policy, &mut |placeholder| {
        found.insert(placeholder);
        String::new()
    })?;
    Ok(found)
}

pub fn expand(value: &Value, fill: &mut impl FnMut(Placeholder) -> String) -> Result<Value, Invalid> {
    Ok(match value {
        Value::String(text) => Value::String(expand_text(text, fill)?),
        Value::Array(items) => Value::Array(items.iter().map(|item| expand(item, fill)).collect::<Result<_, _>>()?),
        Value::Object(members) => {
            let expanded = members.iter().map(|(name, value)| Ok((expand_text(name, fill)?, expand(value, fill)?)));
            Value::Object(expanded.collect::<Result<Map<_, _>, _>>()?)
        }
        other => other.clone(),
    })
}

fn expand_text(text: &str, fill: &mut impl FnMut(Placeholder) -> String) -> Result<String, Invalid> {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("$(") {
        expanded.push_str(before);
        if before.ends_with('$') {
            expanded.push('(');
            rest = after;
            continue;
        }
        let (name, after) = after.split_once(')').ok_or_else(|| {
            Invalid(format!("{text:?} opens a placeholder and never closes it; $$( stands for a plain $("))
        })?;
        expanded.push_str(&fill(Placeholder::parse(name)?));
        rest = after;
    }
    Ok(expanded + rest)
}
