//! Previews every object until none has news for another, as the controllers would.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use anyhow::bail;
use futures::{StreamExt, stream};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::{
    api::{Kind, Pending, Purpose, Reason, Status, Warning, baseline},
    cli::{manifests::Manifest, preview},
    cluster::{Object, ObjectKey},
    plan::ItemChange,
    reconcile::{BASELINE, Context, Preview, Request},
};

const AT_ONCE: usize = 8;
/// The longest chain is an ARN, an offer, its verdict and the reading of that.
const MAX_ROUNDS: usize = 20;

/// In the order in which they decide the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    None,
    /// An observed resource is not as the spec says.
    Differs,
    Change,
    Adopt,
    Create,
    Refuse,
}

impl Action {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::None => 0,
            Self::Refuse => 1,
            _ => 2,
        }
    }
}

#[derive(Serialize)]
pub struct ObjectPlan {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
    /// `None` for an object that is only in the cluster.
    pub file: Option<String>,
    pub action: Action,
    pub arn: Option<String>,
    pub changes: Vec<ItemChange>,
    pub problems: Vec<Remark>,
    /// What `status.warnings` would have.
    pub warnings: Vec<Warning>,
}

#[derive(Serialize)]
pub struct Remark {
    pub setting: String,
    pub reason: Reason,
    pub message: String,
}

struct Subject {
    spec: Value,
    live: Option<Arc<Object>>,
    result: Option<(Status, Preview)>,
}

impl Subject {
    /// Each preview starts from here, so that none takes an earlier one's plan for done.
    fn stored_status(&self) -> Status {
        self.live.as_ref().map(|live| live.status()).unwrap_or_default()
    }

    /// Whether its resource would change, or a Baseline would have something new to say about it.
    fn has_news(&self) -> bool {
        let (Some((status, preview)), stored) = (&self.result, self.stored_status()) else { return false };
        !preview.changes.is_empty()
            || status.breaches.iter().any(|name| !stored.breaches.contains(name))
            || status.warnings.iter().any(|warning| warning.setting == BASELINE && !stored.warnings.contains(warning))
    }
}

pub async fn all(context: &Arc<Context>, manifests: &[Manifest]) -> anyhow::Result<Vec<ObjectPlan>> {
    let (store, now) = (&context.store, Timestamp::now());
    let (mut subjects, mut woken, mut covered) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    for Manifest { key, spec, .. } in manifests {
        let subject = Subject { spec: spec.clone(), live: store.get(key), result: None };
        let concerned = store.put(preview::object(key, spec, &subject.stored_status(), subject.live.as_deref()));
        covered.extend(concerned.iter().filter(|_| key.kind == baseline::KIND).cloned());
        woken.extend(concerned);
        subjects.insert(key.clone(), subject);
    }

    for round in 0.. {
        // A resource outside the files changes too, when an object in them has statements for its policy or covers it.
        for live in woken.iter().filter_map(|key| store.get(key)) {
            let is_used = covered.contains(&live.key)
                || store.users(&live.key).iter().any(|user| subjects.contains_key(&user.key));
            if is_used && live.deleted.is_none() && live.key.kind.is_namespaced() {
                let (key, spec) = (live.key.clone(), live.readable_spec());
                subjects.entry(key).or_insert(Subject { spec, live: Some(live), result: None });
            }
        }
        let keys = std::mem::take(&mut woken).into_iter().filter(|key| key.kind != Purpose::Account.target());
        let due: Vec<_> =
            keys.filter_map(|key| Some((store.get(&key)?, subjects.get(&key)?.stored_status()))).collect();
        if due.is_empty() {
            break;
        } else if round == MAX_ROUNDS {
            bail!("the plan keeps changing, so AWS probably is too; try again");
        }
        let total = due.len();
        let plan_one = async |(object, status): (Arc<Object>, Status)| {
            (preview::plan(&Request::new(context, &object), &status, now).await, object)
        };
        let mut results = stream::iter(due).map(plan_one).buffered(AT_ONCE).enumerate();
        while let Some((index, ((status, preview), object))) = results.next().await {
            preview::progress(&format!("Reading AWS, round {}: {} of {total}: {}", round + 1, index + 1, object.key));
            if let Some(subject) = subjects.get_mut(&object.key) {
                woken.extend(store.put(preview::object(&object.key, &subject.spec, &status, subject.live.as_deref())));
                subject.result = Some((status, preview));
            }
        }
    }
    preview::progress("");

    let mut order: Vec<_> =
        manifests.iter().map(|manifest| (manifest.key.clone(), Some(manifest.file.clone()))).collect();
    let in_files: BTreeSet<_> = manifests.iter().map(|manifest| &manifest.key).collect();
    order.extend(subjects.keys().filter(|key| !in_files.contains(key)).map(|key| (key.clone(), None)));
    let planned = order.into_iter().filter_map(|(key, file)| {
        let subject = subjects.remove(&key).filter(|subject| file.is_some() || subject.has_news())?;
        Some(describe(subject.result?, key, file))
    });
    let mut planned: Vec<_> = planned.collect();
    refuse_rivals(&mut planned);
    Ok(planned)
}

fn describe((status, preview): (Status, Preview), key: ObjectKey, file: Option<String>) -> ObjectPlan {
    let ObjectKey { kind, namespace, name } = key;
    let because = |reason: Reason| match reason {
        // Neither has to do with what would be written.
        Reason::Suspended | Reason::NotDelivering => Action::None,
        Reason::Drifted => Action::Differs,
        _ => Action::Refuse,
    };
    let possible = [
        (!preview.changes.is_empty(), Action::Change),
        (preview.adopts, Action::Adopt),
        (preview.creates, Action::Create),
    ];
    let actions = possible.into_iter().filter(|(applies, _)| *applies).map(|(_, action)| action);
    let action =
        actions.chain(status.pending.iter().map(|pending| because(pending.reason))).max().unwrap_or(Action::None);
    let remark = |Pending { setting, reason, message, .. }| Remark { setting, reason, message };
    let problems = status.pending.into_iter().map(remark).collect();
    ObjectPlan {
        kind,
        namespace,
        name,
        file,
        action,
        arn: status.arn,
        changes: preview.changes,
        problems,
        warnings: status.warnings,
    }
}

/// Of two objects that would create or adopt one resource, only one can.
fn refuse_rivals(planned: &mut [ObjectPlan]) {
    let mut takers = BTreeMap::new();
    for object in planned.iter_mut().filter(|object| matches!(object.action, Action::Create | Action::Adopt)) {
        let own = format!("{}/{}", object.namespace, object.name);
        let first = takers.entry(object.arn.clone()).or_insert_with(|| own.clone());
        if *first != own {
            let message = format!("{} {first} names the same resource, and only one object can own it.", object.kind);
            object.problems.push(Remark { setting: "name".into(), reason: Reason::NotOwned, message });
            (object.action, object.changes) = (Action::Refuse, Vec::new());
        }
    }
}
