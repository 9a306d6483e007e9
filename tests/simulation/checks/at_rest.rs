//! What must hold once the faults are over and nothing happens any more.

use serde_json::Value;
use settle::api::{Kind, Reason};

use super::{mark, owner_tag, reason, resource_id};
use crate::{
    cluster::{is_deleted, parts},
    world::World,
};

impl World {
    /// Whether some object waits for AWS to take a write that it has refused.
    pub fn has_retries(&self) -> bool {
        use Reason::*;
        let mut pending =
            self.cluster.objects.values().filter_map(|object| object["status"]["pending"].as_array()).flatten();
        let retries = [Rejected, AccessDenied, NameTaken, NotEmpty, InvalidSpec].map(|reason| reason.to_string());
        pending.any(|pending| retries.iter().any(|reason| pending["reason"] == *reason))
    }

    pub fn check_at_rest(&mut self) {
        for (name, object) in self.cluster.objects.clone() {
            // Only a Baseline makes an object with a long interval notice what an outsider has done.
            if object["spec"]["interval"].is_string() && self.enforcing().next().is_none() {
                continue;
            }
            let broken = self.broken_by(&name, &object).or_else(|| self.sharing_broken_by(&name, &object));
            let broken = broken.or_else(|| self.key_broken_by(&name, &object));
            let broken = broken.or_else(|| self.replication_broken_by(&name, &object));
            if let Some((promise, detail)) = broken.or_else(|| self.baseline_broken_by(&name, &object)) {
                let detail = format!("{name}: {detail}. {}", self.reasons());
                self.fail(promise, detail);
            }
        }
    }

    fn broken_by(&self, name: &str, object: &Value) -> Option<(&'static str, String)> {
        use Reason::*;
        let (kind, spec, truth) = (parts(name).1, &object["spec"], self.aws.truth());
        let resource = resource_id(object).and_then(|id| truth.get(&id));
        let message = object["status"]["conditions"][0]["message"].as_str().unwrap_or_default();
        match reason(object) {
            // An exclusive policy waits for as long as another object cannot say what it wants.
            Some(Applying) if message.contains("undeclared statements are removed once") => {}
            None | Some(Applying | Propagating | Deleting | Conflict | Throttled | Unavailable | Diverged) => {
                return Some(("P1: it never gives up", "it is still busy".into()));
            }
            Some(Settled) if is_deleted(object) => return Some(("P1: it never gives up", "it is still there".into())),
            Some(Settled) => {
                if let Some((_, difference)) = self.difference(name, object) {
                    return Some(("P2: Ready means read back, at rest", difference));
                }
            }
            _ => {}
        }
        if kind.is_namespaced() && !is_deleted(object) && object["metadata"]["finalizers"].get(0).is_none() {
            return Some(("every object has its finalizer", "it has none".into()));
        }

        let is_scheduled = |object: &Value| {
            resource_id(object).and_then(|id| truth.get(&id)).is_some_and(|key| key.get("state") == "PendingDeletion")
        };
        if kind == Kind::Bucket
            && reason(object) == Some(Settled)
            && let Some(key) = self.referent(name, Kind::KmsKey, &spec["encryption"]["kmsKeyRef"])
            && reason(key) == Some(Settled)
            && let Some(key) = resource_id(key).and_then(|id| truth.get(&id))
            && (key.get("state") == "Enabled") == object["status"]["warnings"].to_string().contains("is not enabled")
        {
            return Some((
                "P2: a warning is there exactly while its cause is",
                format!("its key is {}", key.get("state")),
            ));
        }
        match kind {
            Kind::KmsKey if reason(object) == Some(InUse) && is_scheduled(object) => {
                Some(("a key in use is not scheduled for deletion", "it is".into()))
            }
            Kind::Bucket if reason(object) == Some(InUse) && message.contains("uses it for logging") => {
                let may_log = |(name, user): (&String, &Value)| {
                    let Some(bucket) = resource_id(user).and_then(|id| truth.get(&id)) else { return false };
                    let is_read = matches!(reason(user), Some(Settled | Rejected | Drifted));
                    name.contains("/Bucket/") && (!is_read || spec["bucketName"] == bucket.get("logsTo"))
                };
                let mut others = self.cluster.objects.iter().filter(|(other, _)| *other != name);
                (!others.any(may_log)).then(|| ("only a use holds a deletion", "no bucket logs to it".into()))
            }
            Kind::KmsKey => {
                let keys = truth
                    .all("key/")
                    .filter(|(_, key)| key.owner() == owner_tag(name) && key.get("state") != "PendingDeletion");
                let has_strays = keys.count() > 1 && !self.facts.forgetful.contains(name) && spec["suspend"] != true;
                has_strays.then(|| ("P5: one object, one key", "it has several".into()))
            }
            Kind::BucketPolicy => {
                let target = self.referent(name, Kind::Bucket, &spec["bucketRef"])?;
                let bucket = truth.get(&resource_id(target)?)?;
                let is_free_to_write = reason(target) == Some(Settled) && target["spec"]["observeOnly"] != true;
                if reason(object) == Some(Settled) && matches!(reason(target), Some(AccessDenied | NotOwned)) {
                    Some(("a verdict does not outlive its bucket's checks", "it is Ready".into()))
                } else if is_free_to_write && reason(object) == Some(Rejected) && self.is_acceptable(object, bucket) {
                    Some(("P9: one object's trouble is its own", "AWS would take its statements".into()))
                } else {
                    None
                }
            }
            Kind::Bucket => {
                let is_writable =
                    resource?.owner() == owner_tag(name) && spec["suspend"] != true && !resource?.is("denies");
                let is_revoked = |statement: &&Value| {
                    self.facts.revoked.get(mark(statement)) == Some(&object["metadata"]["uid"])
                        && (statement["Effect"] == "Allow" || !is_deleted(object))
                        && self.author(statement).is_none()
                };
                let left = resource?.statements.iter().filter(|_| is_writable).find(is_revoked)?;
                Some(("a deleted BucketPolicy's statements go", left.to_string()))
            }
            _ => None,
        }
    }
}
