//! What must hold of the grants for replicas and reports.

use serde_json::Value;
use settle::api::Reason;

use super::{id_of, listed, reason, resource_id, with_sid};
use crate::{
    aws::Resource,
    cluster::parts,
    world::{W, World},
};

const SIDS: [&str; 2] = ["SettleGrantReplication", "SettleGrantInventory"];

/// The bucket that a grant for replicas or reports is for. Each bucket's role is named after it.
pub(super) fn grantee(statement: &Value) -> Option<&str> {
    statement["Sid"].as_str().filter(|sid| SIDS.iter().any(|start| sid.starts_with(start)))?;
    let condition = &statement["Condition"]["StringEquals"];
    let arn = condition["aws:PrincipalArn"].as_str().or(condition["aws:SourceArn"].as_str())?;
    arn.rsplit([':', '/']).next()
}

/// The grants that the bucket's settings in AWS need where they send data: each resource's id, and how the Sid starts.
fn needs(bucket: &Resource) -> Vec<(String, &'static str)> {
    let mut needs = Vec::new();
    for to in bucket.replication.iter().flat_map(|replication| &replication.rules).filter_map(|rule| rule.destination())
    {
        needs.push((id_of(&to.bucket), "SettleGrantReplicationWrite"));
        let key = to.encryption_configuration().and_then(|encryption| encryption.replica_kms_key_id());
        needs.extend(key.map(|key| (id_of(key), "SettleGrantReplicationEncrypt")));
    }
    let reports = bucket.inventories.values().filter_map(|entry| entry.destination()?.s3_bucket_destination());
    needs.extend(reports.map(|to| (id_of(&to.bucket), "SettleGrantInventoryWrite")));
    needs
}

fn admits(target: &Resource, sid: &str, source: &str) -> bool {
    with_sid(target, sid).any(|statement| grantee(statement) == source.strip_prefix("bucket/"))
}

fn asks_for(spec: &Value, sid: &str) -> bool {
    let setting = if sid.starts_with(SIDS[0]) { &spec["replication"] } else { &spec["inventory"][0] };
    setting["grantAccess"] == true
}

impl World {
    /// For each Bucket and each of the two settings, whether it asks for grants now.
    pub(super) fn requests_for_grants(&self) -> Vec<String> {
        let mut requests = Vec::new();
        for name in self.facts.edited.keys().filter(|name| name.contains("/Bucket/")) {
            let spec = self.cluster.objects.get(name).map_or(&Value::Null, |object| &object["spec"]);
            requests.extend(SIDS.map(|sid| format!("{} {sid} {}", parts(name).2, asks_for(spec, sid))));
        }
        requests
    }

    /// Whether the bucket has asked for the grant, and its target has been free to give it, for as long as can matter.
    fn is_due(&self, source: &str, target: &str, sid: &str) -> bool {
        let Some(owner) = self.aws.truth().get(target).and_then(|resource| Self::owner_of(target, resource)) else {
            return false;
        };
        let setting = SIDS.into_iter().find(|start| sid.starts_with(start)).unwrap();
        let is_recent = |what: &str| self.facts.permitted.get(what).is_some_and(|time| *time + W > self.horizon());
        let was_unasked = is_recent(&format!("{} {setting} false", source.trim_start_matches("bucket/")));
        let was_unshared = source == "bucket/web" && is_recent("a lapse of consent to replicas");
        let is_excused = was_unasked || was_unshared || self.is_disturbed(target) || self.is_disturbed(source);
        !is_excused && self.is_at_work(&owner)
    }

