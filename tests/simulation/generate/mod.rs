//! Random histories. They draw on few objects and few values, so that those meet often.

mod pairs;
mod recovery;
mod teams;

use fastrand::Rng;
use serde_json::{Value, json};

pub use self::pairs::pair;
use crate::{
    aws::{ACCOUNT, key_arn, policy::role_arn},
    script::Step,
    world::Weather,
};

/// Each history takes one cast. Namespace `b` knows the resources of `a` by their names in AWS.
const CASTS: [&[&str]; 7] = [
    &["a/Bucket/logs"],
    &["a/KmsKey/key"],
    &["a/Bucket/logs", "a/BucketPolicy/p", "a/BucketPolicy/q"],
    &["a/Bucket/logs", "a/BucketPolicy/p", "a/BucketPolicy/q", "a/Bucket/data"],
    &["a/KmsKey/key", "a/Bucket/logs", "a/Bucket/data"],
    &["a/KmsKey/key", "a/Bucket/logs", "a/OrgTrail/trail", "a/BucketPolicy/p"],
    &["a/KmsKey/key", "a/Bucket/logs", "b/Bucket/app", "b/KmsKey/key", "b/Bucket/logs"],
];

pub fn history(seed: u64) -> Vec<Step> {
    let mut generator = Generator::new(seed);
    let mut steps = vec![Step::Weather(generator.weather())];
    let mut first = generator.cast.to_vec();
    generator.rng.shuffle(&mut first);
    if generator.exists_already {
        steps.push(Step::CreateBucket("logs".into()));
    }
    steps.extend(first.into_iter().map(|name| generator.apply(name)));
    for _ in 0..generator.rng.u8(1..10) {
        let longest = generator.pick([0, 1, 10, 100, 100, 900]);
        steps.extend((longest > 0).then(|| Step::Wait(generator.rng.u64(1..=longest))));
        let step = generator.step();
        let sequel = generator.sequel(&step);
        steps.extend([step].into_iter().chain(sequel));
    }
    steps
}

fn without_nulls(value: Value) -> Value {
    let Value::Object(members) = value else { return value };
    members
        .into_iter()
        .filter(|(_, member)| !member.is_null())
        .map(|(name, member)| (name, without_nulls(member)))
        .collect()
}

/// Which file the cast and its specs are from.
#[derive(Clone, Copy)]
enum Theme {
    Basics,
    Teams,
    Recovery,
}

