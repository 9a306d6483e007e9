//! What must hold of grants that cross a namespace, of presets and of `allow`.

use serde_json::Value;
use settle::api::{Kind, Reason};

use super::{listed, mark, reason, replication, resource_id, with_sid};
use crate::{
    aws::{Resource, policy},
    cluster::{is_deleted, parts},
    world::{CLUSTER_NAME, World},
};

/// The use that a statement in namespace `a` grants to the bucket `web` or to the trail, if it does.
fn granted_use(statement: &Value) -> Option<&'static str> {
    if let Some(bucket) = replication::grantee(statement) {
        let sid = statement["Sid"].as_str().filter(|_| bucket == "web")?;
        let uses = [("ReplicationWrite", "Replication"), ("InventoryWrite", "Reports")];
        return Some(uses.into_iter().find(|(name, _)| sid.contains(name)).map_or("Encryption", |(_, used)| used));
    }
    let (source, action) =
        (statement["Condition"]["StringEquals"]["aws:SourceArn"].as_str()?, statement["Action"].as_str()?);
    match (source.ends_with(":::web"), source.ends_with("trail/trail"), action.starts_with("kms:")) {
        (true, ..) => Some("AccessLogs"),
        (_, true, true) => Some("Encryption"),
        (_, true, false) => Some("TrailLogs"),
        _ => None,
    }
}

fn takes_logs_of(target: &Resource, source: &str) -> bool {
    with_sid(target, "SettleAcceptAccessLogs").next().is_some()
        || policy::admits(&target.statements, "logging.s3.amazonaws.com", &format!("arn:aws:s3:::{source}"))
}

impl World {
    /// Each object's consent to namespace `b`, as the object's name and the use.
    pub(super) fn consents(&self) -> Vec<String> {
        let mut consents = Vec::new();
        for (name, object) in &self.cluster.objects {
            let shares = listed(&object["spec"]["sharedWith"]).iter().filter(|share| self.selects(share, "b"));
            consents.extend(
                shares
                    .flat_map(|share| listed(&share["uses"]))
                    .map(|used| format!("{name} {}", used.as_str().unwrap())),
            );
        }
        consents
    }

    /// The object that the resource's owner tag names.
    pub(super) fn owner_of(id: &str, resource: &Resource) -> Option<String> {
        let (namespace, name) = resource.owner().strip_prefix(&format!("{CLUSTER_NAME}/"))?.split_once('/')?;
        let kinds = [("bucket/", Kind::Bucket), ("key/", Kind::KmsKey), ("trail/", Kind::OrgTrail)];
        kinds.into_iter().find(|(start, _)| id.starts_with(start)).map(|(_, kind)| format!("{namespace}/{kind}/{name}"))
    }

    pub(super) fn check_sharing(&mut self, id: &str, before: &Resource, after: &Resource) {
        let Some(owner) = Self::owner_of(id, before).filter(|owner| owner.starts_with("a/")) else { return };
        let has_local_trail = self.facts.edited.contains_key("a/OrgTrail/trail");
        for added in after.statements.iter().filter(|statement| !before.statements.contains(statement)) {
            let is_unshared =
                granted_use(added).is_some_and(|used| self.has_long_been_forbidden(&format!("{owner} {used}")));
            if mark(added).starts_with("h/") || is_unshared && !has_local_trail && !self.is_disturbed(id) {
                self.fail("only grants cross a namespace, and only with consent", format!("{id} got {added}"));
            }
        }

        let target = id.trim_start_matches("bucket/");
        for (name, source) in self.cluster.objects.clone().iter().filter(|(name, _)| name.contains("/Bucket/")) {
            let Some(source_id) = resource_id(source) else { continue };
            let bucket = source_id.trim_start_matches("bucket/");
            let is_established = reason(source) == Some(Reason::Settled)
                && source["spec"]["logging"]["targetBucketRef"]["name"] == target
                && self.facts.edited[name] < self.horizon()
                && !self.facts.forgetful.contains(name)
                && self
                    .aws
                    .since(self.horizon())
                    .all(|state| state.get(&source_id).is_some_and(|source| source.get("logsTo") == target));
            let is_welcome = name.starts_with("a/")
                || self.facts.permitted.get("a lapse of consent").is_none_or(|time| *time <= self.horizon());
            if is_established
                && is_welcome
                && !self.is_disturbed(id)
                && takes_logs_of(before, bucket)
                && !takes_logs_of(after, bucket)
            {
                self.fail("P7: access logs are never refused on the way", format!("{id} no longer admits {bucket}"));
            }
        }
    }

    /// A statement that a BucketPolicy's presets or `allow` stand for, and that the bucket lacks.
    pub(super) fn missing_generated(&self, spec: &Value, bucket: &Resource) -> Option<String> {
        let presets = listed(&spec["presets"]).iter().map(|preset| format!("Settle{}", preset.as_str().unwrap()));
        let mut sids = presets.chain(listed(&spec["allow"]).iter().map(|_| "SettleAllowRead".to_owned()));
        sids.find(|sid| with_sid(bucket, sid).next().is_none())
    }

