//! Whether a policy already allows what a grant would, and whether it denies that.

use serde_json::Value;

use super::{
    evaluate::{Access, Answer, Principal, applies},
    replication::ROLE,
    statement::{each, members},
    through_s3::CONTEXT,
    wildcard,
};

/// One request for each thing that a grant allows on the bucket or key with this ARN.
fn requests(grant: &Value, arn: &str) -> Vec<Access> {
    let (exact, example) = (&grant["Condition"]["StringEquals"], |pattern: &str| wildcard::example(pattern, "object"));
    let role = exact[ROLE].as_str().unwrap_or_default();
    let (account, name) = (role.split(':').nth(4).unwrap_or_default(), role.rsplit('/').next().unwrap_or_default());
    let resource = grant["Resource"].as_str().filter(|resource| *resource != "*").map_or(arn.to_owned(), example);
    let mut request = match grant["Principal"]["Service"].as_str() {
        Some(service) => Access::new(Principal::Service(service.to_owned()), "", &resource),
        None => Access::new(
            Principal::Iam { account: account.to_owned(), name: Some(format!("role/{name}")) },
            "",
            &resource,
        )
        .with("aws:PrincipalAccount", &[account])
        .with("kms:CallerAccount", &[account]),
    };
    let is_service = matches!(request.principal, Principal::Service(_)).to_string();
    request = request.with("aws:PrincipalIsAWSService", &[&is_service]).with("aws:SecureTransport", &["true"]);
    for (key, value) in members(exact) {
        request = request.with(key, value.as_str().as_slice());
    }

    let contexts = each(&grant["Condition"]["StringLike"][CONTEXT]).iter().filter_map(Value::as_str);
    let mut requests: Vec<_> = contexts.map(|context| request.clone().with(CONTEXT, &[&example(context)])).collect();
    requests.extend(requests.is_empty().then_some(request));
    let actions = each(&grant["Action"]).iter().filter_map(Value::as_str);
    actions
        .flat_map(|action| requests.iter().map(|request| Access { action: action.to_owned(), ..request.clone() }))
        .collect()
}

fn certainly(effect: &str, statement: &Value, request: &Access) -> bool {
    statement["Effect"] == effect && applies(statement, request) == Answer::Yes
}

/// Whether these statements certainly allow all that the grant does.
pub fn is_covered(grant: &Value, arn: &str, statements: &[(&String, &Value)]) -> bool {
    requests(grant, arn)
        .iter()
        .all(|request| statements.iter().any(|(_, statement)| certainly("Allow", statement, request)))
}

/// The key of a statement that certainly denies something that the grant allows, and that action.
pub fn denial<'a>(grant: &Value, arn: &str, statements: &[(&'a String, &Value)]) -> Option<(&'a String, String)> {
    requests(grant, arn).into_iter().find_map(|request| {
        let (key, _) = statements.iter().find(|(_, statement)| certainly("Deny", statement, &request))?;
        Some((*key, request.action))
    })
}
