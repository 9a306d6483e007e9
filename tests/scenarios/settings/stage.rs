//! What the rows refer to, and one row's object as Kubernetes and AWS see it.

use super::{
    row::{Call, Row, State},
    rows::rows_of,
};
use crate::support::*;

const FAR_REGION: &str = "us-west-2";
/// A region holds five trails and takes about one write a second, so each row of trails has its own.
const TRAIL_REGIONS: [&str; 10] = [
    "eu-west-2",
    "eu-west-3",
    "eu-central-1",
    "eu-north-1",
    "us-east-1",
    "us-east-2",
    "us-west-1",
    "ca-central-1",
    "sa-east-1",
    "ap-south-1",
];

#[track_caller]
pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"))
}

pub struct Stage<'a> {
    s: &'a Scenario,
    placeholders: Vec<(&'static str, String)>,
}

impl<'a> Stage<'a> {
    /// Makes what the rows of this kind refer to.
    pub fn set(s: &'a Scenario, kind: Kind) -> Self {
        let mut placeholders = vec![("<account>", s.aws.account("delegate")), ("<member>", s.aws.account("member"))];
        if kind == KmsKey {
            return Self { s, placeholders };
        }
        s.apply(Bucket, "near", json!({}));
        s.apply(KmsKey, "near", json!({}));
        if kind == Bucket {
            let spec = json!({"roleArn": s.aws.role("member"), "namespaces": [s.kube.namespace], "region": FAR_REGION});
            let account = json!({"name": s.apply_account("far", spec)});
            s.apply(Bucket, "far", json!({"accountRef": account, "versioning": {"status": "Enabled"}}));
            s.apply(KmsKey, "far", json!({"accountRef": account}));
            placeholders.push(("<far>", s.bucket_name("far")));
            placeholders.push(("<far-key>", text(&s.ready(KmsKey, "far")["arn"])));
        }
        placeholders.push(("<near>", s.bucket_name("near")));
        placeholders.push(("<near-key>", text(&s.ready(KmsKey, "near")["arn"])));
        // Waiting for drift checks expects some of every resource that a status mentions.
        let (bucket, key) = (plain_bucket(s), plain_key(s));
        s.apply(Bucket, "plain", json!({"bucketName": bucket, "observeOnly": true}));
        s.apply(KmsKey, "plain", json!({"keyId": key, "observeOnly": true}));
        s.ready(Bucket, "plain");
        s.ready(KmsKey, "plain");
        placeholders.extend([("<plain>", bucket), ("<plain-key>", key)]);
        Self { s, placeholders }
    }

    pub fn subject<'b>(&'b self, row: &'b Row, name: &str) -> Subject<'b> {
        let position = rows_of(OrgTrail).position(|other| other.name == row.name);
        let region = position.filter(|_| row.kind == OrgTrail).map_or(REGION, |position| TRAIL_REGIONS[position]);
        Subject { stage: self, row, name: name.to_owned(), region }
    }
}

fn open_to_cloudtrail(action: &str, resource: Value) -> Value {
    let principal = json!({"Service": "cloudtrail.amazonaws.com"});
    json!({"Effect": "Allow", "Principal": principal, "Action": action, "Resource": resource})
}

fn plain_bucket(s: &Scenario) -> String {
    let name = format!("plain-{}", s.kube.namespace);
    let arns = json!([format!("arn:aws:s3:::{name}"), format!("arn:aws:s3:::{name}/*")]);
    let policy = json!({"Version": "2012-10-17", "Statement": [open_to_cloudtrail("s3:*", arns)]});
    s.aws.create_bucket("delegate", REGION, &name);
    s.aws.s3("PutBucketVersioning", json!({"Bucket": name, "VersioningConfiguration": {"Status": "Enabled"}}));
    s.aws.s3("PutBucketPolicy", json!({"Bucket": name, "Policy": policy.to_string()}));
    name
}

fn plain_key(s: &Scenario) -> String {
    let root =
        json!({"Effect": "Allow", "Principal": {"AWS": s.aws.account("delegate")}, "Action": "kms:*", "Resource": "*"});
    let policy = json!({"Version": "2012-10-17", "Statement": [root, open_to_cloudtrail("kms:*", json!("*"))]});
    text(&s.aws.kms("CreateKey", json!({"Policy": policy.to_string()}))["KeyMetadata"]["Arn"])
}

