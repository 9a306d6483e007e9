//! KMS's own grants. The settings table has their plain life.

use crate::support::{estate::merged, lifetime::patch_spec, statements::role, *};

fn grant(s: &Scenario, grantee: &str, operation: &str) -> Value {
    json!({"name": "app", "granteePrincipal": role(s, grantee), "operations": [operation]})
}

fn declare(s: &Scenario, grants: Value) {
    s.apply(KmsKey, "key", json!({"grants": grants}));
}

fn create_outside(s: &Scenario, params: Value) {
    s.aws.kms(
        "CreateGrant",
        merged(json!({"KeyId": lifetime::only(&s.aws, KmsKey), "Operations": ["Decrypt"]}), &params),
    );
}

/// Each grant in KMS, as its name, the end of its grantee and its operations.
fn in_kms(s: &Scenario) -> Vec<String> {
    let grants = list(&s.aws.kms("ListGrants", json!({"KeyId": lifetime::only(&s.aws, KmsKey)}))["Grants"]);
    let line = |grant: &Value| {
        let grantee = grant.get("GranteePrincipal").unwrap_or(&grant["GranteeServicePrincipal"]);
        let operations = Vec::from_iter(list(&grant["Operations"]).iter().map(text)).join(",");
        format!("{} {} {operations}", text(&grant["Name"]), text(grantee).rsplit('/').next().unwrap())
    };
    let mut lines: Vec<_> = grants.iter().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn a_change_creates_before_it_revokes_and_a_refused_one_revokes_nothing() {
    let s = Scenario::started();
    declare(&s, json!([grant(&s, "a", "Decrypt")]));
    s.ready(KmsKey, "key");

    s.aws.weather(json!({"invalidPrincipals": [role(&s, "b")]}));
    declare(&s, json!([grant(&s, "b", "Encrypt")]));
    assert_says(&s.stalled(KmsKey, "key", "Rejected"), "Check that the grantee");
    assert_eq!(in_kms(&s), ["app a Decrypt"]);

    // The new version does not show, so it may not work yet either.
    s.aws.fault(json!({"effect": "stale", "operation": "ListGrants"}));
    s.aws.weather(json!({"invalidPrincipals": []}));
    s.reconciling(KmsKey, "key", "Propagating");
    assert_eq!(in_kms(&s), ["app a Decrypt", "app b Encrypt"]);
    s.aws.clear_faults();
    s.ready(KmsKey, "key");
    assert_eq!((in_kms(&s), s.warning_events("Drifted")), (vec!["app b Encrypt".to_owned()], vec![]));
}

#[test]
fn a_lost_reply_makes_no_duplicate_and_a_grant_that_does_not_show_yet_is_still_revoked() {
    let s = Scenario::started();
    declare(&s, json!([]));
    s.ready(KmsKey, "key");
    s.aws.fault(json!({"effect": "stale", "operation": "ListGrants"}));
    s.aws.fault(json!({"effect": "loseReply", "operation": "CreateGrant", "times": 2}));
    declare(&s, json!([grant(&s, "a", "Decrypt")]));
    wait_until("the call is repeated", || s.aws.applied("CreateGrant") >= 3);
    assert_eq!(in_kms(&s), ["app a Decrypt"]);

    declare(&s, json!([]));
    assert_says(&s.reconciling(KmsKey, "key", "Propagating"), "is revoked once KMS shows it");
    s.aws.clear_faults();
    s.ready(KmsKey, "key");
    assert_eq!(in_kms(&s), [""; 0]);
}

#[test]
fn other_peoples_grants_stay_even_under_our_name_and_a_rebuild_finds_our_old_version() {
    let s = Scenario::started();
    s.aws.weather(json!({"pageSize": 2}));
    declare(&s, json!([grant(&s, "a", "Decrypt")]));
    s.ready(KmsKey, "key");
    create_outside(&s, json!({"GranteePrincipal": role(&s, "a")}));
    create_outside(&s, json!({"GranteePrincipal": role(&s, "a"), "Name": "theirs"}));
    create_outside(&s, json!({"GranteePrincipal": role(&s, "stranger"), "Name": "app"}));
    create_outside(&s, json!({"GranteePrincipal": "ec2.amazonaws.com", "Name": "volume"}));
    let others = in_kms(&s).into_iter().filter(|grant| grant != "app a Decrypt").collect::<Vec<_>>();
    assert_says(&s.warnings(KmsKey, "key", 1)[0], "another grant is named \"app\" too, for arn:");

    let imported = s.import(&["key", &lifetime::only(&s.aws, KmsKey)]);
    let theirs = merged(grant(&s, "a", "Decrypt"), &json!({"name": "theirs"}));
    assert_eq!(imported.objects[0]["spec"]["grants"], json!([theirs]));
    assert_says(&imported.notes, "several grants named \"app\"");
    assert_says(&imported.notes, "grants that have no name");

    s.kube.delete(KmsKey, "key");
    s.gone(KmsKey, "key");
    declare(&s, json!([grant(&s, "a", "Encrypt")]));
    s.ready(KmsKey, "key");
    assert_eq!(Vec::from_iter(in_kms(&s).into_iter().filter(|grant| !others.contains(grant))), ["app a Encrypt"]);
    declare(&s, json!([]));
    s.ready(KmsKey, "key");
    assert_eq!(in_kms(&s), others);
}

#[test]
fn a_deleted_grantee_is_reported_and_its_dead_grant_can_be_replaced() {
    let s = Scenario::started();
    declare(&s, json!([grant(&s, "a", "Decrypt")]));
    s.ready(KmsKey, "key");
    s.aws.weather(json!({"deletedPrincipals": [role(&s, "a")]}));
    s.held_up(KmsKey, "key", "Rejected");
    declare(&s, json!([grant(&s, "b", "Decrypt")]));
    s.ready(KmsKey, "key");
    assert_eq!(in_kms(&s), ["app b Decrypt"]);
}

#[test]
fn a_key_gets_its_grants_before_it_is_disabled_and_loses_them_in_any_state() {
    let s = Scenario::started();
    let source = format!("arn:aws:sns:{REGION}:{}:topic", s.aws.account("delegate"));
    let service = json!({
        "name": "sns", "granteeServicePrincipal": "sns.amazonaws.com", "retiringServicePrincipal": "sns.amazonaws.com",
        "operations": ["Decrypt"], "constraints": {"sourceArn": source},
    });
    let grants = json!([grant(&s, "a", "Decrypt"), service]);
    s.apply(KmsKey, "key", json!({"enabled": false, "grants": grants, "deletionPolicy": "Delete"}));
    s.ready(KmsKey, "key");
    assert_eq!(in_kms(&s), ["app a Decrypt", "sns sns.amazonaws.com Decrypt"]);
    let other = merged(grant(&s, "b", "Decrypt"), &json!({"name": "other"}));
    patch_spec(&s, KmsKey, "key", json!({"grants": [other, service]}));
    assert_says(&s.held_up(KmsKey, "key", "Rejected"), "set enabled: true");
    assert_eq!(in_kms(&s), ["sns sns.amazonaws.com Decrypt"]);

    s.data_bucket(json!({"encryption": {"kmsKeyRef": {"name": "key"}}}));
    s.kube.delete(KmsKey, "key");
    patch_spec(&s, KmsKey, "key", json!({"grants": null}));
    s.reconciling(KmsKey, "key", "InUse");
    wait_until("the held key loses its grant", || in_kms(&s).is_empty());
}

#[test]
fn a_grant_outside_the_trusted_accounts_is_revoked_or_else_a_breach() {
    let s = Scenario::started();
    let outsider = |name: &str| format!("arn:aws:iam::{}:role/{name}", s.aws.account("outsider"));
    let outside = |name: &str, grantee: &str| json!({"name": name, "granteePrincipal": outsider(grantee), "operations": ["Decrypt"]});
    declare(&s, json!([grant(&s, "a", "Decrypt"), outside("kept", "x"), outside("edited", "y")]));
    s.ready(KmsKey, "key");
    create_outside(&s, json!({"GranteePrincipal": outsider("stranger"), "Name": "theirs"}));

    s.kill();
    declare(
        &s,
        json!([
            merged(grant(&s, "a", "Decrypt"), &json!({"granteePrincipal": outsider("z")})),
            outside("kept", "x"),
            outside("edited", "z")
        ]),
    );
    s.apply(
        Baseline,
        &s.baseline_name("main"),
        json!({"mode": "Enforce", "namespaces": [s.kube.namespace], "trustedAccounts": []}),
    );
    s.start(&[]);
    assert_says(&s.stalled(KmsKey, "key", "NotAllowed"), &format!("the grant \"app\" names {}", outsider("z")));
    wait_until("the outsiders' grants go", || in_kms(&s) == ["app a Decrypt", "theirs stranger Decrypt"]);

    declare(&s, json!([]));
    assert_says(&s.warnings(KmsKey, "key", 1)[0], "the grant \"theirs\" names");
    s.counts(&s.baseline_name("main"), (1, 1));
    assert_eq!(in_kms(&s), ["theirs stranger Decrypt"]);

    // A service's own grants are no breach, but naming a service does not hide an outsider.
    let service = "ec2.eu-west-1.amazonaws.com";
    create_outside(&s, json!({"GranteePrincipal": "AWS Internal", "Name": "gateway"}));
    create_outside(&s, json!({"GranteePrincipal": role(&s, "volume"), "RetiringPrincipal": service}));
    create_outside(
        &s,
        json!({"GranteePrincipal": outsider(&format!("hidden-{}", s.aws.account("delegate"))), "RetiringPrincipal": service}),
    );
    wait_until("the outsider shows", || s.status_of(KmsKey, "key")["warnings"].to_string().contains("role/hidden"));
    s.warnings(KmsKey, "key", 2);
}
