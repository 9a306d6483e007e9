//! What must hold of each write to AWS.

use serde_json::Value;
use settle::api::{Kind, Reason};

use super::{declared_statements, mark, reason, resource_id};
use crate::{
    aws::{Resource, State, id_and_region, in_region, key_arn, policy},
    cluster::is_deleted,
    world::{CLUSTER_NAME, W, World},
};

impl World {
    /// Runs before the write takes effect.
    pub fn check_write(&mut self, operation: &str, id: &str, next: &State) {
        let (now, truth) = (self.now(), self.aws.truth().clone());
        self.facts.written.insert(id.to_owned(), now);
        self.facts.last_progress = now;
        let specs = || self.cluster.objects.values().map(|object| &object["spec"]);
        // An object that AWS can never accept must remove nothing.
        let is_exclusive = |spec: &Value| spec["exclusive"] == true && !spec.to_string().contains("role/misspelt");
        self.facts.has_been_exclusive |= specs().any(is_exclusive);
        self.facts.has_been_adopting |= specs().any(|spec| spec["adopt"] == true);

        self.note_permissions();

        let after = next.get(id);
        let Some(before) = truth.get(id) else { return self.check_creation(id, after.unwrap()) };
        if let Some(after) = after {
            self.check_sharing(id, before, after);
            self.check_baselines(id, before, after);
            self.check_key(id, before, after);
            self.check_replication(id, before, after);
        }
        let is_foreign = |resource: &Resource| match resource.owner() {
            "" => !self.facts.has_been_adopting && !id.starts_with("alias/"),
            owner => !owner.starts_with(CLUSTER_NAME),
        };
        if self.has_long_held(id, is_foreign) && !self.is_disturbed(id) {
            self.fail("P6: it touches only what it owns", format!("{operation} on {id} of {:?}", before.owner()));
        }
        match after {
            None if id.starts_with("bucket/") => self.check_unused(id, "logsTo", &id["bucket/".len()..]),
            Some(_) if operation == "ScheduleKeyDeletion" => {
                self.check_unused(id, "key", &key_arn(&id["key/".len()..]))
            }
            Some(after) if id.starts_with("bucket/") => self.check_statements(id, before, after),
            _ => {}
        }
    }

    /// Whether this has been true of a resource in every state that the controller may have seen.
    pub(super) fn has_long_held(&self, id: &str, holds: impl Fn(&Resource) -> bool) -> bool {
        self.aws.since(self.horizon()).all(|state| state.get(id).is_some_and(&holds))
    }

    fn check_creation(&mut self, id: &str, new: &Resource) {
        self.check_baselines_of_creation(id, new);
        self.check_replica_creation(id, new);
        let alias = in_region(&format!("alias/settle/{}", new.owner()), id_and_region(id).1);
        let creator = serde_json::json!(new.tags.get("settle.dev/created-by")).to_string();
        // A call that was sent before the object found its key may land this much later.
        let has_published =
            self.facts.publishers.get(&creator).is_some_and(|time| Some(*time + W / 10) < self.aws.landing);
        if id.starts_with("key/") && (self.has_long_held(&alias, |_| true) || has_published) {
            self.fail("P5: one object, one key", format!("{id} was made for an object that has had a key"));
        }
    }

    /// A bucket or trail uses the resource by having `value` in `field`.
    fn check_unused(&mut self, id: &str, field: &str, value: &str) {
        let declares = |(name, object): &(&String, &Value)| {
            let (spec, is_settled) = (&object["spec"], self.facts.edited[*name] + W < self.horizon());
            let settings = if field == "key" { ["encryption", "kmsKeyRef"] } else { ["logging", "s3BucketRef"] };
            // A Bucket that has lost its status knows what its bucket uses only once the setting has read back.
            let is_unaware = object["kind"] == "Bucket"
                && self.facts.forgetful.contains(*name)
                && !self.facts.confirmed.contains(&(object["metadata"]["uid"].to_string(), settings[0]))
                && matches!(reason(object), Some(Reason::WaitingForReference | Reason::NotAllowed));
            is_settled && !is_unaware && !is_deleted(object) && settings.iter().any(|setting| !spec[setting].is_null())
        };
        let mut users = self.cluster.objects.iter().filter(declares).filter_map(|(_, object)| resource_id(object));
        if let Some(user) = users.find(|user| user != id && self.has_long_held(user, |user| user.get(field) == value)) {
            self.fail("what is in use is not deleted", format!("{id}, which {user} uses"));
        }
    }

