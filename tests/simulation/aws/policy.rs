//! What S3 and KMS do to the principals of a policy.

use serde_json::{Value, json};

use super::{ACCOUNT, State};

pub fn role_arn(name: &str) -> String {
    format!("arn:aws:iam::{ACCOUNT}:role/{name}")
}

fn principals(statement: &mut Value) -> &mut [Value] {
    match statement.pointer_mut("/Principal/AWS") {
        Some(Value::Array(several)) => several,
        one => one.map(std::slice::from_mut).unwrap_or_default(),
    }
}

/// The statements as AWS keeps them, or `None` if a principal does not exist. The id of a deleted role does not.
pub fn store(state: &State, mut statements: Vec<Value>) -> Option<Vec<Value>> {
    for statement in &mut statements {
        if let Some(user) = statement["Principal"]["CanonicalUser"].as_str() {
            let identity = format!("arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity E{}", &user[..8]);
            statement["Principal"] = json!({"AWS": identity});
        }
        for principal in principals(statement) {
            match principal.as_str()?.split_once(":role/") {
                Some((_, name)) => *principal = json!(state.roles.get(name)?),
                None if principal.as_str()?.starts_with("AROA") => {
                    state.roles.values().find(|id| principal == *id)?;
                }
                None => {}
            }
        }
    }
    Some(statements)
}

pub fn parse(policy: &str) -> Vec<Value> {
    serde_json::from_value(serde_json::from_str::<Value>(policy).unwrap()["Statement"].take()).unwrap()
}

/// A role reads back as its ARN for as long as it exists.
pub fn render(state: &State, statements: &[Value]) -> String {
    let mut statements = statements.to_vec();
    for principal in statements.iter_mut().flat_map(principals) {
        if let Some((name, _)) = state.roles.iter().find(|(_, id)| principal == *id) {
            *principal = json!(role_arn(name));
        }
    }
    json!({"Version": "2012-10-17", "Statement": statements}).to_string()
}

pub fn names_deleted_role(state: &State, statement: &Value) -> bool {
    render(state, std::slice::from_ref(statement)).contains("AROA")
}

pub fn is_public(statement: &Value) -> bool {
    statement["Effect"] == "Allow" && statement["Principal"] == "*" && statement["Condition"].is_null()
}

/// Whether a statement lets this service act for the resource with this ARN.
pub fn admits(statements: &[Value], service: &str, source: &str) -> bool {
    statements.iter().any(|statement| {
        statement["Principal"]["Service"] == service
            && statement["Condition"]["StringEquals"]["aws:SourceArn"] == source
    })
}
