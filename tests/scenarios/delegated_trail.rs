//! An organization trail lives in the management account, whoever makes it.

use crate::support::*;

const EXCLUDED: [&str; 2] = ["kms.amazonaws.com", "rdsdata.amazonaws.com"];

fn apply(s: &Scenario) {
    let selector = json!({"readWriteType": "WriteOnly", "includeManagementEvents": true, "excludeManagementEventSources": EXCLUDED});
    let trail = json!({
        "s3BucketRef": {"name": "logs"},
        "s3KeyPrefix": "",
        "isMultiRegionTrail": true,
        "enableLogFileValidation": false,
        "eventSelectors": [selector],
    });
    s.apply(OrgTrail, "org", trail);
    s.apply(Bucket, "logs", json!({}));
}

fn assert_logging(s: &Scenario) {
    let arn = format!("arn:aws:cloudtrail:{REGION}:{}:trail/org", s.aws.account("management"));
    assert_eq!(s.ready(OrgTrail, "org")["arn"], arn);
    assert_eq!(
        s.aws.state()["trails"],
        json!([{"name": "org", "arn": arn, "region": REGION, "isLogging": true, "stops": 0}])
    );
    let trail = &s.aws.cloudtrail("GetTrail", json!({"Name": arn}))["Trail"];
    assert_eq!((&trail["IsMultiRegionTrail"], &trail["LogFileValidationEnabled"]), (&json!(true), &json!(false)));
    let selector = &s.aws.cloudtrail("GetEventSelectors", json!({"TrailName": arn}))["EventSelectors"][0];
    assert_eq!(
        (&selector["ReadWriteType"], &selector["ExcludeManagementEventSources"]),
        (&json!("WriteOnly"), &json!(EXCLUDED))
    );
    assert_eq!(s.aws.applied("CreateTrail"), 1);
}

#[test]
fn it_logs_from_the_delegate_and_from_the_management_account() {
    for account in ["delegate", "management"] {
        let s = Scenario::new();
        s.start_as(account, &[]);
        s.aws.weather(json!({"lagSeconds": 1, "staleChance": 0.7}));
        apply(&s);
        assert_logging(&s);
    }
}

#[test]
fn it_logs_when_a_first_attempt_stopped_right_after_create_trail() {
    for account in ["delegate", "management"] {
        let s = Scenario::new();
        s.start_as(account, &[]);
        s.aws.fault(json!({"effect": "holdReply", "operation": "CreateTrail"}));
        apply(&s);
        wait_until("CreateTrail", || s.aws.calls_after(0).iter().any(|call| call.held));
        s.kill();
        assert_eq!(s.aws.state()["trails"][0]["isLogging"], false);
        s.aws.clear_faults();
        s.start_as(account, &[]);
        assert_logging(&s);
    }
}

#[test]
fn no_failure_of_selectors_or_tags_keeps_it_from_logging() {
    let s = Scenario::started();
    s.aws.fault(json!({"effect": "deny", "operation": ["PutEventSelectors", "ListTags"]}));
    apply(&s);
    wait_until("logging", || s.aws.state()["trails"][0]["isLogging"] == true);
    assert!(s.stalled(OrgTrail, "org", "AccessDenied").contains("PutEventSelectors"));
    s.aws.clear_faults();
    assert_logging(&s);
}

#[test]
fn an_ordinary_member_is_told_why_it_cannot_make_one() {
    let s = Scenario::new();
    s.start_as("member", &[]);
    apply(&s);
    assert!(s.stalled(OrgTrail, "org", "Rejected").contains("NotOrganizationMasterAccountException"));
    assert_eq!(s.aws.state()["trails"], json!([]));
}
