//! What must hold of each status and event.

use serde_json::{Value, json};
use settle::api::{Kind, Reason};

use super::{declared_statements, listed, mark, owner_tag, reason, resource_id};
use crate::{
    aws::{Resource, policy},
    cluster::{is_deleted, parts},
    world::{W, World},
};

impl World {
    pub fn check_status(&mut self, name: &str, before: &Value, object: &Value) {
        let conditions = object["status"]["conditions"].as_array().map_or(&[][..], Vec::as_slice);
        let is_ready = conditions.first().is_some_and(|ready| ready["status"] == "True");
        let is_explained = conditions.len() == 2
            && object["status"]["pending"][0]["message"].as_str().is_some_and(|text| !text.is_empty());
        if !conditions.is_empty() && is_ready == is_explained {
            self.fail("P3: it says what it waits for", format!("{name}: {}", object["status"]));
        }
        if resource_id(object).is_some() {
            let now = self.now();
            self.facts.publishers.entry(object["metadata"]["uid"].to_string()).or_insert(now);
        }
        for setting in ["encryption", "logging"] {
            if reason(object) == Some(Reason::Settled) && !object["spec"][setting].is_null() {
                self.facts.confirmed.insert((object["metadata"]["uid"].to_string(), setting));
            }
        }
        let is_deleting = |object: &Value| object["status"]["pending"].to_string().contains("deleting it.");
        if let Some(bucket) =
            object["status"]["bucketName"].as_str().filter(|_| is_deleting(object) && !is_deleting(before))
        {
            let mut uses = self.cluster.objects.values().flat_map(|user| listed(&user["status"]["ledger"]["used"]));
            if uses.all(|used| used["name"] != bucket) {
                self.facts.unused_at_deletion.insert(bucket.to_owned());
            }
        }
        if reason(before) == reason(object) {
            return;
        }
        self.facts.last_progress = self.now();
        if reason(object) == Some(Reason::Settled)
            && !is_deleted(object)
            && let Some((id, difference)) = self.difference(name, object)
            && !self.is_disturbed(&id)
            // The owner's writes are an outsider's to an object that only observes.
            && !(object["spec"]["observeOnly"] == true && self.facts.written.get(&id) > Some(&self.horizon()))
        {
            self.fail("P2: Ready means read back", format!("{name}: {difference}"));
        }
    }

    /// Below a lag of W/10, nothing but an outsider or a lost write can look like drift.
    pub fn check_drift_report(&mut self, note: &str) {
        let has_cause = !self.facts.disturbed.is_empty() || !self.facts.forgetful.is_empty();
        if note.contains("changed outside") && !has_cause && self.facts.longest_lag < W.as_secs() / 10 {
            self.fail("a stale read is not drift", note.to_owned());
        }
    }

    /// The object's resource and how that differs from its spec, if it does.
    pub(super) fn difference(&self, name: &str, object: &Value) -> Option<(String, String)> {
        let (kind, spec) = (parts(name).1, &object["spec"]);
        let subject = match kind {
            Kind::AwsAccount | Kind::Baseline => return None,
            Kind::BucketPolicy => self.referent(name, Kind::Bucket, &spec["bucketRef"])?,
            _ => object,
        };
        let id = resource_id(subject)?;
        let Some(resource) = self.aws.truth().get(&id) else {
            // Another object's deletion is an outsider's to this one.
            return (kind != Kind::BucketPolicy && spec["observeOnly"] != true)
                .then(|| (id.clone(), format!("{id} does not exist")));
        };
        if kind == Kind::BucketPolicy {
            let is_missing =
                |declared: &&Value| resource.statements.iter().all(|statement| mark(statement) != mark(declared));
            let missing = declared_statements(object).iter().find(is_missing).map(Value::to_string);
            let missing = missing.or_else(|| self.missing_generated(spec, resource))?;
            return Some((id, format!("{missing} is missing")));
        }
        if let Some(lack) = Self::missing_kms_grant(spec, resource).or_else(|| Self::missing_delivery(spec, resource)) {
            return Some((id, lack));
        }
        let mut wanted = self.wanted_fields(name, spec, resource).into_iter();
        let differing = wanted.find(|(_, actual, wanted)| wanted.as_ref().is_some_and(|wanted| wanted != actual));
        differing.map(|(field, actual, wanted)| (id, format!("{field} is {actual:?}, not {wanted:?}")))
    }

