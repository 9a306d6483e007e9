//! `settle plan --base` predicts exactly what applying and pruning then does.
//!
//! AWS is written down as a list of facts. The plan's changes, made to that list, must give the list afterwards.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use settle::{
    api::{Kind, Reason},
    cli::predict::{Action, ObjectPlan},
    plan::{ItemChange, Label},
    policy::statement::canonical,
};

use super::{id_of, listed, reason};
use crate::{
    aws::{Resource, State, id_and_region, policy},
    world::World,
};

pub const PROMISE: &str = "the plan is what happens";

/// By resource, and then by what the fact is about. What a new resource has anyway is left out.
type Facts = BTreeMap<String, BTreeMap<String, Value>>;

fn about_statement(statement: &Value) -> String {
    format!("statement {}", canonical(statement))
}

fn facts_of(state: &State, id: &str, resource: &Resource) -> BTreeMap<String, Value> {
    let fields =
        ["versioning", "key", "logsTo", "description"].map(|name| (name.to_owned(), json!(resource.get(name))));
    let mut facts = BTreeMap::from(fields);
    facts.extend(["mayBePublic", "isLogging"].map(|name| (name.to_owned(), json!(resource.is(name)))));
    facts.insert("disabled".into(), json!(resource.get("state") == "Disabled"));
    facts.insert("acl".into(), json!(!resource.acl.is_empty()));
    let tags = resource.tags.iter().filter(|(key, _)| !key.starts_with("settle.dev/creat"));
    facts.extend(tags.map(|(key, value)| (format!("tag {key}"), json!(value))));
    let statements = policy::parse(&policy::render(state, &resource.statements));
    let declared = statements.iter().filter(|statement| statement["Sid"] != "Root");
    facts.extend(declared.map(|statement| (about_statement(statement), json!(true))));
    let aliases = state.all("alias/").filter(|(_, alias)| Some(alias.get("target")) == id.strip_prefix("key/"));
    facts.extend(aliases.map(|(name, _)| (format!("alias/{}", id_and_region(name).0), json!(true))));
    for grant in &resource.kms_grants {
        let about = format!(
            "grant {} {} {}",
            grant.name().unwrap(),
            grant.grantee_principal().unwrap(),
            grant.operations().len()
        );
        facts.insert(about, json!(true));
    }
    for rule in resource.replication.iter().flat_map(|replication| &replication.rules) {
        let (to, markers) = (rule.destination().unwrap(), rule.delete_marker_replication().unwrap().status().unwrap());
        let key = to.encryption_configuration().and_then(|encryption| encryption.replica_kms_key_id());
        facts.insert("replication".into(), json!([to.bucket, key, markers.as_str()]));
    }
    for (id, entry) in &resource.inventories {
        let to = entry.destination().unwrap().s3_bucket_destination().unwrap();
        facts.insert(format!("inventory {id}"), json!([to.bucket, to.prefix]));
    }
    facts
}

fn facts(state: &State) -> Facts {
    let exists =
        |id: &str, resource: &Resource| !id.starts_with("alias/") && resource.get("state") != "PendingDeletion";
    let resources = state.resources.iter().filter(|(id, resource)| exists(id, resource));
    tidy(resources.map(|(id, resource)| (id.clone(), facts_of(state, id, resource))).collect())
}

fn tidy(mut facts: Facts) -> Facts {
    let is_usual = |about: &str, value: &Value| {
        value.is_null() || value == "" || value == false || about == "versioning" && value == "Suspended"
    };
    facts.values_mut().for_each(|facts| facts.retain(|about, value| !is_usual(about, value)));
    facts
}

/// What a change does to the facts of its resource. It is empty for what the simulation's AWS does not keep.
fn effects(ItemChange { setting, item, before, after, .. }: &ItemChange) -> Vec<(String, Value)> {
    let set = |about: &str, value: &Value| vec![(about.to_owned(), value.clone())];
    let replace = |about: fn(&Value) -> String| {
        let given = [(before, false), (after, true)].into_iter().filter(|(value, _)| !value.is_null());
        given.map(|(value, is_there)| (about(value), json!(is_there))).collect()
    };
    match (*setting, item) {
        (_, Label::Tag(key)) => set(&format!("tag {key}"), after),
        (_, Label::Statement(_)) if before["Sid"] == "Root" => Vec::new(),
        (_, Label::Statement(_)) => replace(about_statement),
        ("aliases", Label::Name(alias)) => set(alias, after),
        ("grants", _) => replace(|grant| {
            let [name, grantee] = ["name", "granteePrincipal"].map(|field| grant[field].as_str().unwrap());
            format!("grant {name} {grantee} {}", listed(&grant["operations"]).len())
        }),
        ("inventory", Label::Id(id)) => {
            let to = &after["destination"]["s3BucketDestination"];
            set(&format!("inventory {id}"), &json!((!after.is_null()).then(|| [&to["bucket"], &to["prefix"]])))
        }
        ("replication", _) => {
            let describe = |rule: &Value| {
                json!([
                    rule["destination"]["bucket"],
                    rule["destination"]["kmsKeyId"],
                    rule["deleteMarkerReplication"]["status"]
                ])
            };
            set("replication", &json!(after["rules"].get(0).map(describe)))
        }
        ("versioning", _) => set("versioning", &after["status"]),
        ("publicAccessBlock", _) => set("mayBePublic", &json!(after["blockPublicPolicy"] == false)),
        ("logging", _) if after.is_boolean() => set("isLogging", after),
        ("logging", _) => set("logsTo", &after["targetBucket"]),
        ("acl", _) => set("acl", &json!(!listed(&after["grants"]).is_empty())),
        ("description", _) => set(setting, after),
        ("enabled", _) => set("disabled", &json!(after == false)),
        (_, Label::Field(field)) if field == "kmsKeyId" => set("key", after),
        (_, Label::Field(field)) if field == "s3BucketName" => set("logsTo", after),
        _ => Vec::new(),
    }
}

