use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use anyhow::bail;
use serde_json::{Value, json};

use super::manifests::{self, Manifest, Schemas};
use crate::{
    api::{Common, DeletionPolicy, Kind},
    engine::permissions::{CREATES, DELETES, EMPTIES},
};

const ASSUME_ROLE: &str = "sts:AssumeRole";
const PASS_ROLE: &str = "iam:PassRole";
const CREATE_LINKED_ROLE: &str = "iam:CreateServiceLinkedRole";
const PASSED_ROLES: &[&str] = &["/replication/roleArn", "/cloudWatchLogsRoleArn"];
/// What `import` needs besides, to find resources.
const LISTS: [&str; 3] = ["s3:ListAllMyBuckets", "kms:ListKeys", "cloudtrail:DescribeTrails"];

/// Print the least IAM policy that the controller needs.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  settle iam-policy > policy.json
  settle iam-policy --read-only -f manifests/")]
pub struct IamPolicy {
    /// Allow only what these manifests need: a file, a folder, or - for standard input. Resetting a
    /// setting needs its permissions too, so narrow the policy only after the reset.
    #[arg(short = 'f', long = "filename", value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Allow only reads, as plan and import need.
    #[arg(long)]
    read_only: bool,
}

impl IamPolicy {
    pub fn run(self) -> anyhow::Result<()> {
        let manifests = if self.paths.is_empty() {
            None
        } else {
            Some(manifests::load(&self.paths, "default", &Schemas::default())?)
        };
        let mut actions = BTreeSet::new();
        match &manifests {
            Some(manifests) => manifests
                .iter()
                .for_each(|manifest| actions.extend(self.actions(manifest.key.kind, Some(&manifest.spec)))),
            None => Kind::ALL.into_iter().for_each(|kind| actions.extend(self.actions(kind, None))),
        }
        // A setting that is declared to be absent passes no role.
        if manifests.as_ref().is_some_and(|manifests| roles(manifests, PASSED_ROLES).is_empty()) {
            actions.remove(PASS_ROLE);
        }
        if actions.is_empty() {
            bail!("the files hold no object of Settle's, and a policy cannot be empty");
        }
        actions.extend(LISTS.into_iter().filter(|_| self.read_only && manifests.is_none()));

        let mut statements: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for action in actions {
            statements.entry(sid(action)).or_default().push(action);
        }
        let statements: Vec<_> =
            statements.into_iter().map(|(sid, actions)| statement(sid, &actions, manifests.as_deref())).collect();
        super::print(&format!("{:#}\n", json!({"Version": "2012-10-17", "Statement": statements})))
    }

    /// With no spec, whatever any object of the kind may need.
    fn actions(&self, kind: Kind, spec: Option<&Value>) -> Vec<&'static str> {
        let common: Common = spec.and_then(|spec| serde_json::from_value(spec.clone()).ok()).unwrap_or_default();
        let has = |spec: &Value, field: &str| {
            let deletes =
                common.deletion_policy == Some(DeletionPolicy::Delete) && !common.observe_only && !self.read_only;
            match field {
                CREATES => common.creates(),
                DELETES => deletes,
                EMPTIES => deletes && spec["forceDestroy"] == true,
                _ => !spec[field].is_null(),
            }
        };
        let applies = |when: &[&str]| {
            when.is_empty()
                || when.iter().any(|field| {
                    spec.map_or(!self.read_only || ![DELETES, EMPTIES].contains(field), |spec| has(spec, field))
                })
        };
        let may_write = !self.read_only && !common.observe_only;
        let needed = super::reconciler(kind).permissions().into_iter().filter(|permissions| applies(permissions.when));
        let actions = needed
            .flat_map(|permissions| permissions.reads.iter().chain(permissions.writes.iter().filter(|_| may_write)));
        actions.copied().chain(common.account_ref.as_ref().map(|_| ASSUME_ROLE)).collect()
    }
}

fn sid(action: &str) -> &'static str {
    match (action, action.split(':').next()) {
        (ASSUME_ROLE, _) => "AssumeRoles",
        (PASS_ROLE, _) => "PassRoles",
        (CREATE_LINKED_ROLE, _) => "CloudTrailRole",
        (_, Some("s3")) => "Buckets",
        (_, Some("kms")) => "Keys",
        (_, Some("cloudtrail")) => "Trails",
        _ => "Organization",
    }
}

fn roles<'a>(manifests: &'a [Manifest], fields: &[&str]) -> BTreeSet<&'a str> {
    let named = manifests.iter().flat_map(|manifest| fields.iter().filter_map(|field| manifest.spec.pointer(field)));
    named.filter_map(Value::as_str).filter(|role| !role.is_empty()).collect()
}

fn statement(sid: &str, actions: &[&str], manifests: Option<&[Manifest]>) -> Value {
    let mut statement = json!({"Sid": sid, "Effect": "Allow", "Action": actions, "Resource": "*"});
    let role_fields: &[&str] = match actions {
        [ASSUME_ROLE] => &["/roleArn"],
        [PASS_ROLE] => {
            statement["Condition"] =
                json!({"StringEquals": {"iam:PassedToService": ["cloudtrail.amazonaws.com", "s3.amazonaws.com"]}});
            PASSED_ROLES
        }
        [CREATE_LINKED_ROLE] => {
            statement["Condition"] = json!({"StringEquals": {"iam:AWSServiceName": "cloudtrail.amazonaws.com"}});
            &[]
        }
        _ => &[],
    };
    let manifests = manifests.unwrap_or_default();
    let roles = roles(manifests, role_fields);
    // The role of an AwsAccount that is not in the files could be any.
    let is_in_files =
        |name: &str| manifests.iter().any(|account| account.key.kind == Kind::AwsAccount && account.key.name == name);
    let knows_all = actions != [ASSUME_ROLE]
        || manifests.iter().filter_map(|manifest| manifest.spec["accountRef"]["name"].as_str()).all(is_in_files);
    if !roles.is_empty() && knows_all {
        statement["Resource"] = json!(roles);
    }
    statement
}
