//! Turns what the controller would report into errors, warnings and notes, each with its file and line.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use crate::{
    api::{Reason, Severity, Status},
    aws::offline::{UNKNOWN_ACCOUNT, UNKNOWN_REGION},
    cli::{
        manifests::{FileError, Files, Manifest},
        output::counted,
        predict::{ObjectPlan, Prediction, Remark},
    },
    cluster::ObjectKey,
    plan::{ItemChange, Label},
    policy::{GRANT_SID_PREFIX, statement::is_account_id},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, derive_more::Display)]
#[display(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Note,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    file: String,
    line: Option<u64>,
    pub level: Level,
    text: String,
}

/// The form that editors and CI systems know from compilers.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}: {}", self.file, self.level, self.text)
    }
}

impl Finding {
    pub fn of_error(error: &FileError) -> Self {
        Self { file: error.file.clone(), line: error.line(), level: Level::Error, text: error.text() }
    }

    /// A setting is mostly named after its field. For any other, the line is that of the spec.
    fn new(manifest: &Manifest, level: Level, setting: &str, message: &str) -> Self {
        let line = manifest.origin.line_of(&format!("spec.{setting}"));
        let message = message.replace(UNKNOWN_ACCOUNT, "$(accountId)").replace(UNKNOWN_REGION, "$(region)");
        Self { file: manifest.file.clone(), line, level, text: format!("{}: {setting}: {message}", manifest.key) }
    }
}

pub fn of_prediction(
    files: &Files,
    Prediction { objects, store }: &Prediction,
    is_namespace_given: bool,
) -> Vec<Finding> {
    let manifests: BTreeMap<_, _> = files.manifests.iter().map(|manifest| (&manifest.key, manifest)).collect();
    let reported: BTreeMap<_, _> =
        files.errors.iter().filter_map(|error| Some((error.key.as_ref()?, error.text()))).collect();
    let authors = authors(objects);
    let (mut findings, mut outside) = (Vec::new(), BTreeMap::<ObjectKey, Vec<&Manifest>>::new());
    for object in objects {
        let key = object.key();
        for change in object.changes.iter().filter(|change| change.warning.is_some()) {
            let author = match (&change.item, &object.arn) {
                (Label::Statement(sid), _) if sid.starts_with(GRANT_SID_PREFIX) => continue,
                (Label::Statement(sid), Some(arn)) => authors.get(&(arn, sid)).unwrap_or(&key),
                _ => &key,
            };
            findings.extend(manifests.get(author).and_then(|manifest| of_change(manifest, change)));
        }

        let Some(manifest) = manifests.get(&key) else { continue };
        let uses = store.get(&key).map(|object| object.uses().to_vec()).unwrap_or_default();
        let missing: Vec<_> = uses.into_iter().filter(|used| !manifests.contains_key(used)).collect();
        let is_about_missing = |problem: &&Remark| {
            problem.reason == Reason::NotAllowed
                && missing.iter().any(|used| problem.message.starts_with(&key.title_of(used)))
        };
        // What keeps a resource from being created keeps one of its settings from being written too.
        let mut said = BTreeSet::new();
        let is_reported = |problem: &&Remark| reported.get(&key).is_some_and(|text| text.ends_with(&problem.message));
        let problems = object.problems.iter().filter(|problem| !is_about_missing(problem) && !is_reported(problem));
        for problem in problems.filter(|problem| said.insert(&problem.message)) {
            if matches!(problem.reason.severity(), Severity::Stalled | Severity::Suspect) {
                let is_namespace_known = is_namespace_given || !manifest.origin.lacks_namespace;
                findings.push(of_problem(manifest, &object.status, problem, is_namespace_known));
            }
        }
        // Two regions differ for certain only if both are known.
        for warning in
            object.warnings.iter().filter(|warning| !warning.message.contains(&format!("in {UNKNOWN_REGION}")))
        {
            findings.push(Finding::new(manifest, Level::Warning, &warning.setting, &warning.message));
        }
        missing.into_iter().for_each(|used| outside.entry(used).or_default().push(manifest));
    }

    outside.retain(|key, _| !reported.contains_key(key));
    findings.extend(outside.iter().filter_map(|(key, users)| of_outside_object(key, users)));
    findings
}

/// The object that brings each statement, by the ARN of its target and its key.
fn authors(objects: &[ObjectPlan]) -> BTreeMap<(&String, &String), ObjectKey> {
    let mut authors = BTreeMap::new();
    for object in objects {
        for offer in &object.status.ledger.offers {
            authors.extend(offer.statements.keys().map(|sid| ((&offer.arn, sid), object.key())));
        }
    }
    authors
}

fn of_change(manifest: &Manifest, ItemChange { setting, item, warning, .. }: &ItemChange) -> Option<Finding> {
    let (field, subject) = match item {
        Label::Field(field) if !manifest.spec[field].is_null() => (field.as_str(), "this".to_owned()),
        Label::Field(_) => (*setting, "this".to_owned()),
        item => (*setting, item.to_string()),
    };
    Some(Finding::new(manifest, Level::Warning, field, &format!("{subject} {}.", (*warning)?)))
}

/// A refusal that may come from a wrong guess at the object's account, region or namespace is no error.
fn of_problem(manifest: &Manifest, status: &Status, problem: &Remark, is_namespace_known: bool) -> Finding {
    let Remark { setting, reason, message } = problem;
    let words: Vec<_> = message.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').collect();
    let is_unknown = |own: &Option<String>, unknown: &str| own.as_deref() == Some(unknown);
    let names_account = words.iter().any(|word| is_account_id(word) && *word != UNKNOWN_ACCOUNT);
    let names_region = words.windows(3).any(|three| three[..2] == ["is", "in"] && three[2].contains('-'));
    // An ARN that Settle has predicted has these in it whatever the problem is.
    let blames_guess = [UNKNOWN_ACCOUNT, UNKNOWN_REGION].iter().any(|guess| message.contains(&format!(" {guess}")));

    let unless = |what: &str| (Level::Warning, format!(" That is an error unless {what}."));
    let (level, doubt) = if blames_guess {
        (Level::Note, " This is not checked, since the account or region is not known.".to_owned())
    } else if names_account && *reason == Reason::NotAllowed && is_unknown(&status.account_id, UNKNOWN_ACCOUNT) {
        unless("it is the object's own account, which is not known")
    } else if names_region && is_unknown(&status.region, UNKNOWN_REGION) {
        unless("it is the object's own region, which is not known")
    } else if *reason == Reason::NotAllowed && words.contains(&"namespace") && !is_namespace_known {
        unless("the object is for another namespace: give -n")
    } else {
        (Level::Error, String::new())
    };
    Finding::new(manifest, level, setting, &format!("{message}{doubt}"))
}

/// One note, at the first object that refers to it.
fn of_outside_object(target: &ObjectKey, users: &[&Manifest]) -> Option<Finding> {
    let (first, others) = users.split_first()?;
    let (key, mut spec) = (&first.key, first.spec.clone());
    let field = key.kind.references().iter().find(|field| {
        field.parents(&mut spec).iter().any(|parent| key.referent_in(field, parent).as_ref() == Some(target))
    });
    let path = field.map_or("reference".to_owned(), |field| {
        [&field.path[..], std::slice::from_ref(&field.name)].concat().join(".")
    });
    let others = if others.is_empty() {
        String::new()
    } else {
        format!(", here or for {}", counted(others.len(), "other object"))
    };
    let message = format!("{} is not in these files, so it is not checked{others}.", key.title_of(target));
    Some(Finding::new(first, Level::Note, &path, &message))
}