fn name_of(plan: &ObjectPlan) -> String {
    format!("{}/{}/{}", plan.namespace, plan.kind, plan.name)
}

impl World {
    /// `before` is what AWS had when the plan was made.
    pub fn check_plan(&mut self, how: &str, plans: &[ObjectPlan], before: &State) {
        let (expected, actual) = (self.predicted_facts(plans, before), facts(self.aws.truth()));
        let mut wrong = Vec::new();
        for id in expected.keys().chain(actual.keys()).collect::<BTreeSet<_>>() {
            match (expected.get(id), actual.get(id)) {
                (Some(expected), Some(actual)) => {
                    let differs = |about: &&String| expected.get(*about) != actual.get(*about);
                    let differing: BTreeSet<_> = expected.keys().chain(actual.keys()).filter(differs).collect();
                    wrong.extend(differing.into_iter().map(|about| {
                        format!("{id}: {about} is {}, not {}", json!(actual.get(about)), json!(expected.get(about)))
                    }));
                }
                (_, actual) => {
                    wrong.push(format!("{id} {}", if actual.is_some() { "exists" } else { "does not exist" }))
                }
            }
        }
        wrong.extend(
            plans
                .iter()
                .filter(|plan| !self.has_fared_as_planned(plan))
                .map(|plan| format!("{} has {:?}, but {}", name_of(plan), plan.problems, self.reasons())),
        );
        self.events.extend(plans.iter().map(|plan| match plan.action {
            Action::Delete if plan.deletes => "a planned deletion",
            Action::Delete if !plan.problems.is_empty() => "a held deletion",
            Action::Delete => "a planned revocation",
            Action::Retain => "a retained resource",
            Action::Create => "a planned creation",
            Action::Refuse => "a planned refusal",
            _ => "a planned change",
        }));
        if !wrong.is_empty() {
            self.trace(|| format!("the plan {how}: {:#}", json!(plans)));
            self.fail(PROMISE, format!("against the plan {how}, {}", wrong.join("; ")));
        }
    }

    /// An object with no problem in the plan is Ready or gone, and any other is not.
    fn has_fared_as_planned(&self, plan: &ObjectPlan) -> bool {
        let Some(object) = self.cluster.objects.get(&name_of(plan)) else {
            return plan.problems.is_empty() && plan.is_pruned();
        };
        // The plan is about AWS. It does not say who waits for a suspended object, or observes another's writes.
        let is_bystander = plan.kind == Kind::Baseline
            || object["spec"]["observeOnly"] == true
            || object["status"]["pending"].to_string().contains("It is Suspended");
        is_bystander || (reason(object) == Some(Reason::Settled)) == plan.problems.is_empty()
    }

    fn predicted_facts(&self, plans: &[ObjectPlan], before: &State) -> Facts {
        // AWS chooses the id of a new key.
        let keys = self.cluster.objects.values().filter_map(|object| {
            let [namespace, name] = ["namespace", "name"].map(|field| object["metadata"][field].as_str().unwrap());
            Some((format!("(new:{namespace}/{name})"), object["status"]["keyId"].as_str()?))
        });
        let keys: Vec<_> = keys.collect();
        let with_ids = |text: &str| keys.iter().fold(text.to_owned(), |text, (new, id)| text.replace(new, id));
        let resource_of = |plan: &ObjectPlan| plan.arn.as_ref().map(|arn| id_of(&with_ids(arn)));

        // An object whose grants cannot be withdrawn is held after its resource has gone.
        let is_destroyed = |plan: &&ObjectPlan| {
            plan.action == Action::Delete && !plan.destroys.is_empty() && (plan.problems.is_empty() || plan.deletes)
        };
        let mut expected = facts(before);
        for id in plans.iter().filter(is_destroyed).filter_map(resource_of) {
            expected.remove(&id);
        }
        for (id, plan) in
            plans.iter().filter(|plan| plan.action != Action::None).filter_map(|plan| Some((resource_of(plan)?, plan)))
        {
            for change in &plan.changes {
                // A key that is restored comes back with all that it had.
                let restored =
                    || before.get(&id).filter(|_| id.starts_with("key/")).map(|key| facts_of(before, &id, key));
                let facts = expected.entry(id.clone()).or_insert_with(|| restored().unwrap_or_default());
                for (about, value) in effects(change) {
                    facts.insert(with_ids(&about), serde_json::from_str(&with_ids(&value.to_string())).unwrap());
                }
            }
        }
        tidy(expected)
    }
}
