//! All that AWS holds, in a form that can be compared.

use super::*;

/// Every bucket, key and trail with its settings. A policy is a sorted list of its statements.
pub fn inventory(aws: &World) -> Value {
    let mut state = aws.state();
    let mut read = |plural: &str, service: &str, operations: &[&str], params: &dyn Fn(&str, &Value) -> Value| {
        for resource in state[plural].as_array_mut().unwrap() {
            for operation in operations {
                let answer = aws.try_call(
                    "delegate",
                    &text(&resource["region"]),
                    service,
                    operation,
                    params(operation, resource),
                );
                resource[operation] = answer.map_or_else(Value::String, without_incidentals);
            }
        }
    };
    let of_buckets = [
        "GetBucketTagging",
        "GetBucketVersioning",
        "GetBucketEncryption",
        "GetPublicAccessBlock",
        "GetBucketLifecycleConfiguration",
        "GetBucketPolicy",
    ];
    read("buckets", "s3", &of_buckets, &|_, bucket| json!({"Bucket": bucket["name"]}));
    read(
        "keys",
        "kms",
        &["DescribeKey", "GetKeyPolicy", "GetKeyRotationStatus", "ListGrants"],
        &|_, key| json!({"KeyId": key["id"]}),
    );
    read("trails", "cloudtrail", &["GetTrail", "GetEventSelectors", "ListTags"], &|operation, trail| match operation {
        "GetTrail" => json!({"Name": trail["arn"]}),
        "ListTags" => json!({"ResourceIdList": [trail["arn"]]}),
        _ => json!({"TrailName": trail["arn"]}),
    });
    state
}

fn without_incidentals(mut answer: Value) -> Value {
    if let Some(members) = answer.as_object_mut() {
        let incidental = ["ResponseMetadata", "CurrentKeyMaterialId", "GrantId"];
        members.retain(|name, _| !incidental.contains(&name.as_str()) && !name.ends_with("Date"));
        for (name, value) in members {
            *value = match name.as_str() {
                "Policy" => Scenario::statements(value).into_values().collect(),
                "Grants" => list(value).into_iter().map(without_incidentals).collect(),
                _ => without_incidentals(value.take()),
            };
        }
    }
    answer
}
