//! Kills the controller just after AWS applied a write and before the reply, for each write in the
//! life of the audit trail, and of a multi-region key. `CRASH_SWEEP=N` replays one.

use std::{collections::BTreeMap, io::Write, sync::Mutex, thread};

use crate::{
    replica_keys,
    support::{lifetime::*, *},
};

const SIDE_BY_SIDE: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Point {
    operation: String,
    /// How many calls of this operation come before it.
    skip: usize,
}

/// What AWS holds once everything is Ready, and once everything is deleted.
type Outcome = [Value; 2];

/// Creates some objects and deletes them again. It returns the inventory from between the two.
type Story = fn(&mut Life, Option<&Point>) -> Value;

fn audit_trail(life: &mut Life, point: Option<&Point>) -> Value {
    // Objects that arrive or go together can share a write, so a repeated write needs them apart.
    let objects = audit_trail_deleting(&Kind::ALL);
    if point.is_none_or(|point| point.skip > 0) {
        life.create(&of_kinds(&objects, &[BucketPolicy, Bucket, KmsKey]));
    }
    life.create(&objects);
    let created = comparable(&life.s);
    empty(&life.s.aws, &only(&life.s.aws, Bucket));
    for kinds in [&[OrgTrail][..], &[BucketPolicy], &[Bucket, KmsKey]] {
        life.delete(&of_kinds(&objects, kinds));
    }
    for operation in ["CreateBucket", "CreateKey", "CreateTrail"] {
        assert_eq!(life.s.aws.applied(operation), 1, "{operation}");
    }
    created
}

fn multi_region_key(life: &mut Life, _: Option<&Point>) -> Value {
    let mut objects = replica_keys::pair();
    life.create(&objects);
    objects[0]["spec"]["grants"][0]["operations"] = json!(["Encrypt"]);
    life.create(&objects);
    let created = comparable(&life.s);
    life.delete(&objects);
    assert_eq!(["CreateKey", "ReplicateKey"].map(|operation| life.s.aws.applied(operation)), [1, 1]);
    created
}

struct Life {
    s: Scenario,
    has_crashed: bool,
}

impl Life {
    fn run(story: Story, point: Option<&Point>) -> (Outcome, Vec<Point>) {
        let mut life = Self { s: Scenario::started(), has_crashed: false };
        if let Some(Point { operation, skip }) = point {
            let fault = json!({"effect": "holdReply", "write": true, "operation": operation, "skip": skip, "times": 1});
            life.s.aws.fault(fault);
        }
        let created = story(&mut life, point);
        assert_eq!(life.has_crashed, point.is_some(), "the write was never made");
        ([created, comparable(&life.s)], life.writes())
    }

    fn create(&mut self, objects: &[Value]) {
        self.s.apply_all(objects);
        let is_ready = |object: Value| condition(&object, "Ready").is_some_and(|ready| ready["status"] == "True");
        self.wait_for_each(objects, |object| object.is_some_and(is_ready));
    }

    fn delete(&mut self, objects: &[Value]) {
        objects.iter().for_each(|object| self.s.kube.delete(kind_of(object), &name_of(object)));
        self.wait_for_each(objects, |object| object.is_none());
    }

    /// Crashes and restarts the controller on the way, if a reply is being held.
    fn wait_for_each(&mut self, objects: &[Value], is_done: impl Fn(Option<Value>) -> bool) {
        for object in objects {
            eventually(|| {
                if !self.has_crashed && self.s.aws.calls_after(0).iter().any(|call| call.held && call.applied) {
                    self.s.kill();
                    self.s.aws.clear_faults();
                    self.s.start(&[]);
                    self.has_crashed = true;
                }
                let current = self.s.kube.get(kind_of(object), &name_of(object));
                is_done(current.clone()).then_some(()).ok_or_else(|| format!("{:#}", json!(current)))
            });
        }
    }

    /// Sorted, so that a number means the same write in every run.
    fn writes(&self) -> Vec<Point> {
        let mut counts = BTreeMap::<String, usize>::new();
        for call in self.s.aws.calls_after(0).into_iter().filter(|call| call.applied) {
            *counts.entry(call.operation).or_default() += 1;
        }
        let points = |(operation, count): (String, usize)| {
            (0..count).map(move |skip| Point { operation: operation.clone(), skip })
        };
        counts.into_iter().flat_map(points).collect()
    }
}

