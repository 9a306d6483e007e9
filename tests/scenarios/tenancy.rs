//! One tenant cannot reach the resources of another in the same AWS account.

use crate::support::{estate::*, *};

/// `other` has the same AWS account and may adopt, and tries every field that names a resource.
fn assert_out_of_reach(s: &Scenario, other: &Scenario) {
    let estate = Estate::managed(s, json!({}));
    let (bucket, key) = (&estate.bucket, s.ready(KmsKey, "main")["arn"].clone());
    let snapshot = || {
        let policies = (s.bucket_policy(bucket), s.key_policy(&estate.key));
        (KINDS.map(|kind| estate.tags(kind)), policies, estate.aliases(), estate.protections())
    };
    let (before, mark) = (snapshot(), s.aws.mark());

    let destructive = json!({"deletionPolicy": "Delete", "tags": {"taken": "yes"}});
    let forceful = merged(json!({"forceDestroy": true}), &destructive);
    let statement =
        json!({"Sid": "In", "Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "$(bucketArn)/*"});
    for (name, terms, reason) in [
        ("plain", json!({}), "NotOwned"),
        ("main", json!({"adopt": true}), "NotOwned"),
        ("adopter", json!({"adopt": true}), "NotOwned"),
        ("observer", json!({"observeOnly": true}), "Drifted"),
    ] {
        let trail = json!({"trailName": "main", "s3BucketName": bucket, "isLogging": false});
        let mut specs = vec![
            (Bucket, merged(json!({"bucketName": bucket, "versioning": {"status": "Suspended"}}), &forceful)),
            (OrgTrail, merged(trail, &destructive)),
        ];
        if name != "plain" {
            let id = if name == "adopter" { key.clone() } else { json!(estate.key) };
            specs.push((KmsKey, merged(json!({"keyId": id, "enabled": false, "aliases": ["taken"]}), &forceful)));
        }
        specs.iter().for_each(|(kind, spec)| other.apply(*kind, name, merged(spec.clone(), &terms)));
        let policy = json!({"bucketRef": {"name": name}, "exclusive": true, "policy": {"Statement": [statement]}});
        other.apply(BucketPolicy, name, policy);
        specs.iter().for_each(|(kind, _)| drop(other.stalled(*kind, name, reason)));
    }
    other.stalled(BucketPolicy, "observer", "Drifted");
    other.reconciling(BucketPolicy, "adopter", "WaitingForReference");

    for (name, spec) in [
        ("via-observer", json!({"s3BucketRef": {"name": "observer"}, "kmsKeyRef": {"name": "observer"}})),
        ("via-adopter", json!({"s3BucketRef": {"name": "adopter"}, "kmsKeyRef": {"name": "adopter"}})),
        ("via-literals", json!({"s3BucketName": bucket, "kmsKeyId": key})),
    ] {
        other.apply(OrgTrail, name, merged(spec, &destructive));
    }
    other.apply(KmsKey, "aliased", merged(json!({"aliases": ["main"]}), &forceful));
    let own_alias = json!({"aliases": [format!("alias/settle/{}", s.owner("main"))]});
    assert!(other.kube.apply(&manifest(KmsKey, "refused", own_alias)).is_err());
    assert!(other.kube.apply(&manifest(Bucket, "refused", json!({"tags": {OWNER: s.owner("main")}}))).is_err());
    other.stalled(KmsKey, "aliased", "NameTaken");
    other.reconciling(OrgTrail, "via-adopter", "WaitingForReference");
    other.stalled(OrgTrail, "via-observer", "Rejected");
    other.stalled(OrgTrail, "via-literals", "Rejected");

    // What was only observed stays out of reach when the object asks for more.
    estate.claim(other, "observer", merged(json!({"adopt": true}), &destructive));
    KINDS.into_iter().for_each(|kind| drop(other.stalled(kind, "observer", "NotOwned")));

    other.kube.kubectl(&["delete", "--wait=false", "--all", "s3bucket,s3policy,kmskey,orgtrail"]);
    eventually(|| other.kube.objects().pop().map_or(Ok(()), |object| Err(format!("still there: {object:#}"))));
    s.wait_for_checks(1);
    assert_eq!(snapshot(), before);
    let theirs = [bucket, &estate.key, &estate.trail];
    let writes = s.aws.calls_after(mark).into_iter().filter(|call| call.write);
    let trespasses: Vec<_> = writes.filter(|call| theirs.iter().any(|id| call.resource.contains(*id))).collect();
    assert!(trespasses.is_empty(), "{trespasses:#?}");
    assert_eq!((s.aws.live_keys().len(), list(&s.aws.state()["trails"]).len()), (1, 1));
}

#[test]
fn another_namespace_cannot_write_to_grant_on_or_delete_a_resource() {
    let s = Scenario::new();
    let other = Scenario::with(s.aws.clone(), Cluster::shared());
    s.start(&["--allow-adoption", "--namespace", &s.kube.namespace, "--namespace", &other.kube.namespace]);
    assert_out_of_reach(&s, &other);
}

#[test]
fn another_cluster_cannot_either_though_its_namespace_and_names_are_the_same() {
    let s = Scenario::started();
    let other = Scenario::with(s.aws.clone(), Cluster::private(&s.kube.namespace, true));
    other.start(&["--allow-adoption", "--cluster-name", "other"]);
    assert_out_of_reach(&s, &other);
}
