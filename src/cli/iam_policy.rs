use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use anyhow::bail;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    cluster,
    manifests::{self, Manifest, Schemas},
    values::dns_label,
};
use crate::{
    api::{
        Common, DeletionPolicy, Kind, Purpose, ServiceLinkedRole,
        baseline::{self, BaselineSpec, Mode, Settings},
    },
    aws::{EventQueue, QueueUrl},
    kinds,
    policy::statement::each,
    reconcile::{ASSUME_ROLE, Permissions, When},
};

const PASS_ROLE: &str = "iam:PassRole";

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

    /// Also allow what the Baselines in the cluster of this kubeconfig context need for these manifests.
    #[arg(long, value_name = "NAME", requires = "paths")]
    context: Option<String>,

    /// The namespace of objects that name none, which decides the Baselines that cover them. Default: the context's.
    #[arg(short, long, value_name = "NAME", value_parser = dns_label, requires = "context")]
    namespace: Option<String>,

    /// Allow only reads, as plan, import and inventory need.
    #[arg(long)]
    read_only: bool,

    /// Also allow reading this queue, as `run --event-queue` needs.
    #[arg(long, value_name = "URL", conflicts_with = "read_only")]
    event_queue: Option<QueueUrl>,
}

impl IamPolicy {
    pub async fn run(self) -> anyhow::Result<()> {
        let manifests = if self.paths.is_empty() { None } else { Some(self.load().await?) };
        let objects: Vec<(Kind, Option<&Value>)> = match &manifests {
            Some(manifests) => manifests.iter().map(|manifest| (manifest.key.kind, Some(&manifest.spec))).collect(),
            None => Kind::ALL.map(|kind| (kind, None)).into(),
        };
        let mut actions: BTreeSet<_> = objects.iter().flat_map(|&(kind, spec)| self.actions(kind, spec)).collect();
        // A setting that is declared to be absent passes no role.
        if manifests.as_ref().is_some_and(|manifests| passed_roles(manifests).is_empty()) {
            actions.remove(PASS_ROLE);
        }
        if actions.is_empty() {
            bail!("the files hold no object of Settle's, and a policy cannot be empty");
        }

        let mut by_sid: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for action in actions {
            by_sid.entry(sid(action)).or_default().push(action);
        }
        let mut statements = BTreeMap::new();
        for (sid, actions) in by_sid {
            statements.insert(sid, statement(sid, &actions, manifests.as_deref().unwrap_or_default(), self.read_only));
        }
        for (kind, spec) in objects.into_iter().filter(|_| !self.read_only) {
            if let Some(role) = &kind.info().service_linked_role
                && spec.is_none_or(|spec| spec["observeOnly"] != true && (role.is_needed_by)(spec))
            {
                statements.insert(role.sid, linked_role_statement(role));
            }
        }
        if let Some(queue) = &self.event_queue {
            let (sid, actions) = ("EventQueue", EventQueue::ACTIONS);
            statements.insert(sid, json!({"Sid": sid, "Effect": "Allow", "Action": actions, "Resource": queue.arn()}));
        }
        let statements: Vec<_> = statements.into_values().collect();
        super::output::print(&format!("{:#}\n", json!({"Version": "2012-10-17", "Statement": statements})))
    }

    /// The objects in the files, and the cluster's Baselines that select one of their namespaces.
    async fn load(&self) -> anyhow::Result<Vec<Manifest>> {
        let connection = cluster::connect_if_given(self.context.as_deref()).await?;
        let namespace = cluster::default_namespace(self.namespace.clone(), connection.as_ref());
        let mut files = manifests::read(&self.paths, &namespace, &Schemas::default())?;
        files.check_policies();
        let mut files = files.without_errors()?;
        if let Some(mut loader) = connection.map(cluster::Loader::new) {
            for baseline in loader.read_baselines(&[&files]).await? {
                if files.manifests.iter().all(|manifest| manifest.key != baseline.key) {
                    files.manifests.push(Manifest::new(baseline.key.clone(), baseline.readable_spec()));
                }
            }
            loader.notes.iter().for_each(|note| super::output::remark("note", note));
        }
        Ok(files.manifests)
    }

