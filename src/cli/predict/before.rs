//! Previews the objects as they were. That gives the standing warnings and, with no cluster, the objects' statuses.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde_json::Value;

use super::{
    change::{Change, Snapshot},
    rounds::{Rounds, Subject},
    standing::Standing,
};
use crate::{
    api::{Purpose, Status},
    aws::Arn,
    cli::{
        manifests::Manifest,
        preview::{self, Stage},
    },
    cluster::{Object, ObjectKey, Store},
    resource::ownership,
};

const READ_ONLY_ROLE: &str = "readOnlyRoleArn";

type Specs = BTreeMap<ObjectKey, Value>;

pub async fn preview(
    change: &Change<'_>,
    rounds_over: impl Fn(Arc<Store>) -> Rounds,
) -> anyhow::Result<(Snapshot, Standing)> {
    let mut before = Snapshot { labels: change.labels_before(), ..change.cluster.cloned().unwrap_or_default() };
    let specs = earlier_specs(change, &before.store(&before.labels));
    let run = async |over: &Snapshot, specs: Specs| {
        let mut rounds = rounds_over(over.store(&over.labels));
        specs.into_iter().for_each(|(key, spec)| rounds.apply(&key, spec));
        rounds.finish().await
    };
    if change.cluster.is_none() {
        // A suspended object is not previewed, but the others need its ARN.
        let mut resumed = specs.clone();
        resumed.values_mut().filter_map(Value::as_object_mut).for_each(|fields| drop(fields.remove("suspend")));
        let mut subjects = run(&before, resumed.clone()).await?;
        // One that has no resource yet was suspended from the start, and has given nobody an ARN.
        let never_ran =
            |key: &ObjectKey| subjects.get(key).is_some_and(|one| one.preview.creates || one.preview.adopts);
        let unstarted: Vec<_> = specs.iter().filter(|(key, spec)| spec["suspend"] == true && never_ran(key)).collect();
        if !unstarted.is_empty() {
            resumed.extend(unstarted.into_iter().map(|(key, spec)| (key.clone(), spec.clone())));
            subjects = run(&before, resumed).await?;
        }
        let standing = Standing::of(&subjects);
        before.objects = as_applied(change, subjects, &specs);
        // What a suspended object would write does not stand: resuming it is what sets that off.
        if specs.values().all(|spec| spec["suspend"] != true) {
            return Ok((before, standing));
        }
    }
    let standing = Standing::of(&run(&before, specs).await?);
    Ok((before, standing))
}

/// The base's specs or, with no base, those that the cluster has for the objects in the files.
fn earlier_specs(change: &Change, cluster: &Store) -> Specs {
    let mut specs: Specs = change.base_manifests().map(|old| (old.key.clone(), old.spec.clone())).collect();
    for Manifest { key, spec, .. } in &change.files.manifests {
        // An AwsAccount that is new to the files may be in the cluster, and must get its read-only role too.
        let is_account = key.kind == Purpose::Account.target();
        if let Some(live) = cluster.get(key).filter(|_| change.base.is_none() || is_account) {
            specs.entry(key.clone()).or_insert_with(|| live.readable_spec());
        }
        if let Some(old) = specs.get_mut(key).filter(|_| is_account) {
            lend_read_only_role(spec, old);
        }
    }
    specs
}

/// The change that brings a read-only role must not need the write role in order to read what was before.
fn lend_read_only_role(new: &Value, old: &mut Value) {
    let account = |role: &Value| Some(Arn::parse(role.as_str()?)?.account.to_owned());
    if account(&new[READ_ONLY_ROLE]).is_some_and(|own| Some(own) == account(&old["roleArn"])) {
        for field in [READ_ONLY_ROLE, "externalId"] {
            old[field] = new[field].clone();
        }
    }
}

/// The objects that a cluster would have. One whose resource AWS does not have yet starts afresh, so that its
/// creation shows.
fn as_applied(change: &Change, subjects: BTreeMap<ObjectKey, Subject>, specs: &Specs) -> Vec<Arc<Object>> {
    let new = subjects.values().filter(|subject| subject.preview.creates);
    let absent: BTreeSet<_> = new.filter_map(|subject| subject.status.arn.clone()).collect();
    let pruned: BTreeSet<_> = change.pruned().map(|manifest| &manifest.key).collect();
    let mut objects = Vec::new();
    for (key, Subject { mut status, preview, .. }) in subjects {
        status.ledger.offers.retain(|offer| !absent.contains(&offer.arn));
        if preview.creates {
            status = Status::default();
        } else if preview.adopts && pruned.contains(&key) {
            // The base may be synced before the change is, and the resource is then deleted.
            ownership::own(&mut status);
        }
        objects.extend(specs.get(&key).map(|spec| preview::object(&key, spec, &status, None, Stage::Earlier)));
    }
    objects
}
