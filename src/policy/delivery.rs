//! What a policy does to the logs that it lets CloudTrail and S3 deliver.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{
    evaluate::{Access, Answer, Principal, applies},
    grants,
    statement::{canonical, each, members},
    wildcard,
};
use crate::api::ledger::{Obstacle, Statements};

const CLOUDTRAIL: &str = "cloudtrail.amazonaws.com";
const ACCESS_LOGS: &str = "logging.s3.amazonaws.com";

/// Each call that a delivery makes, with what stands for the rest of a log file's name.
const CALLS: [(&str, &str, &str); 5] = [
    (CLOUDTRAIL, "s3:GetBucketAcl", ""),
    (CLOUDTRAIL, "s3:PutObject", "CloudTrail/us-east-1/2000/01/01/log.json.gz"),
    (CLOUDTRAIL, "kms:GenerateDataKey", ""),
    (CLOUDTRAIL, "kms:DescribeKey", ""),
    (ACCESS_LOGS, "s3:PutObject", "2000-01-01-00-00-00-0000000000000000"),
];

// A statement's resources and sources multiply, and each product is tested against each Deny at every read. These
// bounds sit above what a policy full of grants has. What lies beyond them gets no warning.
const MAX_PER_STATEMENT: usize = 16;
const MAX_PER_POLICY: usize = 256;
const MAX_RESOURCE_BYTES: usize = 512;

/// One call that a statement allows.
struct Delivery {
    service: &'static str,
    /// The trail or bucket whose logs these are, as the statement names it.
    source: String,
    /// The resource, as the statement names it.
    pattern: String,
    access: Access,
}

/// The calls that a statement allows on the bucket or key with this ARN.
fn deliveries(statement: &Value, arn: &str) -> Vec<Delivery> {
    let mut found = Vec::new();
    if statement["Effect"] != "Allow" || statement["Principal"]["Service"].is_null() {
        return found;
    }
    let statement = canonical(statement);
    let texts = |value| each(value).iter().filter_map(Value::as_str);
    let tested = |key: &'static str| {
        let tests = members(&statement["Condition"]).filter(|(operator, _)| !operator.contains("Not"));
        tests.flat_map(move |(_, keys)| texts(&keys[key]))
    };
    let mut sources: Vec<_> = tested("aws:sourcearn").collect();
    sources.extend(sources.is_empty().then_some("*"));
    let organization =
        texts(&statement["Resource"]).flat_map(|path| path.split('/')).find(|part| part.starts_with("o-"));

    for (service, action, file) in CALLS {
        let is_allowed = texts(&statement["Principal"]["Service"]).any(|named| named == service)
            && texts(&statement["Action"]).any(|allowed| wildcard::matches(allowed, &action.to_ascii_lowercase()));
        let is_for_this = |pattern: &&str| match file {
            "" => wildcard::matches(pattern, arn) && arn.split(':').nth(2) == action.split(':').next(),
            _ => pattern.starts_with(&format!("{arn}/")),
        };
        for pattern in texts(&statement["Resource"])
            .filter(|pattern| is_allowed && pattern.len() <= MAX_RESOURCE_BYTES && is_for_this(pattern))
        {
            let resource = if file.is_empty() { arn.to_owned() } else { wildcard::example(pattern, file) };
            for source in sources.iter().take(MAX_PER_STATEMENT - found.len()) {
                let mut access = by_service(service, action, &resource);
                let exact = Some(*source).filter(|source| !source.contains(['*', '?']));
                let account = exact.and_then(|source| source.split(':').nth(4)).filter(|account| !account.is_empty());
                for (key, value) in [
                    ("aws:SourceArn", exact),
                    ("aws:SourceAccount", account.or(tested("aws:sourceaccount").next())),
                    ("aws:SourceOrgID", organization),
                ] {
                    if let Some(value) = value {
                        access = access.with(key, &[value]);
                    }
                }
                found.push(Delivery { service, source: (*source).to_owned(), pattern: pattern.to_owned(), access });
            }
        }
    }
    found
}