    /// With no spec, whatever any object of the kind may need.
    fn actions(&self, kind: Kind, spec: Option<&Value>) -> Vec<&'static str> {
        let common: Common = spec.and_then(|spec| serde_json::from_value(spec.clone()).ok()).unwrap_or_default();
        let baseline = spec.filter(|_| kind == baseline::KIND).and_then(|spec| BaselineSpec::deserialize(spec).ok());
        let is_audit = baseline.as_ref().is_some_and(|baseline| baseline.mode == Mode::Audit);
        let may_write = !self.read_only && !common.observe_only && !is_audit;
        let is_armed = spec.is_none() || common.deletion_policy == Some(DeletionPolicy::Delete) && !common.observe_only;
        let deletes = may_write && is_armed;
        let mut needed = kinds::reconciler(kind).permissions();
        needed.retain(|permissions| match permissions.when {
            When::Always => true,
            When::Declared(fields) => spec.is_none_or(|spec| fields.iter().any(|field| !spec[field].is_null())),
            When::Granting(fields) => spec.is_none_or(|spec| {
                fields.iter().flat_map(|field| each(&spec[field])).any(|entry| entry["grantAccess"] == true)
            }),
            When::Creating => common.creates(),
            When::Deleting => is_armed,
            When::DeletingWith(field) => deletes && spec.is_none_or(|spec| spec[field] == true),
            When::PlanningDeletion => self.read_only && is_armed,
            When::Importing => self.read_only && spec.is_none(),
        });
        needed.extend(baseline.iter().flat_map(inherited_permissions));
        let actions =
            needed.iter().flat_map(|needed| needed.reads.iter().chain(needed.writes.iter().filter(|_| may_write)));
        actions.copied().chain(common.account_ref.iter().flat_map(|_| ASSUME_ROLE)).collect()
    }
}

/// What a Baseline's settings need in the objects that get them.
fn inherited_permissions(baseline: &BaselineSpec) -> Vec<Permissions> {
    let mut needed = Vec::new();
    for kind in Kind::ALL {
        let settings = [&baseline.defaults, &baseline.enforced].map(|values| values.settings(kind, ""));
        let is_given =
            |field: &&str| settings.iter().flat_map(Settings::values).any(|fields| fields.contains_key(*field));
        let is_needed = |one: &Permissions| matches!(one.when, When::Declared(fields) if fields.iter().any(is_given));
        needed.extend(kinds::reconciler(kind).permissions().into_iter().filter(is_needed));
    }
    needed
}

fn sid(action: &str) -> &'static str {
    match (action, action.split(':').next()) {
        (PASS_ROLE, _) => "PassRoles",
        (_, Some("sts")) => "AssumeRoles",
        (_, Some("s3")) => "Buckets",
        (_, Some("kms")) => "Keys",
        (_, Some("cloudtrail")) => "Trails",
        _ => "Organization",
    }
}

/// The roles that the manifests hand to AWS services.
fn passed_roles(manifests: &[Manifest]) -> BTreeSet<&str> {
    let mut roles = BTreeSet::new();
    for Manifest { key, spec, .. } in manifests {
        roles.extend(key.kind.info().passed_roles.iter().filter_map(|(field, _)| spec.pointer(field)?.as_str()));
    }
    roles.remove("");
    roles
}

/// The roles of the manifests' accounts. It is empty if an account is not among them, since its role could be any.
fn assumed_roles(manifests: &[Manifest], is_read_only: bool) -> BTreeSet<&str> {
    let accounts = manifests.iter().filter(|manifest| manifest.key.kind == Purpose::Account.target());
    let field =
        |spec: &Value| if is_read_only && spec["readOnlyRoleArn"].is_string() { "readOnlyRoleArn" } else { "roleArn" };
    let roles: BTreeMap<_, _> =
        accounts.map(|Manifest { key, spec, .. }| (key.name.as_str(), &spec[field(spec)])).collect();
    let mut used = manifests.iter().filter_map(|manifest| manifest.spec["accountRef"]["name"].as_str());
    if used.all(|name| roles.contains_key(name)) {
        roles.into_values().filter_map(Value::as_str).collect()
    } else {
        BTreeSet::new()
    }
}

fn linked_role_statement(role: &ServiceLinkedRole) -> Value {
    json!({
        "Sid": role.sid,
        "Effect": "Allow",
        "Action": ["iam:CreateServiceLinkedRole"],
        "Resource": "*",
        "Condition": {"StringEquals": {"iam:AWSServiceName": role.service}},
    })
}

fn statement(sid: &str, actions: &[&str], manifests: &[Manifest], is_read_only: bool) -> Value {
    let mut statement = json!({"Sid": sid, "Effect": "Allow", "Action": actions, "Resource": "*"});
    let mut roles = BTreeSet::new();
    if actions == ASSUME_ROLE {
        roles = assumed_roles(manifests, is_read_only);
    } else if actions == [PASS_ROLE] {
        let fields = Kind::ALL.into_iter().flat_map(|kind| kind.info().passed_roles);
        let services: BTreeSet<_> = fields.map(|(_, service)| service).collect();
        statement["Condition"] = json!({"StringEquals": {"iam:PassedToService": services}});
        roles = passed_roles(manifests);
    }
    if !roles.is_empty() {
        statement["Resource"] = json!(roles);
    }
    statement
}
