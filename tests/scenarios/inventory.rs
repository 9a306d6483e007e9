//! `settle inventory`.

use std::collections::BTreeMap;

use crate::support::{estate::*, lifetime::*, *};

#[track_caller]
fn inventory(s: &Scenario, flags: &[&str]) -> Value {
    let output = s.cli(&[&["inventory", "--cluster-name", CLUSTER_NAME, "-o", "json"], flags].concat());
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// By name.
fn statuses(inventory: &Value) -> BTreeMap<String, String> {
    list(&inventory["resources"]).iter().map(|one| (text(&one["name"]), text(&one["status"]))).collect()
}

fn tagged_bucket(s: &Scenario, region: &str, suffix: &str, owner: Option<&str>) -> String {
    let name = format!("{}-{suffix}", s.kube.namespace);
    s.aws.create_bucket("delegate", region, &name);
    if let Some(owner) = owner {
        s.aws.s3("PutBucketTagging", json!({"Bucket": name, "Tagging": {"TagSet": [{"Key": OWNER, "Value": owner}]}}));
    }
    name
}

#[test]
fn it_tells_whose_each_resource_is_in_every_account_and_region_of_the_cluster() {
    // Other scenarios' AwsAccounts would be covered too.
    let s = Scenario::with(World::new(), Cluster::private(&format!("n{:x}", fastrand::u64(..)), true));
    s.start(&[]);
    let estate = Estate::managed(&s, json!({}));
    let member = json!({"accountRef": {"name": s.admitted("member")}, "region": "us-west-2"});
    let left =
        [manifest(Bucket, "left", member.clone()), manifest(KmsKey, "deleted", json!({"deletionPolicy": "Delete"}))];
    s.apply_all(&left);
    s.apply(Bucket, "far", member);
    let (far, orphan, key) = (s.bucket_name("far"), s.bucket_name("left"), text(&s.ready(KmsKey, "deleted")["keyId"]));
    remove(&s, &left);
    let foreign = tagged_bucket(&s, REGION, "foreign", Some("test-2/a/b"));
    let plain = tagged_bucket(&s, REGION, "plain", None);
    // The object of that name stands for another bucket.
    let earlier = tagged_bucket(&s, REGION, "earlier", Some(&s.owner("main")));
    s.apply(Bucket, "refused", json!({"bucketName": plain}));
    s.stalled(Bucket, "refused", "NotOwned");
    let former = tagged_bucket(&s, REGION, "former", Some(&s.owner("refused")));
    let unseen = tagged_bucket(&s, "ap-south-1", "unseen", None);

    let all = inventory(&s, &["--context", "sandbox"]);
    let expected = [
        (&estate.bucket, "Managed"),
        (&estate.key, "Managed"),
        (&"main".to_owned(), "Managed"),
        (&far, "Managed"),
        (&orphan, "Orphaned"),
        (&key, "Orphaned"),
        (&earlier, "Orphaned"),
        (&former, "Orphaned"),
        (&foreign, "OtherCluster"),
        (&plain, "Unmanaged"),
    ];
    assert_eq!(statuses(&all), expected.map(|(name, status)| (name.clone(), status.to_owned())).into(), "{all:#}");
    assert_eq!((list(&all["resources"]).len(), &all["unread"]), (expected.len(), &json!([])));
    let entry = |name: &str| list(&all["resources"]).into_iter().find(|one| one["name"] == name).unwrap();
    let of_orphan = json!({
        "kind": "Bucket", "name": orphan, "arn": format!("arn:aws:s3:::{orphan}"), "status": "Orphaned", "owner": s.owner("left"),
        "account": s.aws.account("member"), "region": "us-west-2", "pendingDeletion": false,
    });
    assert_eq!(entry(&orphan), of_orphan);
    assert_eq!(
        (&entry(&key)["pendingDeletion"], &entry("main")["account"]),
        (&json!(true), &json!(s.aws.account("management")))
    );

    let alone = inventory(&s, &["--region", REGION, "--region", "ap-south-1"]);
    let found = statuses(&alone);
    assert!(found[&earlier] == "Managed" && found.contains_key(&unseen) && !found.contains_key(&far), "{found:?}");
    assert_says(&alone["notes"].to_string(), "an orphan cannot be told from a managed resource");
}

#[test]
fn it_goes_on_past_what_it_may_not_read_and_stays_within_the_quotas() {
    let s = Scenario::new();
    let (open, closed) =
        (tagged_bucket(&s, REGION, "open", Some("other/a b/c")), tagged_bucket(&s, REGION, "closed", None));
    let bucket = Estate::unmanaged(&s).bucket;
    for number in 0..4 {
        s.aws.cloudtrail("CreateTrail", json!({"Name": format!("trail-{number}"), "S3BucketName": bucket}));
    }
    s.aws.weather(json!({"quotas": true, "pageSize": 2}));
    s.aws.fault(json!({"effect": "deny", "operation": "GetBucketTagging", "resource": closed}));
    s.aws.fault(json!({"effect": "deny", "operation": "ListKeys"}));
    s.aws.fault(json!({"effect": "throttle", "operation": "GetBucketTagging", "resource": open, "times": 2}));

    let output = s.cli(&["inventory", "--cluster-name", CLUSTER_NAME]);
    let (table, notes) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    let row = table.lines().find(|line| line.contains(&open)).unwrap_or_else(|| panic!("{table}{notes}"));
    let cells: Vec<_> = row.split("   ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
    assert_eq!(cells, ["Bucket", &open, "OtherCluster", &s.aws.account("delegate"), REGION, "other/a b/c"]);
    assert!(output.status.success() && table.starts_with("KIND") && table.matches("OrgTrail").count() == 5, "{table}");
    assert_says(&notes, &format!("warning: cannot read the bucket {closed} of account"));
    assert_says(&notes, "warning: cannot read the keys of account");
    assert!(s.aws.calls_after(0).iter().all(|call| call.service != "cloudtrail" || call.code.is_none()));

    s.aws.fault(json!({"effect": "deny", "operation": ["ListBuckets", "DescribeTrails"]}));
    assert_eq!(s.cli(&["inventory", "--cluster-name", CLUSTER_NAME]).status.code(), Some(1));
}
