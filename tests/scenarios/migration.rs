//! Runs the commands of `docs/migration.md` on what real Terraform has built.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

use crate::support::*;

const GUIDE: &str = include_str!("../../docs/migration.md");

/// The commands of each section that has any, by heading.
fn steps() -> Vec<(String, Vec<String>)> {
    let guide = GUIDE.replace("\\\n", "");
    let step = |section: &str| {
        let blocks = section.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
        (section.lines().next().unwrap().to_owned(), blocks.flat_map(str::lines).map(str::to_owned).collect::<Vec<_>>())
    };
    guide.split("\n## ").map(step).filter(|(_, commands)| !commands.is_empty()).collect()
}

fn terraform_prefix() -> PathBuf {
    env::var_os("SANDBOX_TERRAFORM").expect("this needs Terraform: run it with ./dev test").into()
}

/// Uses the provider where it is installed. After `terraform init`, every command would hash its 1.3 GB first.
fn terraformrc() -> String {
    let only_child = |folder: PathBuf| folder.read_dir().unwrap().next().unwrap().unwrap().path();
    let version = only_child(terraform_prefix().join("plugins/registry.terraform.io/hashicorp/aws"));
    format!("provider_installation {{\n dev_overrides {{\n \"hashicorp/aws\" = {:?}\n }}\n}}\n", only_child(version))
}

/// A Terraform folder, and a shell in it that is set up as the guide asks.
struct Shell<'a> {
    scenario: &'a Scenario,
    folder: TempDir,
    bucket: &'a str,
}

impl<'a> Shell<'a> {
    fn new(scenario: &'a Scenario, bucket: &'a str) -> Self {
        let shell = Self { scenario, folder: TempDir::new().unwrap(), bucket };
        let folder = shell.folder.path();
        fs::write(folder.join("provider.tf"), include_str!("../terraform/provider.tf")).unwrap();
        fs::write(folder.join("audit.tf"), include_str!("../terraform/audit.tf")).unwrap();
        fs::write(folder.join(".terraformrc"), terraformrc()).unwrap();
        fs::copy(&scenario.kube.kubeconfig, folder.join("kubeconfig")).unwrap();
        shell.run(&format!("kubectl config set-context --current --namespace {}", scenario.kube.namespace));
        shell
    }

    /// Fails unless the command succeeds, or exits as its comment says.
    fn run(&self, line: &str) {
        let (aws, folder) = (&self.scenario.aws, self.folder.path());
        let settle = self.scenario.cli_command(&[]);
        let programs = Path::new(settle.get_program()).parent().unwrap().display();
        let mut bash = Command::new("bash");
        bash.args(["--norc", "-o", "pipefail", "-c", line]).current_dir(folder).env_clear();
        bash.envs(settle.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .env("PATH", format!("{programs}:{}/bin:{}", terraform_prefix().display(), env::var("PATH").unwrap()))
            .env("HOME", folder)
            .env("KUBECONFIG", folder.join("kubeconfig"))
            .env("SETTLE_CLUSTER_NAME", CLUSTER_NAME);
        if line.starts_with("terraform ") {
            bash.envs([
                ("CHECKPOINT_DISABLE", "1"),
                // S3 Control's host name starts with the account id, and so does not resolve.
                ("HTTP_PROXY", &sandbox_url()),
                ("TF_VAR_bucket", self.bucket),
                ("TF_VAR_organization", &aws.organization),
                ("TF_VAR_management_account", &aws.account("management")),
            ]);
        }
        let output = bash.output().unwrap();
        // The test runner shows this only if the test fails.
        eprintln!("$ {line}\n{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        let expected = line.split_once("# exits with ").map_or(0, |(_, code)| code.parse().unwrap());
        assert_eq!(output.status.code(), Some(expected), "{line}");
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
    let shell = Shell::new(&s, &bucket);
    shell.run("terraform apply -auto-approve -no-color");
    let built = s.aws.state();
    let (key, trail) = (text(&built["keys"][0]["id"]), text(&built["trails"][0]["arn"]));
    let policies = || [sids(s.bucket_policy(&bucket)), sids(s.key_policy(&key))];
    let [(_, old_bucket_sids), (_, old_key_sids)] = policies();

    let steps = steps();
    assert_eq!(steps.len(), 6);
    for (heading, commands) in steps {
        let mark = s.aws.mark();
        commands.iter().for_each(|command| shell.run(command));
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