    fn check_statements(&mut self, id: &str, before: &Resource, after: &Resource) {
        let has =
            |resource: &Resource, wanted: &Value| resource.statements.iter().any(|other| mark(other) == mark(wanted));
        for added in after.statements.iter().filter(|statement| !has(before, statement)) {
            let Some((name, policy)) = self.author(added) else { continue };
            let Some(bucket) = self.referent(&name, Kind::Bucket, &policy["spec"]["bucketRef"]) else { continue };
            let uids = [policy, bucket].map(|object| object["metadata"]["uid"].clone());
            if declared_statements(policy).iter().any(|declared| mark(declared) == mark(added)) {
                self.facts.authors.insert(mark(added).to_owned(), uids);
            }
        }
        for removed in before.statements.iter().filter(|statement| !has(after, statement)) {
            let is_replaced =
                !removed["Sid"].is_null() && after.statements.iter().any(|other| other["Sid"] == removed["Sid"]);
            if is_replaced || self.is_disturbed(id) || !self.has_long_held(id, |bucket| has(bucket, removed)) {
                continue;
            }
            let is_retained = self.facts.retained.contains(mark(removed)) && self.author(removed).is_none();
            if mark(removed).starts_with("stranger/") || is_retained {
                let may_go = self.facts.has_been_exclusive
                    || self.aws.since(self.horizon()).any(|state| policy::names_deleted_role(state, removed));
                if !may_go {
                    self.fail("P6: a stranger's or a retained statement stays", removed.to_string());
                }
            } else if let Some((name, policy)) = self.author(removed)
                && removed["Effect"] == "Deny"
                && !is_deleted(policy)
                && !self.must_make_room(before)
                && self.facts.edited[&name] < self.horizon()
                && declared_statements(policy)
                    .iter()
                    .any(|declared| mark(declared) == mark(removed) && declared["Effect"] == "Deny")
            {
                self.fail("P7: a declared Deny stays", removed.to_string());
            }
        }
    }

    /// The BucketPolicy that a statement's resource names.
    pub(super) fn author(&self, statement: &Value) -> Option<(String, &Value)> {
        let end = format!("/BucketPolicy/{}", mark(statement).split_once('/')?.0);
        self.cluster.objects.iter().find(|(name, _)| name.ends_with(&end)).map(|(name, object)| (name.clone(), object))
    }

    /// A BucketPolicy that goes has had its statements revoked, unless it retains them, or its Bucket goes too or only observes.
    pub fn note_gone(&mut self, name: &str, object: &Value) {
        let was_unguarded = self.facts.replaced.get(name).is_some_and(|time| self.now() < *time + self.reaction_time());
        if object["kind"] == "Baseline" {
            return;
        }
        if object["kind"] != "BucketPolicy" {
            // An object that has deleted its resource leaves nothing to forget.
            let has_deleted = object["spec"]["deletionPolicy"] == "Delete"
                && object["spec"]["observeOnly"] != true
                && !self.facts.replaced.contains_key(name);
            self.facts.forgetful.insert(name.to_owned());
            return if has_deleted {
                // A key may be deleted before its ARN was ever published.
                let region = object["spec"]["region"].as_str().unwrap_or_default();
                let unpublished = object["status"]["keyId"].as_str().map(|id| in_region(&format!("key/{id}"), region));
                let id = resource_id(object).or(unpublished);
                self.facts.deleted.extend(id.map(|id| (id, self.now())))
            } else {
                self.note_status_lost(name, object)
            };
        }
        self.facts.forgetful.insert(name.to_owned());
        let author = format!("{}/", object["metadata"]["name"].as_str().unwrap());
        self.facts.retained.retain(|mark| !mark.starts_with(&author));
        if object["spec"]["deletionPolicy"] == "Retain" && reason(object) == Some(Reason::Settled) {
            self.facts.retained.extend(declared_statements(object).iter().map(|declared| mark(declared).to_owned()));
        }
        let bucket = self.referent(name, Kind::Bucket, &object["spec"]["bucketRef"]);
        let is_observed = bucket.is_some_and(|bucket| bucket["spec"]["observeOnly"] == true);
        if object["spec"]["deletionPolicy"] != "Retain" && !was_unguarded && !is_observed {
            let own = self.facts.authors.iter().filter(|(_, [policy, _])| *policy == object["metadata"]["uid"]);
            self.facts.revoked.extend(own.map(|(mark, [_, bucket])| (mark.clone(), bucket.clone())));
        } else {
            // It may have declared again what an earlier object of its name had revoked.
            self.facts.revoked.retain(|mark, _| !mark.starts_with(&author));
        }
    }

    /// Runs when the history is over.
    pub fn check_totals(&mut self, steps: usize) {
        let (applied, most) = (self.aws.writes_applied, 40 + 25 * steps);
        if applied > most {
            self.fail("the writes are bounded", format!("{applied} were applied, not at most {most}"));
        }
    }
}
