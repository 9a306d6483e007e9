//! Runs the commands of `docs/migration.md` on what real Terraform has built.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    path::PathBuf,
};

use crate::support::*;

const GUIDE: &str = include_str!("../../docs/migration.md");

fn terraform_prefix() -> PathBuf {
    env::var_os("SANDBOX_TERRAFORM").expect("this needs Terraform: run it with ./dev test").into()
}

/// Uses the provider where it is installed. After `terraform init`, every command would hash its 1.3 GB first.
fn terraformrc() -> String {
    let only_child = |folder: PathBuf| folder.read_dir().unwrap().next().unwrap().unwrap().path();
    let version = only_child(terraform_prefix().join("plugins/registry.terraform.io/hashicorp/aws"));
    format!("provider_installation {{\n dev_overrides {{\n \"hashicorp/aws\" = {:?}\n }}\n}}\n", only_child(version))
}

/// A shell in a Terraform folder that is set up as the guide asks, as a function that runs one line.
fn terraform_shell<'a>(s: &'a Scenario, bucket: &'a str) -> impl Fn(&str) + 'a {
    let shell = guide::Shell::new(s).with_programs(&terraform_prefix().join("bin"));
    shell.write("provider.tf", include_str!("../terraform/provider.tf"));
    shell.write("audit.tf", include_str!("../terraform/audit.tf"));
    shell.write(".terraformrc", &terraformrc());
    move |line| {
        let of_terraform = [
            ("CHECKPOINT_DISABLE", "1"),
            // S3 Control's host name starts with the account id, and so does not resolve.
            ("HTTP_PROXY", &sandbox_url()),
            ("TF_VAR_bucket", bucket),
            ("TF_VAR_organization", &s.aws.organization),
            ("TF_VAR_management_account", &s.aws.account("management")),
        ];
        let of_settle = [("SETTLE_CLUSTER_NAME", CLUSTER_NAME)];
        shell.run(line, if line.starts_with("terraform ") { &of_terraform } else { &of_settle });
    }
}

/// A policy's Sids: the grants counted, and the others by name.
fn sids(policy: BTreeMap<String, Value>) -> (usize, Vec<String>) {
    let (grants, others): (Vec<_>, Vec<_>) = policy.into_keys().partition(|sid| sid.starts_with("SettleGrant"));
    (grants.len(), others)
}

#[test]
fn the_guide_moves_a_trail_from_terraform_while_it_keeps_delivering() {
    let s = Scenario::new();
    let bucket = format!("audit-logs-{}", s.kube.namespace);
    let run = terraform_shell(&s, &bucket);
    run("terraform apply -auto-approve -no-color");
    let built = s.aws.state();
    let (key, trail) = (text(&built["keys"][0]["id"]), text(&built["trails"][0]["arn"]));
    let policies = || [sids(s.bucket_policy(&bucket)), sids(s.key_policy(&key))];
    let [(_, old_bucket_sids), (_, old_key_sids)] = policies();

    let steps = guide::steps(GUIDE);
    assert_eq!(steps.len(), 6);
    for (heading, commands) in steps {
        let mark = s.aws.mark();
        commands.iter().for_each(|command| run(command));
        let mut writes = s.aws.writes_after(mark);
        writes.sort();
        match heading.as_str() {
            "1. Import" => {
                assert_eq!(writes, [""; 0]);
                // Terraform has made its last call to the resources. What holds for Settle's calls need not for its.
                s.aws.control("DELETE", "/calls", Value::Null);
                s.start(&["--allow-adoption"]);
            }
            "2. Observe" | "3. Make Terraform forget" => assert_eq!(writes, [""; 0], "{heading}"),
            "4. Adopt" => {
                assert_eq!(writes, ["AddTags", "CreateAlias", "PutBucketTagging", "TagResource"]);
                let tags = |name: &str| json!({"team": "security", "settle.dev/owner": s.owner(name)});
                let as_map = |tags: &Value| -> Value {
                    list(tags).iter().map(|tag| (text(&tag["Key"]), tag["Value"].clone())).collect()
                };
                let of_bucket = s.aws.s3("GetBucketTagging", json!({"Bucket": bucket}));
                assert_eq!(as_map(&of_bucket["TagSet"]), tags(&bucket));
                let of_trail = s.aws.cloudtrail("ListTags", json!({"ResourceIdList": [trail]}));
                assert_eq!(as_map(&of_trail["ResourceTagList"][0]["TagsList"]), tags("org-cloudtrail"));
                let adopted = &s.aws.state()["keys"][0];
                assert_eq!(adopted["tags"], tags("audit-logs"));
                let alias = format!("alias/settle/{}", s.owner("audit-logs"));
                assert_eq!(adopted["aliases"], json!(["alias/audit-logs", alias]));
            }
            "5. Turn on grants" => {
                writes.dedup();
                assert_eq!(writes, ["PutBucketPolicy", "PutKeyPolicy"]);
                assert_eq!(policies(), [(2, old_bucket_sids.clone()), (3, old_key_sids.clone())]);
            }
            "6. Drop the old statements" => {
                assert_eq!(writes, ["PutBucketPolicy", "PutKeyPolicy"]);
                assert_eq!(policies(), [(2, vec!["TlsOnly".to_owned()]), (3, vec!["Administrators".to_owned()])]);
            }
            other => panic!("nothing checks the step {other:?}"),
        }
        s.aws.assert_delivers("delegate", REGION, &trail);
    }

    let objects = s.kube.objects();
    assert_eq!(objects.iter().map(|object| text(&object["kind"])).collect::<BTreeSet<_>>().len(), 4);
    s.all_ready(&objects);
    s.assert_silent(1);
    let moved = s.aws.state();
    assert_eq!((&moved["buckets"], &moved["trails"]), (&built["buckets"], &built["trails"]));
    assert_eq!(moved["trails"][0]["stops"], 0);
}
