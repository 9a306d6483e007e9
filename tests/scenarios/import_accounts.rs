//! `settle import` through AwsAccounts, and of what another tool owns.

use crate::support::{estate::*, lifetime::*, *};

#[test]
fn a_trail_brings_its_bucket_and_key_from_other_accounts_with_their_account_refs() {
    let s = Scenario::started();
    let names = ["delegate", "member", "management"].map(|account| s.admitted(account));
    let in_account = |index: usize| json!({"accountRef": {"name": names[index]}});
    let links = json!({"s3BucketRef": {"name": "logs"}, "kmsKeyRef": {"name": "logs"}});
    let objects = [
        manifest(OrgTrail, "main", merged(links, &in_account(0))),
        manifest(Bucket, "logs", in_account(1)),
        manifest(KmsKey, "logs", in_account(2)),
    ];
    s.apply_all(&objects);
    s.all_ready(&objects);
    remove(&s, &objects);
    let accounts = names.clone().map(|name| s.kube.get(AwsAccount, &name).unwrap());
    let file = TempFile::holding(json!(accounts).to_string());

    let import = s.import(&["trail", "main", "--account-ref", &names[0], "-f", file.path(), "-n", &s.kube.namespace]);
    let found: Vec<_> =
        import.objects.iter().map(|one| (kind_of(one), text(&one["spec"]["accountRef"]["name"]))).collect();
    assert_eq!(
        found,
        [OrgTrail, Bucket, KmsKey].into_iter().zip(names.clone()).collect::<Vec<_>>(),
        "{}",
        import.notes
    );
    assert!(["s3BucketRef", "kmsKeyRef"].iter().all(|field| import.objects[0]["spec"][field].is_object()));
    assert_says(&import.notes, &format!("belongs to a Settle object, by its tags ({OWNER}={})", s.owner("main")));
    import.apply(&s);

    let adopting =
        s.import(&["trail", "main", "--account-ref", &names[0], "-f", file.path(), "-n", "other", "--adopt"]);
    assert_says(&adopting.notes, "needs allowAdoption");
    assert_says(&adopting.notes, r#"does not admit the namespace "other""#);
    assert_eq!(s.import(&["trail", "main"]).objects.len(), 1);
    for (flags, cause) in
        [(&[][..], "give --context, or its manifest with -f"), (&["-f", file.path()], "there is no AwsAccount")]
    {
        let output = s.cli(&[&["import", "trail", "main", "--account-ref", "missing"], flags].concat());
        assert!(!output.status.success());
        assert_says(&String::from_utf8_lossy(&output.stderr), cause);
    }
}

#[test]
fn another_tools_tags_give_a_warning_and_stay_out_of_the_spec() {
    let s = Scenario::new();
    for (number, (keys, owner)) in [
        (
            &["services.k8s.aws/namespace", "services.k8s.aws/controller-version", "app.kubernetes.io/managed-by"][..],
            "ACK",
        ),
        (&["eks:controller-version", "eks:kubernetes-namespace"], "ACK"),
        (&["crossplane-kind", "crossplane-name", "crossplane-providerconfig"], "Crossplane"),
        (&["aws:cloudformation:stack-name"], "CloudFormation"),
        (&["app.kubernetes.io/managed-by"], ""),
    ]
    .into_iter()
    .enumerate()
    {
        let name = format!("{}-{number}", s.kube.namespace);
        s.aws.create_bucket("delegate", REGION, &name);
        let tags: Vec<_> = keys.iter().chain(&["team"]).map(|key| json!({"Key": key, "Value": "x"})).collect();
        s.aws.s3("PutBucketTagging", json!({"Bucket": name, "Tagging": {"TagSet": tags}}));
        let import = s.import(&["bucket", &name]);
        let tags = &import.objects[0]["spec"]["tags"];
        if owner.is_empty() {
            assert_eq!((tags, import.notes.as_str()), (&json!({"team": "x", keys[0]: "x"}), ""));
        } else {
            assert_eq!(*tags, json!({"team": "x"}));
            assert_says(&import.notes, &format!("warning: arn:aws:s3:::{name} belongs to {owner}, by its tags"));
        }
    }
}
