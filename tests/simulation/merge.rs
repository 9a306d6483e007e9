//! A merge, as a pull request has it: `settle plan --base` runs first, and the change is then applied and pruned.

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use serde_json::Value;
use settle::{
    cli::{
        manifests::{Files, Manifest, Schemas},
        predict::{Change, ObjectPlan, Snapshot, predict},
    },
    cluster::{Object, ObjectKey},
    plan::Reader,
};

use crate::{
    aws::State,
    cluster::{is_deleted, parts},
    controller,
    world::{Shared, World},
};

thread_local! {
    /// Compiling their rules takes longer than a history.
    static SCHEMAS: Rc<Schemas> = Rc::default();
}

/// The new spec of each object that changes, or `null` for one that is pruned.
pub type Edits = BTreeMap<String, Value>;

/// The plans for one change: from the base alone, and with the cluster too.
pub struct Plans {
    of_base: Vec<ObjectPlan>,
    of_cluster: Vec<ObjectPlan>,
    before: Arc<State>,
}

fn key(name: &str) -> ObjectKey {
    let (namespace, kind, name) = parts(name);
    ObjectKey { kind, namespace: namespace.into(), name: name.into() }
}

impl World {
    fn files(&self, edits: &Edits) -> Files {
        let live = self.cluster.objects.iter().filter(|(_, object)| !is_deleted(object));
        let mut specs: Edits = live.map(|(name, object)| (name.clone(), object["spec"].clone())).collect();
        specs.extend(edits.clone());
        let manifests =
            specs.into_iter().filter(|(_, spec)| !spec.is_null()).map(|(name, spec)| Manifest::new(key(&name), spec));
        let labels = |name: &str| (name.to_owned(), [("tier".to_owned(), self.cluster.tier(name).to_owned())].into());
        Files { manifests: manifests.collect(), namespaces: ["a", "b"].map(labels).into(), ..Files::default() }
    }

    fn snapshot(&self) -> Snapshot {
        let object = |(name, object): (&String, &Value)| {
            Arc::new(Object::new(key(name).kind, serde_json::from_value(object.clone()).unwrap()))
        };
        Snapshot { objects: self.cluster.objects.iter().map(object).collect(), ..Snapshot::default() }
    }

    pub fn merge(&mut self, edits: &Edits) {
        self.facts.unused_at_deletion.clear();
        let (pruned, applied): (Vec<_>, Vec<_>) = edits.iter().partition(|(_, spec)| spec.is_null());
        applied.into_iter().for_each(|(name, spec)| self.apply(name, spec.clone()));
        pruned.into_iter().for_each(|(name, _)| self.delete(name));
    }

    /// Whether the merge has pointed a bucket's logs at another by a literal, and that one's deletion began first.
    /// A literal holds a deletion only once its use is recorded.
    fn has_lost_a_race(&self, before: &State, specs: &str) -> bool {
        let after = self.aws.truth();
        after.all("bucket/").any(|(name, bucket)| {
            let (target, earlier) = (bucket.get("logsTo"), before.get(&format!("bucket/{name}")));
            let is_new = earlier.is_none_or(|earlier| earlier.get("logsTo") != target);
            let is_literal = specs.contains(&format!(r#""targetBucket":"{target}""#));
            let is_gone = after.get(&format!("bucket/{target}")).is_none();
            is_new && is_literal && is_gone && self.facts.unused_at_deletion.contains(target)
        })
    }

    /// No plan can know that AWS will refuse a write, that a literal has guessed the id of a key to come, or who
    /// wins a race.
    pub fn check_plans(&mut self, plans: &Plans) {
        let specs: String = self.cluster.objects.values().map(|object| object["spec"].to_string()).collect();
        let is_guessed = |id: &str| specs.contains(id) && plans.before.get(&format!("key/{id}")).is_none();
        let has_guessed = self.aws.truth().all("key/").any(|(id, _)| is_guessed(id));
        let is_first = self.events.insert("a merge");
        if !self.events.contains("a refused write") && !has_guessed && !self.has_lost_a_race(&plans.before, &specs) {
            self.note("a plan that was checked");
            // Only the cluster knows what an earlier merge has left behind.
            if is_first {
                self.check_plan("from the base", &plans.of_base, &plans.before);
            }
            self.check_plan("with the cluster", &plans.of_cluster, &plans.before);
        }
    }
}

pub async fn plan(shared: &Shared, edits: &Edits) -> Plans {
    let (base, files, cluster, before) = {
        let world = shared.lock();
        (world.files(&Edits::new()), world.files(edits), world.snapshot(), world.aws.truth().clone())
    };
    let sessions = Arc::new(controller::sessions(shared).for_command("plan").caching_reads());
    let schemas = SCHEMAS.with(Rc::clone);
    let plan_with = async |cluster| {
        let change = Change { files: &files, base: Some(&base), cluster, schemas: &schemas, reader: Reader::Plan };
        let prediction = predict(&change, |store| controller::context(shared, store, sessions.clone())).await;
        prediction.map(|prediction| prediction.objects).unwrap_or_else(|error| {
            shared.lock().fail(crate::checks::PLAN, error.to_string());
            Vec::new()
        })
    };
    let plans = Plans { of_base: plan_with(None).await, of_cluster: plan_with(Some(&cluster)).await, before };
    assert!(Arc::ptr_eq(&plans.before, shared.lock().aws.truth()), "the plan has written to AWS");
    plans
}
