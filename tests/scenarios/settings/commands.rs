//! `plan` and `import`, for every row. To be quick, one object holds nearly all the rows of its kind.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    row::{Removed, Row, State},
    rows::rows_of,
    stage::{Stage, Subject},
};
use crate::support::*;

/// Rows with a value that rules out another row's.
const APART: &[&str] = &["versioning", "acl", "enabled", "switches", "insights"];

/// Part of a write's name, and the setting that it writes. The first match counts.
const WRITES: &[(&str, &str)] = &[
    ("Tag", "tags"),
    ("Untag", "tags"),
    ("Versioning", "versioning"),
    ("Encryption", "encryption"),
    ("PublicAccessBlock", "publicAccessBlock"),
    ("Ownership", "objectOwnership"),
    ("Acl", "acl"),
    ("Abac", "abac"),
    ("Grant", "grants"),
    ("ObjectLock", "objectLock"),
    ("Lifecycle", "lifecycle"),
    ("Logging", "logging"),
    ("Notification", "notification"),
    ("Cors", "cors"),
    ("Website", "website"),
    ("Accelerate", "accelerate"),
    ("RequestPayment", "requestPayment"),
    ("Replication", "replication"),
    ("IntelligentTiering", "intelligentTiering"),
    ("Inventory", "inventory"),
    ("Analytics", "analytics"),
    ("Metrics", "metrics"),
    ("Description", "description"),
    ("Rotation", "rotation"),
    ("EnableKey", "enabled"),
    ("DisableKey", "enabled"),
    ("Alias", "aliases"),
    ("Policy", "policy"),
    ("UpdateTrail", "configuration"),
    ("EventSelectors", "eventSelectors"),
    ("InsightSelectors", "insightSelectors"),
    ("", "no setting"),
];

#[test]
fn each_bucket_setting_is_written_as_planned_and_imported_as_it_is() {
    check_commands(Bucket, "bucket");
}

#[test]
fn each_key_setting_is_written_as_planned_and_imported_as_it_is() {
    check_commands(KmsKey, "key");
}

#[test]
fn each_trail_setting_is_written_as_planned_and_imported_as_it_is() {
    check_commands(OrgTrail, "trail");
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Value(usize),
    Empty,
    Removal,
}

const STEPS: [Step; 6] = [Step::Value(0), Step::Value(1), Step::Value(2), Step::Empty, Step::Value(2), Step::Removal];

impl Step {
    fn of(self, row: &Row) -> State {
        match (self, &row.removed) {
            (Self::Value(index), _) => row.values.get(index).copied().unwrap_or(row.last()),
            (Self::Empty, _) => row.empty.unwrap_or(row.last()),
            (Self::Removal, Removed::Kept) => ("{}", row.last().1),
            (Self::Removal, Removed::Reset(default)) => ("{}", default),
        }
    }
}

fn check_commands(kind: Kind, noun: &str) {
    let s = Scenario::new();
    s.start(&["--resync", "10m"]);
    let stage = Stage::set(&s, kind);
    let context = s.kube.kubectl(&["config", "current-context"]);
    let mut groups: BTreeMap<&str, Vec<&Row>> = BTreeMap::new();
    for row in rows_of(kind) {
        assert!(row.values.len() <= 3, "{} needs more steps", row.name);
        groups.entry(if APART.contains(&row.name) { row.name } else { "most" }).or_default().push(row);
    }
    std::thread::scope(|scope| {
        for (name, rows) in groups {
            let subject = stage.subject(rows[0], &format!("{name}-rows"));
            let group = Group { s: &s, context: context.trim(), noun, subject, rows };
            std::thread::Builder::new().name(name.into()).spawn_scoped(scope, move || group.live()).unwrap();
        }
    });
}

struct Group<'a> {
    s: &'a Scenario,
    context: &'a str,
    noun: &'a str,
    subject: Subject<'a>,
    rows: Vec<&'a Row>,
}

/// A plan's changes to one object, before and after, by setting and item.
type Changes = BTreeMap<(String, String), (Value, Value)>;

fn changes(planned: &Value) -> Changes {
    let entry = |c: Value| ((text(&c["setting"]), text(&c["item"])), (c["before"].clone(), c["after"].clone()));
    list(&planned["changes"]).into_iter().map(entry).collect()
}

