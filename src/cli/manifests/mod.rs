//! Reads Settle's objects from files, and checks them as the API server would.

mod schema;
mod text;

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    ffi::OsStr,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail};
use serde_json::{Value, json};
use walkdir::{DirEntry, WalkDir};

pub use self::schema::Schemas;
use super::installation::{dns_label, object_name};
use crate::{
    api::{GROUP, Kind, Tags, VERSION},
    cluster::ObjectKey,
};

const METADATA_FIELDS: [&str; 15] = [
    "annotations",
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "finalizers",
    "generateName",
    "generation",
    "labels",
    "managedFields",
    "name",
    "namespace",
    "ownerReferences",
    "resourceVersion",
    "selfLink",
    "uid",
];

pub struct Manifest {
    pub file: String,
    pub key: ObjectKey,
    /// With the server's defaults.
    pub spec: Value,
}

impl Manifest {
    pub fn locate(&self, problem: &str) -> String {
        format!("{}: {}: {problem}", self.file, self.key)
    }
}

#[derive(Default)]
pub struct Files {
    /// Every object of Settle's, in order.
    pub manifests: Vec<Manifest>,
    /// The labels of each Namespace, for selectors.
    pub namespaces: BTreeMap<String, Tags>,
}

/// Reads what is under the paths. It fails with all that is wrong, a line each.
pub fn load(paths: &[PathBuf], namespace: &str, schemas: &Schemas) -> anyhow::Result<Files> {
    let mut files = Vec::new();
    for path in paths {
        gather(path, &mut files).with_context(|| format!("cannot read {}", path.display()))?;
    }
    let (mut manifests, mut problems, mut places) = (Vec::new(), Vec::new(), BTreeMap::new());
    let (mut seen, mut namespaces) = (BTreeSet::new(), BTreeMap::new());
    for path in files.iter().filter(|path| seen.insert(*path)) {
        let file = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
        let documents = text::documents(path).unwrap_or_else(|error| {
            problems.push(format!("{file}: {error:#}"));
            Vec::new()
        });
        for object in documents.into_iter().flat_map(items) {
            namespaces.extend(namespace_labels(&object));
            match read(object, &file, namespace, schemas) {
                Err(found) => problems.extend(found),
                Ok(None) => {}
                Ok(Some(manifest)) => match places.entry(manifest.key.clone()) {
                    Entry::Occupied(first) => {
                        problems.push(manifest.locate(&format!("it is also in {}; keep one", first.get())))
                    }
                    Entry::Vacant(place) => {
                        place.insert(file.clone());
                        manifests.push(manifest);
                    }
                },
            }
        }
    }
    if !problems.is_empty() {
        bail!(problems.join("\n"));
    }
    Ok(Files { manifests, namespaces })
}

fn namespace_labels(object: &Value) -> Option<(String, Tags)> {
    let name = object["metadata"]["name"]
        .as_str()
        .filter(|_| object["apiVersion"] == "v1" && object["kind"] == "Namespace")?;
    let labels = object["metadata"]["labels"].as_object().into_iter().flatten();
    let mut labels: Tags = labels.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect();
    // The API server adds this label to every namespace.
    labels.insert("kubernetes.io/metadata.name".into(), name.to_owned());
    Some((name.to_owned(), labels))
}

/// In a folder, takes the YAML and JSON files at any depth. It follows no link to a folder, which could loop.
fn gather(root: &Path, files: &mut Vec<PathBuf>) -> anyhow::Result<()> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_manifest = |end: &OsStr| ["yaml", "yml", "json"].iter().any(|known| end.eq_ignore_ascii_case(known));
    if root == Path::new("-") || !root.metadata()?.is_dir() {
        files.push(root.to_owned());
        return Ok(());
    }
    for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_shown) {
        // walkdir's message already holds its cause, which a chain of errors would repeat.
        let path = entry.map_err(|error| anyhow!("{error}"))?.into_path();
        if path.extension().is_some_and(is_manifest) && path.is_file() {
            files.push(path);
        }
    }
    Ok(())
}

