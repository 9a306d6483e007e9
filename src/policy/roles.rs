//! The policies of the IAM roles that a spec hands to an AWS service. Settle only prints them.

use serde_json::{Value, json};

use crate::api::RequiredRolePolicy;

/// Neither service's guide gives the trust policy a condition. Only the role's own account can hand it over.
pub fn required(role: &str, service: &str, statements: Vec<Value>) -> RequiredRolePolicy {
    let document = |statements| json!({"Version": "2012-10-17", "Statement": statements}).to_string();
    let trust = json!({"Effect": "Allow", "Principal": {"Service": service}, "Action": "sts:AssumeRole"});
    RequiredRolePolicy { role_arn: role.to_owned(), policy: document(statements), trust_policy: document(vec![trust]) }
}

/// For the role with which CloudTrail writes to a log group, whose ARN ends in `:*`.
pub fn for_log_group(role: &str, group: &str) -> RequiredRolePolicy {
    // The streams of an organization trail are named after each member, so the group is as narrow as stays true.
    let streams = format!("{}:log-stream:*", group.trim_end_matches(":*"));
    let write =
        json!({"Effect": "Allow", "Action": ["logs:CreateLogStream", "logs:PutLogEvents"], "Resource": streams});
    required(role, "cloudtrail.amazonaws.com", vec![write])
}
