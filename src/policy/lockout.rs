//! Whether a statement keeps Settle from managing a bucket.

use serde_json::Value;

use super::{
    evaluate::{Access, Answer, Principal, applies},
    statement::{canonical, each, members},
    wildcard,
};

/// Without any one of these, Settle cannot take the statement back. The tags say whose the bucket is.
const ACTIONS: [&str; 3] = ["s3:GetBucketTagging", "s3:GetBucketPolicy", "s3:PutBucketPolicy"];

/// What is known of the identity that manages a bucket.
#[derive(Clone, Copy, Debug, Default)]
pub struct Caller<'a> {
    pub account: &'a str,
    /// The ARN of the role, user or role session.
    pub arn: Option<&'a str>,
    pub organization: Option<&'a str>,
}

impl Caller<'_> {
    /// `aws:PrincipalArn` holds the ARN of a role, and never that of its session.
    pub fn exemption(&self) -> String {
        let advice = "by a condition on aws:PrincipalArn.";
        match self.arn.map(|arn| (arn, arn.split_once(":assumed-role/"))) {
            None => format!("Exempt Settle's role {advice}"),
            Some((arn, None)) => format!("Settle calls AWS as {arn}: exempt it {advice}"),
            Some((_, Some((start, session)))) => {
                let (start, role) = (start.replace(":sts:", ":iam:"), session.split('/').next().unwrap_or_default());
                format!("Settle calls AWS as {start}:role/{role}: exempt that, with its path if it has one, {advice}")
            }
        }
    }
}

/// The BucketPolicy must be corrected first, or Settle would write the statement again.
pub fn way_back(bucket_name: &str) -> String {
    format!(
        "To get back in, first correct or delete any BucketPolicy that has the statement. Then, as the account's root \
         user, save a copy of the policy and run `aws s3api delete-bucket-policy --bucket {}`. Settle puts back only \
         what is declared.",
        shell_words::quote(bucket_name)
    )
}

pub fn locks_out(statement: &Value, bucket_arn: &str, caller: Caller) -> Answer {
    if statement["Effect"] != "Deny" {
        return Answer::No;
    }
    let resource: Vec<_> =
        caller.arn.and_then(|arn| arn.splitn(6, ':').nth(5)).unwrap_or_default().split('/').collect();
    let (name, principal_arn) = match resource[..] {
        // S3 lets the root user change the policy, whatever that says.
        ["root"] => return Answer::No,
        ["assumed-role", role, _] => {
            let partition = bucket_arn.split(':').nth(1).unwrap_or_default();
            let roles = format!("arn:{partition}:iam::{}:role/", caller.account);
            (Some(format!("role/{role}")), role_arn(statement, &roles, role))
        }
        [kind @ ("role" | "user"), .., name] => (Some(format!("{kind}/{name}")), caller.arn.map(str::to_owned)),
        _ => (None, None),
    };

    let mut access = Access::new(Principal::Iam { account: caller.account.to_owned(), name }, "", bucket_arn)
        .with("aws:SecureTransport", &["true"])
        .with("s3:TlsVersion", &["1.2", "1.3"])
        .with("s3:authType", &["REST-HEADER"])
        .with("s3:signatureversion", &["AWS4-HMAC-SHA256"])
        .with("aws:PrincipalIsAWSService", &["false"])
        .with("aws:ViaAWSService", &["false"]);
    for key in ["aws:PrincipalAccount", "aws:ResourceAccount", "s3:ResourceAccount"] {
        access = access.with(key, &[caller.account]);
    }
    // Only a service's call has the first four, and only a call about an object has the others.
    for key in [
        "aws:SourceArn",
        "aws:SourceAccount",
        "aws:SourceOrgID",
        "aws:PrincipalServiceName",
        "s3:x-amz-acl",
        "s3:x-amz-server-side-encryption",
        "s3:x-amz-server-side-encryption-aws-kms-key-id",
        "s3:DataAccessPointArn",
        "s3:DataAccessPointAccount",
    ] {
        access = access.with(key, &[]);
    }
    for (key, value) in [("aws:PrincipalArn", principal_arn.as_deref()), ("aws:PrincipalOrgID", caller.organization)] {
        if let Some(value) = value {
            access = access.with(key, &[value]);
        }
    }
    let denies = |action: &str| applies(statement, &Access { action: action.to_owned(), ..access.clone() });
    ACTIONS.into_iter().map(denies).max().unwrap_or(Answer::No)
}

/// A session's ARN lacks the path of its role. The role is taken to have none, unless the statement speaks of
/// one: with this role's name it is then that one, and otherwise it is unknown.
fn role_arn(statement: &Value, roles: &str, name: &str) -> Option<String> {
    let statement = canonical(statement);
    let tested = members(&statement["Condition"]).flat_map(|(_, keys)| each(&keys["aws:principalarn"]));
    let mut arn = Some(format!("{roles}{name}"));
    for pattern in tested.filter_map(Value::as_str) {
        let Some((path, last)) = pattern.rsplit_once('/').filter(|(path, _)| path.contains(":role/")) else { continue };
        if last == name && path.starts_with(roles) && !path.contains(['*', '?', '$']) {
            return Some(pattern.to_owned());
        }
        arn = arn.filter(|_| !wildcard::matches(last, name));
    }
    arn
}