pub struct Subject<'a> {
    stage: &'a Stage<'a>,
    pub row: &'a Row,
    pub name: String,
    region: &'static str,
}

impl Subject<'_> {
    /// Parses a text of the table, with its placeholders filled in.
    pub fn fill(&self, text: &str) -> Value {
        let own = text.replace("<self>", &self.name).replace("<region>", self.region);
        yaml(&self.stage.placeholders.iter().fold(own, |text, (name, value)| text.replace(name, value)))
    }

    /// These fields over what the kind requires. Later ones win.
    pub fn spec<'t>(&self, layers: impl IntoIterator<Item = &'t str>) -> Value {
        let required = if self.row.kind == OrgTrail { "{region: <region>, s3BucketName: <plain>}" } else { "{}" };
        let mut spec = serde_json::Map::new();
        for layer in [required].into_iter().chain(layers) {
            spec.extend(self.fill(layer).as_object().unwrap().clone());
        }
        spec.retain(|_, value| !value.is_null());
        spec.into()
    }

    /// Applies these fields over the row's base, and waits for Ready.
    pub fn declare(&self, fields: &str) {
        let (s, kind) = (self.stage.s, self.row.kind);
        s.apply(kind, &self.name, self.spec([self.row.base, fields]));
        s.ready(kind, &self.name);
    }

    /// Ready means read back, so AWS gets no time to catch up.
    pub fn reach(&self, (fields, in_aws): State) {
        self.declare(fields);
        self.assert_shows(in_aws, &format!("with {fields}"));
    }

    pub fn assert_shows(&self, in_aws: &str, when: &str) {
        let (found, expected) = (self.read(self.row), self.fill(in_aws));
        assert!(found == expected, "{} {when}\n  AWS has {found}\n expected {expected}", self.name);
    }

    /// What AWS has of a row's setting, or the code of its error.
    pub fn read(&self, row: &Row) -> Value {
        self.call(row.read, json!({})).map_or_else(Value::from, row.view)
    }

    pub fn act_outside(&self, calls: &[Call]) {
        for (operation, params) in calls {
            let mut params = self.fill(params);
            if let Some(policy) = params.get_mut("Policy") {
                *policy = policy.to_string().into();
            }
            // S3 replaces all tags at once, so a well-behaved tool sends back those that it does not change.
            if let Some(Value::Array(tags)) = params.pointer_mut("/Tagging/TagSet") {
                let mut others = list(&self.call("GetBucketTagging", json!({})).unwrap()["TagSet"]);
                others.retain(|other| tags.iter().all(|tag| tag["Key"] != other["Key"]));
                tags.extend(others);
            }
            self.call(operation, params).unwrap_or_else(|code| panic!("{operation} on {}: {code}", self.name));
        }
    }

    fn call(&self, operation: &str, mut params: Value) -> Result<Value, String> {
        let s = self.stage.s;
        let status = &s.kube.get(self.row.kind, &self.name).unwrap()["status"];
        let (service, member, resource) = match (self.row.kind, operation) {
            (Bucket, _) => ("s3", "Bucket", status["bucketName"].clone()),
            (KmsKey, "CreateAlias") => ("kms", "TargetKeyId", status["keyId"].clone()),
            (KmsKey, "DeleteAlias") => return s.aws.try_call("delegate", self.region, "kms", operation, params),
            (KmsKey, _) => ("kms", "KeyId", status["keyId"].clone()),
            (_, "ListTags") => ("cloudtrail", "ResourceIdList", json!([status["arn"]])),
            (_, "AddTags") => ("cloudtrail", "ResourceId", status["arn"].clone()),
            _ if operation.ends_with("Selectors") => ("cloudtrail", "TrailName", status["arn"].clone()),
            _ => ("cloudtrail", "Name", status["arn"].clone()),
        };
        params[member] = resource;
        s.aws.try_call("delegate", self.region, service, operation, params)
    }
}