/// A service is in no account or organization, and its calls come from no network of the customer's. S3's guide
/// says that the keys about the connection may be left out of its calls.
fn by_service(service: &str, action: &str, resource: &str) -> Access {
    let mut access = Access::new(Principal::Service(service.to_owned()), action, resource)
        .with("aws:SecureTransport", &["true"])
        .with("s3:TlsVersion", &["1.2", "1.3"])
        .with("aws:PrincipalIsAWSService", &["true"])
        .with("aws:PrincipalServiceName", &[service]);
    for key in [
        "PrincipalOrgID",
        "PrincipalOrgPaths",
        "PrincipalAccount",
        "PrincipalArn",
        "SourceIp",
        "SourceVpc",
        "SourceVpce",
    ] {
        access = access.with(&format!("aws:{key}"), &[]);
    }
    match (service, action) {
        (CLOUDTRAIL, "s3:PutObject") => access.with("s3:x-amz-acl", &["bucket-owner-full-control"]),
        _ => access,
    }
}

/// The Deny statements that stop, or may stop, a delivery which the same policy allows.
pub fn obstacles(policy: &Statements, arn: &str) -> Vec<Obstacle> {
    let denies: Vec<_> = policy.iter().filter(|(_, statement)| statement["Effect"] == "Deny").collect();
    let allows = policy.values().filter(|_| !denies.is_empty());
    let mut found: BTreeMap<_, (Answer, BTreeSet<String>)> = BTreeMap::new();
    for delivery in allows.flat_map(|statement| deliveries(statement, arn)).take(MAX_PER_POLICY) {
        for (key, deny) in &denies {
            let answer = applies(deny, &delivery.access);
            if answer != Answer::No {
                let (worst, sources) = found.entry((*key, delivery.service)).or_insert((answer, BTreeSet::new()));
                *worst = answer.max(*worst);
                sources.insert(delivery.source.clone());
            }
        }
    }
    let obstacle = |((key, service), (answer, sources)): ((&String, &str), (Answer, _))| Obstacle {
        statement: key.clone(),
        service: service.to_owned(),
        sources,
        is_certain: answer == Answer::Yes,
    };
    found.into_iter().map(obstacle).collect()
}

impl Obstacle {
    /// Whether it is in the way of the trail or bucket with this ARN.
    pub fn concerns(&self, arn: &str) -> bool {
        let is_trail = arn.split(':').nth(2) == Some("cloudtrail");
        (self.service == CLOUDTRAIL) == is_trail && self.sources.iter().any(|source| wildcard::matches(source, arn))
    }

    /// Says what it does to the policy of the resource with this ARN.
    pub fn describe(&self, arn: &str) -> String {
        let verb = if self.is_certain { "stops" } else { "may stop" };
        let logs = if self.service == CLOUDTRAIL { "CloudTrail's logs" } else { "access logs" };
        format!(
            "the statement {:?} in the policy of {arn} {verb} the delivery of {logs}, since it denies {}. To exempt \
             AWS's services, add the condition BoolIfExists: {{aws:PrincipalIsAWSService: \"false\"}} to it.",
            self.statement, self.service
        )
    }
}

/// Whether removing the statement ends a delivery that none of the remaining grants allows.
pub fn is_needed<'a>(statement: &Value, remaining: impl Iterator<Item = &'a Value>, arn: &str) -> bool {
    let granted: Vec<_> =
        remaining.filter(|other| grants::is_grant(other)).flat_map(|grant| deliveries(grant, arn)).collect();
    let covers = |grant: &Delivery, old: &Delivery| {
        (grant.service, &grant.access.action) == (old.service, &old.access.action)
            && wildcard::matches(&old.source, &grant.source)
            && wildcard::matches(&old.pattern, &grant.access.resource)
    };
    deliveries(statement, arn).iter().any(|old| !granted.iter().any(|grant| covers(grant, old)))
}
