//! What each step does to the cluster or to AWS.

use aws_sdk_kms::types::{GrantListEntry, GrantOperation};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    aws::{ACCOUNT, Resource, in_region, policy},
    checks::{owner_tag, reason, resource_id},
    cluster::{Cluster, is_deleted},
    script::Step,
    world::{Weather, World},
};

impl World {
    /// Returns the weather as it was before.
    pub fn take(&mut self, step: &Step) -> Weather {
        let weather = self.weather;
        self.note_permissions();
        match step.clone() {
            Step::Apply(name, spec) => self.apply(&name, spec),
            Step::Delete(name) => self.delete(&name),
            Step::Replace(name) => {
                if let Some(mut object) = self.cluster.objects.get(&name).filter(|object| !is_deleted(object)).cloned()
                {
                    object["metadata"]["finalizers"] = json!([]);
                    self.facts.replaced.insert(name.clone(), self.now());
                    self.store(&name, object);
                }
            }
            Step::Recreate(name) => {
                if let Some(object) = self.cluster.objects.get(&name) {
                    self.cluster.successors.insert(name.clone(), object["spec"].clone());
                    self.delete(&name);
                }
            }
            Step::Rebuild => {
                self.crash();
                for (name, mut object) in std::mem::take(&mut self.cluster.objects) {
                    self.note_status_lost(&name, &object);
                    if !is_deleted(&object) {
                        self.apply(&name, object["spec"].take());
                    }
                }
                let Cluster { successors, .. } = &mut self.cluster;
                std::mem::take(successors).into_iter().for_each(|(name, spec)| self.apply(&name, spec));
            }
            Step::Label(namespace, tier) => self.label(namespace, tier),
            Step::Crash => self.crash(),
            Step::Weather(weather) => {
                (self.weather, self.rng) = (weather, Rng::with_seed(weather.seed));
                self.facts.longest_lag = self.facts.longest_lag.max(weather.lag);
            }
            Step::Rest => self.weather = Weather { lag: weather.lag, fresh: weather.fresh, ..Weather::default() },
            Step::Wait(_) | Step::ApplyMany(..) | Step::Merge(_) => {}

            Step::HandOver(name) => {
                self.change_resource_of(&name, |resource| {
                    resource.tags.insert("settle.dev/owner".into(), "elsewhere/a/new".into());
                });
                // The new owner of a key removes the old owner's alias.
                if name.contains("/KmsKey/") && self.cluster.objects.get(&name).and_then(resource_id).is_some() {
                    let region = self.cluster.objects[&name]["spec"]["region"].as_str().unwrap_or_default();
                    let alias = in_region(&format!("alias/settle/{}", owner_tag(&name)), region);
                    self.change_aws(|state| drop(state.resources.remove(&alias)));
                }
            }
            Step::Drift(name, field, value) => {
                self.change_resource_of(&name, |resource| _ = resource.set(&field, value))
            }
            Step::CreateBucket(name) => {
                let id = format!("bucket/{name}");
                if self.aws.truth().get(&id).is_none() {
                    self.change_aws(|state| {
                        drop(state.resources.insert(id.clone(), Resource::new(ACCOUNT, []).into()))
                    });
                    self.disturb(&id);
                }
            }
            Step::AddStatement(bucket, statement) => {
                let Some(stored) = policy::store(self.aws.truth(), vec![statement]) else { return weather };
                self.change_resource(&format!("bucket/{bucket}"), |bucket| {
                    let is_same = |other: &Value| {
                        other["Sid"] == stored[0]["Sid"] && (!other["Sid"].is_null() || *other == stored[0])
                    };
                    bucket.statements.retain(|other| !is_same(other));
                    bucket.statements.extend(stored);
                });
            }
            Step::AddKmsGrant(name, grant) => self.change_resource_of(&name, |key| {
                let grant = GrantListEntry::builder()
                    .name(grant)
                    .grant_id(format!("stranger-{}", key.kms_grants.len()))
                    .grantee_principal(policy::role_arn("stranger"))
                    .operations(GrantOperation::Decrypt);
                key.kms_grants.push(grant.build());
            }),
            Step::Fill(bucket, is_on) => {
                self.change_resource(&format!("bucket/{bucket}"), |bucket| _ = bucket.set("holdsObjects", is_on))
            }
            Step::Deny(bucket, is_on) => {
                self.change_resource(&format!("bucket/{bucket}"), |bucket| _ = bucket.set("denies", is_on))
            }
            Step::Role(name, exists) => {
                let id = format!("AROA{}{}", name.to_uppercase(), self.now().as_millisecond());
                self.change_aws(|state| match exists {
                    true => drop(state.roles.entry(name).or_insert(id)),
                    false => drop(state.roles.remove(&name)),
                });
                self.aws.truth().clone().resources.keys().for_each(|id| self.disturb(id));
            }

            Step::Expect(name, expected) => {
                let object = self.cluster.objects.get(&name);
                if object.map(reason) != expected.map(Some) {
                    let detail = format!("{name} is not {expected:?}: {}", self.reasons());
                    self.fail("the script's expectation", detail);
                }
            }
            Step::ExpectStatement(bucket, sid) => self.expect_statement(&bucket, &sid, true),
            Step::ExpectNoStatement(bucket, sid) => self.expect_statement(&bucket, &sid, false),
            Step::ExpectField(bucket, field, value) => {
                let actual = self.aws.truth().get(&format!("bucket/{bucket}")).unwrap().get(&field).to_owned();
                if actual != value {
                    self.fail("the script's expectation", format!("{field} of {bucket} is {actual:?}, not {value:?}"));
                }
            }
            Step::ExpectPolicyWrites(most) => {
                let sent = std::mem::take(&mut self.aws.policies_sent);
                if sent > most {
                    self.fail("the script's expectation", format!("{sent} writes, not at most {most}"));
                }
            }
        }
        self.report_calls();
        weather
    }

    fn expect_statement(&mut self, bucket: &str, sid: &str, is_expected: bool) {
        let statements = &self.aws.truth().get(&format!("bucket/{bucket}")).unwrap().statements;
        if statements.iter().any(|statement| statement["Sid"] == sid) != is_expected {
            self.fail("the script's expectation", format!("{bucket} has {}: {sid}", json!(statements)));
        }
    }

    fn change_resource_of(&mut self, name: &str, change: impl FnOnce(&mut Resource)) {
        if let Some(id) = self.cluster.objects.get(name).and_then(resource_id) {
            self.change_resource(&id, change);
        }
    }

    fn change_resource(&mut self, id: &str, change: impl FnOnce(&mut Resource)) {
        self.change_aws(|state| {
            state.edit(id).into_iter().zip([change]).for_each(|(resource, change)| change(resource))
        });
        self.disturb(id);
    }
}
