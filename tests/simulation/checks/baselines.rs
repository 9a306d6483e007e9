//! What must hold in namespace `b`, whatever its team declares, while Baselines cover it.

use serde_json::Value;
use settle::api::{Kind, Reason};

use super::{listed, mark, reason, resource_id, with_sid};
use crate::{
    aws::{OUTSIDER, REGION, Resource, policy},
    cluster::{is_deleted, parts},
    world::World,
};

const TLS: &str = "SettleDenyInsecureTransport";

fn is_tls(statement: &Value) -> bool {
    statement["Sid"] == TLS && !statement["Condition"]["Bool"].is_null()
}

fn is_outside(statement: &Value) -> bool {
    statement["Effect"] == "Allow"
        && (statement["Principal"].to_string().contains(OUTSIDER) || policy::is_public(statement))
}

/// By its ACL or by a KMS grant.
fn grants_to_outsider(resource: &Resource) -> bool {
    !resource.acl.is_empty()
        || resource.kms_grants.iter().any(|grant| grant.grantee_principal().unwrap().contains(OUTSIDER))
}

fn has_tls(spec: &Value) -> bool {
    !listed(&spec["bucketPolicy"]["presets"]).is_empty()
}

fn blocks(spec: &Value) -> bool {
    spec["enforced"]["bucket"]["publicAccessBlock"].is_object()
}

fn limits_accounts(spec: &Value) -> bool {
    spec["trustedAccounts"].is_array()
}

fn forbids_region(spec: &Value) -> bool {
    spec["allowedRegions"].as_array().is_some_and(|allowed| !allowed.contains(&REGION.into()))
}

impl World {
    /// The Baselines that select the namespace, by name.
    fn covering(&self) -> impl Iterator<Item = &Value> {
        let baselines = self.cluster.objects.iter().filter(|(name, _)| parts(name).1 == Kind::Baseline);
        baselines.map(|(_, object)| object).filter(|object| self.selects(&object["spec"], "b"))
    }

    pub(super) fn enforcing(&self) -> impl Iterator<Item = &Value> {
        self.covering()
            .filter(|object| !is_deleted(object))
            .map(|object| &object["spec"])
            .filter(|spec| spec["mode"] == "Enforce")
    }