    /// Each field with the value that it has, and the one that the spec declares.
    fn wanted_fields(
        &self,
        name: &str,
        spec: &Value,
        resource: &Resource,
    ) -> Vec<(&'static str, String, Option<String>)> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let status_of = |kind, reference, field: &str| text(&self.referent(name, kind, reference)?["status"][field]);
        let (writes, creates) = (spec["observeOnly"] != true, spec["observeOnly"] != true && spec["adopt"] != true);
        let (encryption, logging) = (&spec["encryption"], &spec["logging"]);
        let wanted = match parts(name).1 {
            Kind::Bucket => vec![
                (
                    "versioning",
                    text(&spec["versioning"]["status"])
                        .filter(|status| status != "Suspended" || !resource.get("versioning").is_empty()),
                ),
                ("key", text(&encryption["kmsKeyId"]).or(status_of(Kind::KmsKey, &encryption["kmsKeyRef"], "arn"))),
                (
                    "logsTo",
                    text(&logging["targetBucket"]).or(status_of(
                        Kind::Bucket,
                        &logging["targetBucketRef"],
                        "bucketName",
                    )),
                ),
                ("mayBePublic", (spec["publicAccessBlock"]["blockPublicPolicy"] == false).then(|| "true".into())),
            ],
            Kind::KmsKey => vec![
                ("description", text(&spec["description"])),
                ("state", creates.then(|| if spec["enabled"] == false { "Disabled" } else { "Enabled" }.into())),
            ],
            _ => vec![
                ("logsTo", status_of(Kind::Bucket, &spec["s3BucketRef"], "bucketName")),
                ("key", status_of(Kind::KmsKey, &spec["kmsKeyRef"], "arn")),
                ("isLogging", creates.then(|| "true".into())),
            ],
        };
        let mut fields: Vec<_> =
            wanted.into_iter().map(|(field, wanted)| (field, resource.get(field).to_owned(), wanted)).collect();
        fields.push(("the owner", resource.owner().to_owned(), writes.then(|| owner_tag(name))));
        fields.push((
            "the tag team",
            resource.tags.get("team").cloned().unwrap_or_default(),
            text(&spec["tags"]["team"]),
        ));
        fields
    }

    /// Whether AWS would take all of a BucketPolicy's statements, and return them as written.
    pub(super) fn is_acceptable(&self, object: &Value, bucket: &Resource) -> bool {
        let allowed =
            listed(&object["spec"]["allow"]).iter().map(|entry| json!({"Principal": {"AWS": entry["principals"]}}));
        let statements = &Vec::from_iter(declared_statements(object).iter().cloned().chain(allowed));
        let is_plain = |statement: &Value| {
            statement["Principal"]["CanonicalUser"].is_null()
                && (bucket.is("mayBePublic") || !policy::is_public(statement))
        };
        // A public statement can be taken out of the way only while the objects that wrote it are at work.
        let is_in_the_way = |statement: &Value| {
            let is_at_work = |(name, author): (String, &Value)| {
                let target = self.referent(&name, Kind::Bucket, &author["spec"]["bucketRef"]);
                let uids = target.map(|target| [author, target].map(|object| object["metadata"]["uid"].clone()));
                let is_declared = declared_statements(author).iter().any(|declared| mark(declared) == mark(statement));
                match reason(author) {
                    Some(Reason::Settled) => is_declared,
                    Some(Reason::Rejected) => {
                        uids.is_some() && self.facts.authors.get(mark(statement)) == uids.as_ref()
                    }
                    _ => false,
                }
            };
            !is_plain(statement) && !self.author(statement).is_some_and(is_at_work)
        };
        !bucket.statements.iter().any(is_in_the_way)
            && statements.iter().all(is_plain)
            && policy::store(self.aws.truth(), statements.to_vec()).is_some()
    }
}