    pub(super) fn sharing_broken_by(&self, name: &str, object: &Value) -> Option<(&'static str, String)> {
        let (truth, spec, is_ready) = (self.aws.truth(), &object["spec"], reason(object) == Some(Reason::Settled));
        let resource_of = |object: &Value| truth.get(&resource_id(object)?);
        let has_consent = |target: &str, used: &str| self.consents().contains(&format!("{target} {used}"));
        if parts(name).1 == Kind::BucketPolicy {
            let target = self.referent(name, Kind::Bucket, &spec["bucketRef"]).filter(|_| is_ready)?;
            return self.keys_broken_by(spec, target, resource_of(target)?);
        }

        let replicas = &spec["replication"]["rules"][0]["destination"];
        for (reference, target, used) in [
            (&spec["logging"]["targetBucketRef"], "a/Bucket/logs", "AccessLogs"),
            (&spec["s3BucketRef"], "a/Bucket/logs", "TrailLogs"),
            (&spec["encryption"]["kmsKeyRef"], "a/KmsKey/key", "Encryption"),
            (&spec["kmsKeyRef"], "a/KmsKey/key", "Encryption"),
            (&replicas["bucketRef"], "a/Bucket/logs", "Replication"),
            (&replicas["kmsKeyRef"], "a/KmsKey/key", "Encryption"),
            (&spec["inventory"][0]["destination"]["s3BucketDestination"]["bucketRef"], "a/Bucket/logs", "Reports"),
        ] {
            if is_ready && name.starts_with("b/") && reference["namespace"] == "a" && !has_consent(target, used) {
                return Some(("a reference needs consent", format!("it is Ready without that for {used}")));
            }
        }
        if reason(object) == Some(Reason::InUse)
            && name.starts_with("a/")
            && !self.consents().iter().any(|consent| consent.starts_with(name))
        {
            let message = object["status"]["conditions"][0]["message"].as_str()?;
            if message.contains("\"b/") && message.contains("refers to it") {
                return Some(("only a reference with consent holds a deletion", message.to_owned()));
            }
        }

        let resource = resource_of(object).filter(|_| self.is_at_work(name))?;
        let target = truth.get(&format!("bucket/{}", resource.get("logsTo")));
        if is_ready
            && spec["logging"]["targetBucketRef"]["name"] == "logs"
            && self.is_at_work(&format!(
                "{}/Bucket/logs",
                spec["logging"]["targetBucketRef"]["namespace"].as_str().unwrap_or(parts(name).0)
            ))
            && target.is_some_and(|target| !takes_logs_of(target, spec["bucketName"].as_str().unwrap()))
        {
            return Some(("P2: a Ready bucket's logs are admitted", "they are not".into()));
        }
        // A target that has lost its status cannot tell whose a retained grant is.
        let is_foreign = name.starts_with("a/")
            && !self.facts.edited.contains_key("a/OrgTrail/trail")
            && !self.facts.forgetful.contains(name);
        let unshared = resource
            .statements
            .iter()
            .find(|statement| granted_use(statement).is_some_and(|used| !has_consent(name, used)));
        unshared.filter(|_| is_foreign).map(|grant| ("withdrawing consent removes the grants", grant.to_string()))
    }

    /// For a Ready BucketPolicy.
    fn keys_broken_by(&self, spec: &Value, target: &Value, bucket: &Resource) -> Option<(&'static str, String)> {
        let arn = bucket.get("key");
        let denied = with_sid(bucket, "SettleDenyOtherKeysKey").map(|deny| deny["Condition"].to_string());
        let wants_deny = listed(&spec["presets"]).iter().any(|preset| preset == "DenyOtherKeys");
        if wants_deny && !arn.is_empty() && !denied.into_iter().any(|condition| condition.contains(arn)) {
            return Some(("P2: DenyOtherKeys names the bucket's key", arn.to_owned()));
        }
        let id = arn.rsplit(':').next()?;
        let key = self.aws.truth().get(id)?;
        let owner = Self::owner_of(id, key).filter(|owner| self.is_at_work(owner) && !is_deleted(target))?;
        let is_current = resource_id(&self.cluster.objects[&owner]).as_deref() == Some(id);
        let principals =
            |resource, sid| with_sid(resource, sid).map(|statement: &Value| statement["Principal"].clone());
        let on_key: Vec<_> = principals(key, "SettleGrantThroughS3").collect();
        let on_bucket: Vec<_> = principals(bucket, "SettleAllowRead").collect();
        let wanted =
            listed(&spec["allow"]).first().filter(|_| is_current).map(|entry| entry["principals"][0].as_str().unwrap());
        if wanted.is_some_and(|role| !policy::render(self.aws.truth(), &key.statements).contains(role)) {
            return Some(("allow reaches the bucket's key", format!("{id} lacks it")));
        }
        let stray = on_key.iter().find(|principal| self.facts.forgetful.is_empty() && !on_bucket.contains(principal));
        stray.map(|principal| ("a key's statements go with the bucket's", format!("{id} admits {principal}")))
    }
}