    pub(super) fn check_replication(&mut self, id: &str, before: &Resource, after: &Resource) {
        let truth = self.aws.truth().clone();
        for (target, sid) in needs(after).into_iter().filter(|need| !needs(before).contains(need)) {
            if self.is_due(id, &target, sid) && !admits(truth.get(&target).unwrap(), sid, id) {
                self.fail("a setting is written after its grants", format!("{id} before {sid} in {target}"));
            }
        }
        for (source, bucket) in truth.all("").filter(|(source, _)| source.starts_with("bucket/")) {
            let is_managed = Self::owner_of(source, bucket)
                .is_some_and(|owner| self.is_at_work(&owner) && !self.facts.forgetful.contains(&owner));
            for (target, sid) in needs(bucket).into_iter().filter(|(target, _)| target == id && is_managed) {
                if admits(before, sid, source) && !admits(after, sid, source) && self.is_due(source, &target, sid) {
                    self.fail("P7: replicas and reports keep their grants", format!("{id} lost {sid} for {source}"));
                }
            }
        }
        for added in after.statements.iter().filter(|statement| !before.statements.contains(statement)) {
            let is_unasked = |source| {
                let setting = SIDS.into_iter().find(|start| added["Sid"].as_str().unwrap().starts_with(start)).unwrap();
                !self.facts.permitted.contains_key(&format!("{source} {setting} true"))
            };
            if grantee(added).is_some_and(is_unasked) {
                self.fail("only grantAccess opens access", format!("{id} got {added}"));
            }
        }
    }

    pub(super) fn missing_delivery(spec: &Value, bucket: &Resource) -> Option<String> {
        let lacks_rules = !listed(&spec["replication"]["rules"]).is_empty() && bucket.replication.is_none();
        let lacks_reports = bucket.inventories.len() < listed(&spec["inventory"]).len();
        (lacks_rules || lacks_reports).then(|| "its replication or inventory is missing".into())
    }

    pub(super) fn replication_broken_by(&self, name: &str, object: &Value) -> Option<(&'static str, String)> {
        let (truth, spec) = (self.aws.truth(), &object["spec"]);
        let is_unshared =
            self.is_at_work("a/Bucket/logs") && !self.consents().contains(&"a/Bucket/logs Replication".into());
        if is_unshared
            && self.is_at_work(name)
            && !self.facts.forgetful.contains(name)
            && admits(truth.get(&resource_id(object)?)?, "SettleGrantReplicationEncrypt", "bucket/web")
        {
            return Some(("withdrawing consent removes the grants", "the key still lets web decrypt".into()));
        }
        let id = resource_id(object).filter(|_| reason(object) == Some(Reason::Settled) && self.is_at_work(name))?;
        let bucket = truth.get(&id)?;
        let is_writable = |id: &str| {
            let owner = truth.get(id).and_then(|resource| Self::owner_of(id, resource));
            owner.is_some_and(|owner| {
                self.is_at_work(&owner) && resource_id(&self.cluster.objects[&owner]).as_deref() == Some(id)
            })
        };
        let mut needs = needs(bucket);
        let copies_kms_objects = needs.iter().any(|(_, sid)| sid.ends_with("Encrypt"));
        if copies_kms_objects && spec["encryption"]["kmsKeyRef"].is_object() {
            needs.push((id_of(bucket.get("key")), "SettleGrantReplicationDecrypt"));
        }
        for (target, sid) in needs.iter().filter(|(target, sid)| asks_for(spec, sid) && is_writable(target)) {
            if !admits(truth.get(target)?, sid, &id) {
                return Some((
                    "P2: a Ready bucket's replicas and reports are admitted",
                    format!("{target} lacks {sid}"),
                ));
            }
        }
        // An object that has lost its status cannot tell whose a retained grant is.
        let targets = truth.all("").filter(|(target, _)| self.facts.forgetful.is_empty() && is_writable(target));
        let mut grants = targets.flat_map(|(target, resource)| SIDS.map(|sid| (target, resource, sid)));
        let stray = grants.find(|(_, resource, sid)| !asks_for(spec, sid) && admits(resource, sid, &id));
        stray.map(|(target, _, sid)| ("grants go with grantAccess", format!("{target} has {sid}")))
    }
}
