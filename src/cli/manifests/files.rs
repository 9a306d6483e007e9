//! What was read from files: the objects, and what is wrong.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use anyhow::ensure;
use serde_json::Value;

use super::text::Text;
use crate::{api::Tags, cluster::ObjectKey, statements::expand};

/// Where in its file an object is.
#[derive(Clone, Default)]
pub struct Origin {
    pub(super) text: Rc<Text>,
    pub(super) document: usize,
    /// Its path within the document, which is empty unless that is a list.
    pub(super) path: String,
    /// Whether it leaves its namespace to whoever applies it.
    pub lacks_namespace: bool,
}

impl Origin {
    /// The line of the field with this path, or else of the nearest that exists.
    pub fn line_of(&self, path: &str) -> Option<u64> {
        self.text.line_of(self.document, &format!("{}.{path}", self.path))
    }
}

pub struct Manifest {
    pub file: String,
    pub key: ObjectKey,
    /// With the server's defaults.
    pub spec: Value,
    pub origin: Origin,
}

impl Manifest {
    /// One that is from no file.
    pub fn new(key: ObjectKey, spec: Value) -> Self {
        Self { file: String::new(), key, spec, origin: Origin::default() }
    }

    pub(super) fn error(&self, problem: String) -> FileError {
        let (file, title, origin) = (self.file.clone(), Some(self.key.to_string()), self.origin.clone());
        FileError { file, title, key: Some(self.key.clone()), problem, place: Place::Field(origin) }
    }
}

pub struct FileError {
    pub file: String,
    /// How the file names the object, unless the error is about the whole file.
    pub(super) title: Option<String>,
    /// `None` where even that is not clear.
    pub key: Option<ObjectKey>,
    pub(super) problem: String,
    pub(super) place: Place,
}

pub(super) enum Place {
    /// The problem starts with the path of its field.
    Field(Origin),
    Line(Option<u64>),
}

impl FileError {
    pub fn line(&self) -> Option<u64> {
        match &self.place {
            Place::Field(origin) => origin.line_of(&self.problem),
            Place::Line(line) => *line,
        }
    }

    pub fn text(&self) -> String {
        self.title.iter().chain([&self.problem]).cloned().collect::<Vec<_>>().join(": ")
    }
}

#[derive(Default)]
pub struct Files {
    /// Every object of Settle's that the API server would take, in order.
    pub manifests: Vec<Manifest>,
    /// The labels of each Namespace, for selectors.
    pub namespaces: BTreeMap<String, Tags>,
    pub errors: Vec<FileError>,
    /// The objects that it would refuse, as far as they can be made out.
    pub refused: Vec<Manifest>,
}

impl Files {
    /// It fails with all that is wrong, a line each.
    pub fn without_errors(self) -> anyhow::Result<Self> {
        let lines: Vec<_> = self.errors.iter().map(|error| format!("{}: {}", error.file, error.text())).collect();
        ensure!(lines.is_empty(), lines.join("\n"));
        Ok(self)
    }

    /// Adds what is wrong with a policy whatever its placeholders stand for. The API server does not look at that.
    pub fn check_policies(&mut self) {
        for manifest in self.manifests.iter().chain(&self.refused) {
            let (kind, pointer) = (manifest.key.kind, manifest.key.kind.info().policy.unwrap_or_default());
            let policy = manifest.spec.pointer(pointer).filter(|policy| !pointer.is_empty() && !policy.is_null());
            if let Some(Err(problem)) = policy.map(|policy| expand::check(policy, kind)) {
                let path = format!("spec{}", pointer.replace('/', "."));
                let mut error = manifest.error(format!("{path}: {}", problem.message));
                // The message counts statements from 1.
                let number = problem.message.strip_prefix("statement ").and_then(|rest| rest.split([':', ' ']).next());
                if let Some(index) = number.and_then(|number| number.parse::<usize>().ok()?.checked_sub(1)) {
                    error.place = Place::Line(manifest.origin.line_of(&format!("{path}.Statement[{index}]")));
                }
                self.errors.push(error);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.manifests.is_empty() && self.namespaces.is_empty()
    }

    pub fn namespaces_in_use(&self) -> BTreeSet<&str> {
        self.manifests.iter().map(|manifest| manifest.key.namespace.as_str()).filter(|name| !name.is_empty()).collect()
    }

    pub fn namespaces_missing_from<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        self.namespaces.keys().filter(|name| !other.namespaces.contains_key(*name)).map(String::as_str)
    }

    pub fn missing_from<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Manifest> {
        let kept: BTreeSet<_> = other.manifests.iter().map(|manifest| &manifest.key).collect();
        self.manifests.iter().filter(move |manifest| !kept.contains(&manifest.key))
    }
}