/// The inventory, without the names and ids that differ from one organization to the next.
fn comparable(s: &Scenario) -> Value {
    let inventory = inventory(&s.aws);
    let (bucket, keys) = (&inventory["buckets"][0], list(&inventory["keys"]));
    let key = keys.iter().find(|key| key["region"] == REGION).unwrap();
    let generated =
        [&bucket["name"], &key["id"], &key["tags"]["settle.dev/created-by"], &key["tags"]["settle.dev/creation"]];
    let given =
        [s.kube.namespace.clone(), s.aws.organization.clone(), s.aws.account("management"), s.aws.account("delegate")];
    let names = given.iter().map(String::as_str).chain(generated.into_iter().filter_map(Value::as_str));
    let json = names.enumerate().fold(inventory.to_string(), |json, (n, name)| json.replace(name, &format!("<{n}>")));
    in_order(serde_json::from_str(&json).unwrap())
}

/// A grant's Sid is made from those names, and with it the order of statements.
fn in_order(value: Value) -> Value {
    match value {
        Value::String(sid) if sid.starts_with("SettleGrant") => json!("SettleGrant"),
        Value::Object(members) => members.into_iter().map(|(name, value)| (name, in_order(value))).collect(),
        Value::Array(items) => {
            let mut items: Vec<_> = items.into_iter().map(in_order).collect();
            items.sort_by_key(Value::to_string);
            items.into()
        }
        other => other,
    }
}

fn chosen(count: usize) -> Vec<usize> {
    match std::env::var("CRASH_SWEEP").as_deref() {
        Err(_) => (0..count).collect(),
        Ok(number) => match number.parse() {
            // The stories differ in length, and one number is for both.
            Ok(number) => Vec::from_iter((number < count).then_some(number)),
            Err(_) => panic!("CRASH_SWEEP is a number"),
        },
    }
}

#[test]
fn a_crash_after_any_write_ends_with_the_same_resources_and_no_duplicate() {
    let (undisturbed, points) = Life::run(audit_trail, None);
    let [created, deleted] = &undisturbed;
    assert_eq!((&created["trails"][0]["isLogging"], &created["keys"][0]["state"]), (&json!(true), &json!("Enabled")));
    assert_eq!((&deleted["buckets"], &deleted["trails"]), (&json!([]), &json!([])));
    assert_eq!(deleted["keys"][0]["state"], "PendingDeletion");
    sweep(audit_trail, &undisturbed, &points);
}

#[test]
fn a_crash_after_any_write_leaves_one_replica_with_one_grant() {
    let (undisturbed, points) = Life::run(multi_region_key, None);
    let [created, deleted] = undisturbed.clone().map(|inventory| list(&inventory["keys"]));
    assert_eq!(created.iter().flat_map(|key| list(&key["ListGrants"]["Grants"])).count(), 1);
    assert_eq!(deleted.iter().filter(|key| text(&key["state"]).ends_with("Deletion")).count(), 2);
    sweep(multi_region_key, &undisturbed, &points);
}

fn sweep(story: Story, undisturbed: &Outcome, points: &[Point]) {
    let queue = Mutex::new(chosen(points.len()));
    let next = || queue.lock().unwrap().pop();
    let failed = Mutex::new(Vec::new());
    let sweep = || {
        while let Some(number) = next() {
            let point = &points[number];
            let check = || assert_eq!(Life::run(story, Some(point)).0, *undisturbed, "{point:?}");
            let has_passed = thread::scope(|scope| scope.spawn(check).join().is_ok());
            let verdict = if has_passed { "ok" } else { "FAILED" };
            // Not `eprintln!`, which the test runner hides when the test passes.
            let line = format!("CRASH_SWEEP={number} (of {}) {point:?}: {verdict}\n", points.len());
            std::io::stderr().write_all(line.as_bytes()).unwrap();
            failed.lock().unwrap().extend((!has_passed).then_some(number));
        }
    };
    thread::scope(|scope| (0..SIDE_BY_SIDE).for_each(|_| drop(scope.spawn(sweep))));
    assert_eq!(*failed.lock().unwrap(), [0; 0], "replay each with CRASH_SWEEP=N");
}
