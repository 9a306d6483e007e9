//! What must hold of replica keys and of KMS grants.

use aws_sdk_kms::types::GrantListEntry;
use serde_json::{Value, json};
use settle::api::Reason;

use super::{listed, reason, resource_id};
use crate::{
    aws::{Resource, id_and_region},
    cluster::is_deleted,
    world::{CLUSTER_NAME, World},
};

fn is_live(key: &Resource) -> bool {
    key.get("state") != "PendingDeletion"
}

fn is_strangers(grant: &GrantListEntry) -> bool {
    grant.grant_id().unwrap().starts_with("stranger")
}

fn is_as_declared(grant: &GrantListEntry, declared: &Value) -> bool {
    let operations: Vec<_> = grant.operations().iter().map(|operation| operation.as_str()).collect();
    *declared == json!({"name": grant.name, "granteePrincipal": grant.grantee_principal, "operations": operations})
}

impl World {
    pub(super) fn check_replica_creation(&mut self, id: &str, replica: &Resource) {
        let (primary, _) = id_and_region(id);
        let namespace = |key: &Resource| key.owner().rsplit_once('/').map(|(namespace, _)| namespace.to_owned());
        if primary != id && self.has_long_held(primary, |primary| namespace(primary) != namespace(replica)) {
            self.fail("only its own namespace replicates a key", format!("{id} for {}", replica.owner()));
        }
    }

    pub(super) fn check_key(&mut self, id: &str, before: &Resource, after: &Resource) {
        let truth = self.aws.truth().clone();
        let mut replicas = truth.resources.keys().filter(|other| *other != id && id_and_region(other).0 == id);
        if is_live(before)
            && !is_live(after)
            && let Some(replica) = replicas.find(|replica| self.has_long_held(replica, is_live))
        {
            self.fail("a primary is held by its replicas", format!("{id} was scheduled before {replica}"));
        }

        let Some(owner) = Self::owner_of(id, before).filter(|_| before.owner().starts_with(CLUSTER_NAME)) else {
            return;
        };
        for revoked in before.kms_grants.iter().filter(|grant| !after.kms_grants.contains(grant)) {
            if is_strangers(revoked) {
                self.fail("P6: a stranger's KMS grant stays", format!("{id} lost {revoked:?}"));
            }
            let permission = format!("{owner} without the grant {}", revoked.name().unwrap());
            let is_last = after.kms_grants.iter().all(|other| other.name != revoked.name || is_strangers(other));
            let is_trusted = revoked.grantee_principal().unwrap().contains(&before.account);
            // An edit that is undone may meet a stale read, which shows a version that has since been revoked.
            let was_alone = self.has_long_held(id, |key| {
                key.kms_grants.iter().all(|other| other.name != revoked.name || other == revoked)
            });
            if is_last && is_trusted && was_alone && self.has_long_been_forbidden(&permission) {
                self.fail("P7: a KMS grant is replaced with no gap", format!("{id} lost {revoked:?}"));
            }
        }
    }

    /// Each KmsKey with each name of a grant that it does not declare.
    pub(super) fn undeclared_grants(&self) -> Vec<String> {
        let mut undeclared = Vec::new();
        for name in self.facts.edited.keys().filter(|name| name.contains("/KmsKey/")) {
            let grants = self.cluster.objects.get(name).map_or(&[][..], |object| listed(&object["spec"]["grants"]));
            let missing = ["app", "ci"].into_iter().filter(|own| grants.iter().all(|grant| grant["name"] != *own));
            undeclared.extend(missing.map(|grant| format!("{name} without the grant {grant}")));
        }
        undeclared
    }

    pub(super) fn missing_kms_grant(spec: &Value, key: &Resource) -> Option<String> {
        let mut declared = listed(&spec["grants"]).iter();
        let missing = declared.find(|declared| !key.kms_grants.iter().any(|grant| is_as_declared(grant, declared)));
        missing.map(|grant| format!("the KMS grant {grant} is missing"))
    }

    pub(super) fn key_broken_by(&self, name: &str, object: &Value) -> Option<(&'static str, String)> {
        let (truth, spec) = (self.aws.truth(), &object["spec"]);
        let id = resource_id(object).filter(|id| id.starts_with("key/"))?;
        let key = truth.get(&id)?;
        let message = object["status"]["conditions"][0]["message"].as_str()?;
        if reason(object) == Some(Reason::InUse) && message.contains("its replica arn:") {
            let mut replicas = truth.all("").filter(|(other, _)| *other != id && id_and_region(other).0 == id);
            return (!replicas.any(|(_, replica)| is_live(replica)))
                .then(|| ("only a use holds a deletion", "it has no replica in service".into()));
        }

        // An object that has lost its status knows only the grants whose name and grantee it still declares.
        let is_known = |grant: &&GrantListEntry| {
            let is_version = |declared: &Value| {
                declared["name"] == json!(grant.name) && declared["granteePrincipal"] == json!(grant.grantee_principal)
            };
            !self.facts.forgetful.contains(name) || listed(&spec["grants"]).iter().any(is_version)
        };
        let mut own = key.kms_grants.iter().filter(|grant| !is_strangers(grant)).filter(is_known);
        let stray = own.find(|grant| !listed(&spec["grants"]).iter().any(|declared| is_as_declared(grant, declared)));
        let is_done = reason(object) == Some(Reason::Settled) && self.is_at_work(name) && !is_deleted(object);
        stray.filter(|_| is_done).map(|grant| ("a KMS grant that is not declared is revoked", format!("{grant:?}")))
    }
}