/// A document is an object, a `List` of them, or a plain array of them.
fn items(mut document: Value) -> Vec<Value> {
    if document["kind"].as_str().is_some_and(|kind| kind.ends_with("List")) && document["items"].is_array() {
        document = document["items"].take();
    }
    match document {
        Value::Array(listed) => listed.into_iter().flat_map(items).collect(),
        object => vec![object],
    }
}

/// `None` for an object that is not Settle's.
fn read(mut object: Value, file: &str, namespace: &str, schemas: &Schemas) -> Result<Option<Manifest>, Vec<String>> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let (api_version, kind_name, name) =
        (text(&object["apiVersion"]), text(&object["kind"]), text(&object["metadata"]["name"]));
    let refuse = |problems: Vec<String>| {
        problems.into_iter().map(|problem| format!("{file}: {kind_name} {name:?}: {problem}")).collect()
    };
    let kind = Kind::ALL.into_iter().find(|kind| kind.name() == kind_name);
    // Flux has a Bucket too. One with no group, or nearly ours, is a mistake that must not pass for "no changes".
    let group = api_version.split('/').next().unwrap_or_default();
    if strsim::damerau_levenshtein(group, GROUP) > 4 && (kind.is_none() || api_version.contains('/')) {
        return Ok(None);
    }
    if api_version != format!("{GROUP}/{VERSION}") {
        return Err(refuse(vec![format!("apiVersion: it is {api_version:?}; write {GROUP}/{VERSION}")]));
    }
    let suggestion = schema::suggestion(&kind_name, Kind::ALL.map(Kind::name));
    let kind = kind.ok_or_else(|| refuse(vec![format!("kind: there is no such kind{suggestion}")]))?;
    let problems = metadata_problems(&object["metadata"]);
    if !problems.is_empty() {
        return Err(refuse(problems));
    }
    let namespace = object["metadata"]["namespace"].as_str().filter(|own| !own.is_empty()).unwrap_or(namespace);
    let namespace = dns_label(namespace).map_err(|cause| refuse(vec![format!("metadata.namespace: {cause}")]))?;

    if let Some(members) = object.as_object_mut() {
        members.remove("status");
        members.insert("metadata".into(), json!({"name": name}));
    }
    let spec = schemas.admit(kind, object).map_err(refuse)?;
    let namespace = if kind.is_namespaced() { namespace } else { String::new() };
    Ok(Some(Manifest { file: file.to_owned(), key: ObjectKey { kind, namespace, name }, spec }))
}

/// A namespace that is misspelt or not text must not pass for the default one: it goes into names and owner tags.
fn metadata_problems(metadata: &Value) -> Vec<String> {
    let mut problems = Vec::new();
    for (field, value) in metadata.as_object().into_iter().flatten() {
        let not_text = |path: &str, value: &Value| {
            (!value.is_string() && !value.is_null()).then(|| {
                format!("metadata.{path}: it must be a string, but YAML reads it as {value}; put it in quotes")
            })
        };
        match field.as_str() {
            "name" | "namespace" => problems.extend(not_text(field, value)),
            "labels" | "annotations" => {
                let entries = value.as_object().into_iter().flatten();
                problems.extend(entries.filter_map(|(key, value)| not_text(&format!("{field}.{key}"), value)));
            }
            known if METADATA_FIELDS.contains(&known) => {}
            _ => problems.push(format!("metadata.{field}: {}", schema::unknown_field(field, METADATA_FIELDS))),
        }
    }
    match &metadata["name"] {
        Value::Null => problems.push("metadata.name: it is required".into()),
        Value::String(name) => problems.extend(object_name(name).err().map(|cause| format!("metadata.name: {cause}"))),
        _ => {}
    }
    problems
}