struct Generator {
    rng: Rng,
    cast: &'static [&'static str],
    theme: Theme,
    /// Whether somebody has made the bucket `logs` before.
    exists_already: bool,
    /// A replica's primary is fixed at creation, so this holds for the whole history.
    names_primary_by_arn: bool,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (theme, cast) = match seed % 3 {
            0 => (Theme::Basics, rng.choice(CASTS)),
            1 => (Theme::Teams, rng.choice(teams::CASTS)),
            _ => (Theme::Recovery, rng.choice(recovery::CASTS)),
        };
        let (exists_already, names_primary_by_arn) = (rng.u8(..10) == 0, rng.bool());
        Self { cast: cast.unwrap(), theme, exists_already, names_primary_by_arn, rng }
    }

    fn pick<T, const N: usize>(&mut self, choices: [T; N]) -> T {
        self.rng.choice(choices).unwrap()
    }

    fn one_in(&mut self, times: u8) -> bool {
        self.rng.u8(..times) == 0
    }

    fn maybe(&mut self, times: u8, value: Value) -> Value {
        if self.one_in(times) { value } else { Value::Null }
    }

    fn mostly(&mut self, value: Value) -> Value {
        if self.one_in(4) { Value::Null } else { value }
    }

    fn weather(&mut self) -> Weather {
        let (seed, lag, fresh) = (self.rng.u64(..1000), self.pick([0, 10, 50, 50, 300, 580]), self.pick([0, 30, 70]));
        let mut chance = |most: u64| if self.one_in(4) { self.rng.u64(1..=most) } else { 0 };
        Weather {
            seed,
            lag,
            fresh,
            watch_lag: chance(2000),
            conflict: chance(60),
            throttle: chance(10),
            lost_write: chance(30),
            lost_reply: chance(50),
            late_landing: chance(50),
            crash: chance(5),
            failed_status_write: chance(20),
            event: if seed % 8 == 0 { 30 } else { 0 },
        }
    }

    /// People act in runs: they delete several objects at once, or undo what they have just done.
    fn sequel(&mut self, step: &Step) -> Vec<Step> {
        let (other, pause) = (self.rng.choice(self.cast).unwrap(), Step::Wait(self.pick([1, 3, 6, 20, 60])));
        match (step, self.rng.u8(..6)) {
            (Step::Delete(_), 0) => vec![Step::Delete(other.to_string())],
            (Step::Delete(name), 1) => {
                vec![Step::Delete(other.to_string()), pause, self.apply(name), self.apply(other)]
            }
            (Step::Replace(name), 0..3) => vec![pause, Step::Delete(name.clone())],
            (Step::Fill(..) | Step::Role(..) | Step::AddStatement(..), 0..3) => {
                vec![pause, Step::Delete(other.to_string())]
            }
            _ => Vec::new(),
        }
    }

    fn step(&mut self) -> Step {
        let special = match self.theme {
            Theme::Basics => None,
            Theme::Teams => self.team_step(),
            Theme::Recovery => self.recovery_step(),
        };
        if let Some(step) = special {
            return step;
        }
        let name = self.rng.choice(self.cast).unwrap().to_string();
        let has_policies = self.cast.contains(&"a/BucketPolicy/p");
        match self.rng.u8(..40) {
            0..8 => Step::Delete(name),
            8..10 => Step::Replace(name),
            10..13 => Step::Recreate(name),
            13..15 => Step::Rebuild,
            15 => Step::Crash,
            16 => Step::HandOver(name),
            17 if name.contains("/Bucket/") => {
                Step::Drift(name, "versioning".into(), self.pick(["Enabled", "Suspended"]).into())
            }
            17 if name.contains("/KmsKey/") => Step::Drift(name, "description".into(), "outside".into()),
            17 if name.contains("/OrgTrail/") => Step::Drift(name, "isLogging".into(), "false".into()),
            18 | 24 => Step::Fill("logs".into(), !self.one_in(4)),
            19 => Step::Deny("logs".into(), self.rng.bool()),
            20..22 if has_policies => Step::Role("app".into(), self.one_in(3)),
            22..24 if has_policies => {
                let sid = self.pick(["Theirs", "Shared", ""]);
                let mut statement = self.statement("stranger", sid);
                statement["Resource"] = json!("arn:aws:s3:::logs/stranger/0");
                statement["Principal"] = json!({"AWS": role_arn(self.pick(["app", "ci"]))});
                Step::AddStatement("logs".into(), statement)
            }
            _ => self.apply(&name),
        }
    }

    /// Its resource names its author, so that the checks know whose it is whatever AWS does to the rest.
    fn statement(&mut self, author: &str, sid: &str) -> Value {
        let (effect, principal) = match self.rng.u8(..16) {
            0 => ("Allow", json!("*")),
            1 => ("Allow", json!({"AWS": role_arn("misspelt")})),
            2 => ("Allow", json!({"CanonicalUser": "ab".repeat(32)})),
            3..6 => ("Allow", json!({"AWS": role_arn("app")})),
            6 => ("Allow", json!({"AWS": [role_arn("app"), role_arn("ci")]})),
            7..11 => ("Deny", json!("*")),
            _ => ("Allow", json!({"AWS": role_arn("ci")})),
        };
        let resource = format!("$(bucketArn)/{author}/{sid}{}", self.rng.u8(..2));
        let mut statement =
            json!({"Effect": effect, "Principal": principal, "Action": "s3:GetObject", "Resource": resource});
        if !sid.is_empty() {
            statement["Sid"] = json!(sid);
        }
        statement
    }

    fn apply(&mut self, name: &str) -> Step {
        match self.theme {
            Theme::Basics => {}
            Theme::Teams => return Step::Apply(name.into(), self.team_spec(name)),
            Theme::Recovery => return Step::Apply(name.into(), self.recovery_spec(name)),
        }
        let own_name = name.rsplit('/').next().unwrap();
        let has = |other: &str| self.cast.contains(&other);
        let (has_key, has_data, has_policies) = (has("a/KmsKey/key"), has("a/Bucket/data"), has("a/BucketPolicy/p"));
        let (key_ref, logs_ref) = (json!({"name": "key"}), json!({"name": "logs"}));
        let mut spec = match name {
            "b/KmsKey/key" => return Step::Apply(name.into(), json!({"keyId": "key-0", "observeOnly": true})),
            "b/Bucket/logs" => json!({"bucketName": "logs", "observeOnly": !self.one_in(4)}),
            "b/Bucket/app" => json!({
                "bucketName": "app",
                "encryption": self.pick([json!(null), json!({"kmsKeyRef": key_ref}), json!({"kmsKeyId": key_arn("key-0")})]),
                "logging": self.pick([json!(null), json!({"targetBucketRef": logs_ref}), json!({"targetBucket": "logs"}), json!({"targetBucket": "misspelt"})]),
            }),
            "a/KmsKey/key" => {
                let root = json!({"AWS": format!("arn:aws:iam::{ACCOUNT}:root")});
                let statement =
                    json!({"Sid": "Admin", "Effect": "Allow", "Principal": root, "Action": "kms:*", "Resource": "*"});
                json!({
                    "description": self.pick([None, Some("a"), Some("b")]),
                    "enabled": self.one_in(8).then_some(false),
                    "policy": self.one_in(3).then(|| json!({"Statement": [statement]})),
                })
            }
            "a/OrgTrail/trail" => json!({"s3BucketRef": logs_ref, "kmsKeyRef": self.rng.bool().then_some(key_ref)}),
            _ if name.contains("/BucketPolicy/") => {
                let own_sid = own_name.to_uppercase();
                let sids = self.pick([
                    vec![&*own_sid],
                    vec![&*own_sid, ""],
                    vec![""],
                    vec![&*own_sid, "Shared"],
                    vec!["Shared"],
                ]);
                let statements: Vec<_> = sids.into_iter().map(|sid| self.statement(own_name, sid)).collect();
                json!({"bucketRef": logs_ref, "policy": {"Statement": statements}, "exclusive": self.one_in(8).then_some(true)})
            }
            _ => json!({
                "bucketName": own_name,
                "versioning": self.pick([None, Some("Enabled"), Some("Suspended")]).map(|status| json!({"status": status})),
                "encryption": (has_key && self.rng.bool()).then(|| json!({"kmsKeyRef": key_ref})),
                "logging": (has_data && own_name == "data" && !self.one_in(3)).then(|| json!({"targetBucketRef": logs_ref})),
                "publicAccessBlock": (has_policies && self.one_in(3)).then(|| json!({"blockPublicPolicy": false})),
                "adopt": (self.one_in(16) != (self.exists_already && own_name == "logs")).then_some(true),
            }),
        };
        if name.contains("/BucketPolicy/") {
            spec["deletionPolicy"] = json!(self.one_in(5).then_some("Retain"));
        } else {
            spec["deletionPolicy"] = json!((!self.one_in(3)).then_some("Delete"));
            spec["tags"] = json!(self.pick([None, None, Some("a"), Some("b")]).map(|team| json!({"team": team})));
        }
        spec["suspend"] = json!(self.one_in(12).then_some(true));
        spec.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        Step::Apply(name.into(), spec)
    }
}