impl Group<'_> {
    fn live(&self) {
        self.apply(self.spec([]));
        let (mut promised, mut imported_specs) = (Changes::new(), Vec::new());
        for step in STEPS {
            let spec = self.spec(self.rows.iter().map(|row| step.of(row).0));
            let planned = changes(&self.plan_with_cluster(&[self.manifest(&self.subject.name, spec.clone())]));
            // KMS respells principals, so a statement is compared in AWS alone.
            for (item, (found, _)) in planned.iter().filter(|((setting, _), _)| setting != "policy") {
                let kept = promised.get(item).is_none_or(|(_, after)| after == found);
                assert!(kept, "{item:?} is {found}, and an earlier plan said {:?}", promised[item]);
            }

            let mark = self.s.aws.mark();
            let status = self.apply(spec.clone());
            let settings: BTreeSet<_> = planned.keys().map(|(setting, _)| setting.as_str()).collect();
            assert_eq!(self.written(mark, &status), settings, "written, and planned, at {step:?}");
            for row in &self.rows {
                assert_eq!(self.subject.read(row), self.subject.fill(step.of(row).1), "{} at {step:?}", row.name);
            }
            promised.extend(planned);

            if imported_specs.contains(&spec) {
                continue;
            }
            imported_specs.push(spec);
            let arn = text(&status["arn"]);
            let imported = self.import_changes_nothing(&arn);
            if matches!(step, Step::Value(_)) {
                self.import_declares_every_value(step, imported);
                self.adoption_only_marks_the_owner(&arn);
            }
            if step == STEPS[0] {
                self.rows.iter().for_each(|row| self.subject.act_outside(row.others));
            }
        }
    }

    fn spec<'t>(&self, fields: impl IntoIterator<Item = &'t str>) -> Value {
        let bases: Vec<&str> = self.rows.iter().map(|row| row.base).collect();
        self.subject.spec(bases.into_iter().chain(fields))
    }

    fn manifest(&self, name: &str, spec: Value) -> Value {
        manifest(self.subject.row.kind, name, spec)
    }

    fn apply(&self, spec: Value) -> Value {
        self.s.apply(self.subject.row.kind, &self.subject.name, spec);
        self.s.ready(self.subject.row.kind, &self.subject.name)
    }

    /// The settings of this object's resource that the controller has written.
    fn written(&self, mark: u64, status: &Value) -> BTreeSet<&'static str> {
        let is_own = |resource: &str| {
            ["arn", "bucketName", "keyId"].iter().any(|name| status[name] == resource)
                || resource.starts_with("alias/") && resource.ends_with(&self.subject.name)
        };
        let writes = self.s.aws.calls_after(mark).into_iter().filter(|call| call.write && is_own(&call.resource));
        writes.map(|call| WRITES.iter().find(|(part, _)| call.operation.contains(part)).unwrap().1).collect()
    }

    /// Not `Scenario::cli`, since the controller writes for other objects meanwhile.
    fn settle(&self, arguments: &[&str]) -> String {
        let output = self.s.cli_command(arguments).args(["-n", &self.s.kube.namespace]).output().unwrap();
        let (out, errors) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
        assert!(matches!(output.status.code(), Some(0 | 2)), "settle {arguments:?}: {errors}{out}");
        assert!(!errors.contains("needs an edit"), "{errors}{out}");
        out
    }

    fn plan(&self, objects: &[Value], flags: &[&str]) -> Vec<Value> {
        let file = TempFile::holding(json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
        let arguments = ["plan", "--cluster-name", CLUSTER_NAME, "-o", "json", "-f", file.path()];
        list(&serde_json::from_str::<Value>(&self.settle(&[&arguments, flags].concat())).unwrap()["objects"])
    }

    /// The plan for the first object.
    fn plan_with_cluster(&self, objects: &[Value]) -> Value {
        self.plan(objects, &["--context", self.context]).remove(0)
    }

    fn import_changes_nothing(&self, arn: &str) -> Vec<Value> {
        let imported = manifests(&self.settle(&["import", self.noun, arn]));
        for planned in self.plan(&imported, &[]) {
            assert_eq!((&planned["action"], &planned["problems"]), (&json!("none"), &json!([])), "{planned:#}");
        }
        imported
    }

    /// A new resource would get the rows' values from the imported spec as it would from their own.
    fn import_declares_every_value(&self, step: Step, mut imported: Vec<Value>) {
        let goes_without_saying = |row: &Row| match row.removed {
            Removed::Reset(default) => step.of(row).1 == default,
            // It is as on a bucket that never had versioning.
            Removed::Kept => step.of(row).1 == "{Status: Suspended}",
        };
        let unusual = self.rows.iter().filter(|row| !goes_without_saying(row)).map(|row| step.of(row).0);
        let wanted = self.plan_with_cluster(&[self.manifest("copy", self.spec(unusual))]);

        let mut spec = imported[0]["spec"].as_object().unwrap().clone();
        spec.retain(|field, _| !["observeOnly", "bucketName", "keyId", "trailName"].contains(&field.as_str()));
        imported[0] = self.manifest("copy", spec.into());
        let copied = self.plan_with_cluster(&imported);
        assert_eq!((&wanted["action"], &copied["action"]), (&json!("create"), &json!("create")));
        let copied = changes(&copied);
        for (item, (_, value)) in changes(&wanted) {
            let root = |account| format!("arn:aws:iam::{}:root", self.s.aws.account(account));
            let spelled = |value: &Value| {
                let shorten = |text: String, account| text.replace(&root(account), &self.s.aws.account(account));
                ["delegate", "member"].into_iter().fold(value.to_string(), shorten)
            };
            let found = copied.get(&item).map(|(_, value)| spelled(value));
            assert_eq!(found, Some(spelled(&value)), "{item:?} at {step:?} in {:#}", imported[0]);
        }
    }

    /// Without the cluster, the present owner counts as gone.
    fn adoption_only_marks_the_owner(&self, arn: &str) {
        let mut imported = manifests(&self.settle(&["import", self.noun, arn, "--adopt"]));
        imported[0]["metadata"]["name"] = json!("heir");
        let planned = self.plan(&imported, &[]);
        assert_eq!(planned[0]["action"], "adopt", "{:#}", planned[0]);
        for (setting, item) in planned.iter().flat_map(|object| changes(object).into_keys()) {
            let marks_owner = setting == "tags" && item.contains("settle.dev/owner")
                || setting == "aliases" && item.contains("alias/settle/");
            assert!(marks_owner, "{setting} {item}: {:#}", json!(planned));
        }
    }
}