    /// What no Baseline forbids now, and what a Baseline itself asks to have removed.
    pub(super) fn liberties(&self) -> Vec<String> {
        let forbids = |test: fn(&Value) -> bool| self.enforcing().any(test);
        let takes_away = |gives: fn(&Value) -> bool| {
            let mut enforcing = self.covering().filter(|object| object["spec"]["mode"] == "Enforce");
            enforcing.any(|object| {
                if is_deleted(object) { object["spec"]["deletionPolicy"] == "Delete" } else { !gives(&object["spec"]) }
            })
        };
        let spec_of = |name: &str| self.cluster.objects.get(name).map_or(&Value::Null, |object| &object["spec"]);
        let (bucket, policy) = (spec_of("b/Bucket/web"), spec_of("b/BucketPolicy/h"));
        let has_consent_to_replicas = ["a/Bucket/logs Replication", "a/Bucket/logs Reports", "a/KmsKey/key Encryption"]
            .iter()
            .all(|consent| self.consents().iter().any(|given| given == consent));
        let liberties = [
            ("a public bucket", !forbids(blocks)),
            ("an outsider", !forbids(limits_accounts)),
            ("a new resource", !forbids(forbids_region)),
            (
                "removing TLS",
                takes_away(has_tls) || !forbids(has_tls) && policy.to_string().contains("DenyInsecureTransport"),
            ),
            (
                "removing the tag",
                takes_away(|spec| spec["enforced"]["tags"].is_object()) || bucket["tags"]["cost"].is_string(),
            ),
            ("ending the logs", bucket["logging"].is_object()),
            (
                "a Baseline's statement",
                self.enforcing().any(|spec| has_tls(spec) || spec["bucketPolicy"]["policy"].is_object()),
            ),
            ("a lapse of consent", !self.consents().contains(&"a/Bucket/logs AccessLogs".to_owned())),
            ("a lapse of consent to replicas", !has_consent_to_replicas),
        ];
        liberties.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| name.to_owned()).collect()
    }

    /// Whether a Baseline's statements may have needed the room of others in this bucket's policy.
    pub(super) fn must_make_room(&self, bucket: &Resource) -> bool {
        self.facts.permitted.contains_key("a Baseline's statement")
            && Value::from(bucket.statements.clone()).to_string().len() > 19_000
    }

    pub(super) fn check_baselines_of_creation(&mut self, id: &str, new: &Resource) {
        let is_covered = Self::owner_of(id, new).is_some_and(|owner| owner.starts_with("b/"));
        let admits_outsider = new.statements.iter().any(is_outside) && self.has_long_been_forbidden("an outsider");
        if is_covered && (self.has_long_been_forbidden("a new resource") || admits_outsider) {
            self.fail("a Baseline's limits hold at creation", id.to_owned());
        }
    }

    pub(super) fn check_baselines(&mut self, id: &str, before: &Resource, after: &Resource) {
        let Some(owner) = Self::owner_of(id, before).filter(|owner| owner.starts_with("b/")) else { return };
        let is_new = |statement: &&Value| !before.statements.contains(statement);
        let loses = |has: fn(&Resource) -> bool| has(before) && !has(after);
        // Only the object's status knows what a Baseline has left behind. Its team may also have declared the same.
        let remembers =
            !self.facts.forgetful.contains(&owner) && self.facts.permitted.contains_key("a Baseline's statement");
        let never = |liberty: &str| !self.facts.permitted.contains_key(liberty);
        let forbidden = |liberty: &str| self.has_long_been_forbidden(liberty);
        let escapes = [
            (loses(|bucket| !bucket.is("mayBePublic")) && forbidden("a public bucket"), "it became public"),
            (
                after.statements.iter().filter(is_new).any(is_outside) && forbidden("an outsider"),
                "it admits an outsider",
            ),
            (
                loses(|bucket| !bucket.get("key").contains(OUTSIDER)) && forbidden("an outsider"),
                "it got an outsider's key",
            ),
            (
                loses(|any| !grants_to_outsider(any)) && forbidden("an outsider"),
                "it got an ACL or grant for an outsider",
            ),
            (loses(|bucket| bucket.statements.iter().any(is_tls)) && remembers && never("removing TLS"), "it lost TLS"),
            (loses(|any| any.tags.contains_key("cost")) && never("removing the tag"), "it lost its tag"),
            (
                loses(|bucket| !bucket.get("logsTo").is_empty()) && id == "bucket/web" && never("ending the logs"),
                "it stopped logging",
            ),
            (
                with_sid(after, TLS).filter(is_new).any(is_tls)
                    && never("a Baseline's statement")
                    && never("removing TLS"),
                "Audit wrote",
            ),
        ];
        if let Some((_, escape)) = escapes.into_iter().find(|(holds, _)| *holds && !self.is_disturbed(id)) {
            self.fail(
                "no team escapes a Baseline, and a Baseline that goes changes nothing",
                format!("{id}: {escape}"),
            );
        }
    }

    pub(super) fn baseline_broken_by(&self, name: &str, object: &Value) -> Option<(&'static str, String)> {
        if parts(name).1 == Kind::Baseline {
            return self.counts_broken_by(object);
        }
        let resource = self.aws.truth().get(&resource_id(object)?).filter(|_| name.starts_with("b/"))?;
        let (is_bucket, status) = (parts(name).1 == Kind::Bucket, &object["status"]);
        let first_tag = self.enforcing().find_map(|spec| spec["enforced"]["tags"]["cost"].as_str());
        for baseline in self.covering().filter(|baseline| !is_deleted(baseline)) {
            let (spec, own_name) = (&baseline["spec"], &baseline["metadata"]["name"]);
            let has_guard = resource
                .statements
                .iter()
                .any(|statement| mark(statement).strip_prefix("baseline/") == own_name.as_str());
            let is_declared = |statement: &&Value| {
                !is_bucket
                    || self.author(statement).is_some_and(|(_, policy)| {
                        reason(policy) == Some(Reason::NotAllowed)
                            && listed(&policy["spec"]["policy"]["Statement"])
                                .iter()
                                .any(|own| mark(own) == mark(statement))
                    })
            };
            let outsiders: Vec<_> =
                resource.statements.iter().filter(|statement| limits_accounts(spec) && is_outside(statement)).collect();
            // Whatever nobody declares, Settle leaves in the policy, even if that takes all the room or is public.
            let is_in_the_way =
                |statement: &Value| statement.to_string().len() > 19_000 || policy::is_public(statement);
            let is_obstructed = resource.statements.iter().any(is_in_the_way);
            let tag = spec["enforced"]["tags"]["cost"].as_str().map(|own| first_tag.unwrap_or(own));
            // Each lack, and whether Settle could mend it.
            let lacks = [
                (is_bucket && blocks(spec) && resource.is("mayBePublic"), true, "the block"),
                (
                    is_bucket
                        && spec["enforced"]["bucket"]["versioning"].is_object()
                        && resource.get("versioning") != "Enabled",
                    true,
                    "versioning",
                ),
                (
                    tag.is_some_and(|tag| resource.tags.get("cost").is_none_or(|own| own != tag)),
                    resource.tags.len() < 50 || !self.facts.forgetful.contains(name),
                    "the tag",
                ),
                (is_bucket && has_tls(spec) && !resource.statements.iter().any(is_tls), !is_obstructed, "TLS"),
                (is_bucket && spec["bucketPolicy"]["policy"].is_object() && !has_guard, !is_obstructed, "the guard"),
                (
                    !outsiders.is_empty(),
                    outsiders.iter().any(is_declared) && is_bucket && !self.facts.forgetful.contains(name),
                    "the limit on accounts",
                ),
                (
                    limits_accounts(spec) && grants_to_outsider(resource),
                    !self.facts.forgetful.contains(name),
                    "the limit on ACLs and grants",
                ),
            ];
            for (_, can_mend, what) in lacks.into_iter().filter(|(lacks, ..)| *lacks) {
                if can_mend
                    && spec["mode"] == "Enforce"
                    && self.is_at_work(name)
                    && resource.get("state") != "PendingDeletion"
                {
                    return Some(("a Baseline is enforced", format!("it lacks {what} of {own_name}")));
                }
                if !listed(&status["breaches"]).contains(own_name) {
                    return Some(("a breach is counted", format!("it lacks {what} of {own_name}")));
                }
            }
        }
        None
    }

    fn counts_broken_by(&self, baseline: &Value) -> Option<(&'static str, String)> {
        let (status, name) = (&baseline["status"], &baseline["metadata"]["name"]);
        let is_covered = |(name, _): &(&String, &Value)| {
            parts(name).1.is_namespaced() && self.selects(&baseline["spec"], parts(name).0)
        };
        let covered: Vec<_> = self.cluster.objects.iter().filter(is_covered).collect();
        if is_deleted(baseline) {
            let is_held =
                covered.iter().any(|(name, object)| !self.is_at_work(name) || reason(object) != Some(Reason::Settled));
            return (!is_held).then(|| ("P1: it never gives up", "it is still there".into()));
        }
        let in_breach =
            covered.iter().filter(|(_, object)| listed(&object["status"]["breaches"]).contains(name)).count();
        let is_right = status["covered"] == covered.len() && status["inBreach"] == in_breach;
        (!is_right)
            .then(|| ("a Baseline counts its objects", format!("{status} for {} and {in_breach}", covered.len())))
    }
}
