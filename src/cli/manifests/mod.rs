//! Reads Settle's objects from files, and checks them as the API server would.

mod files;
mod lines;
mod schema;
mod text;

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    ffi::OsStr,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Context, anyhow};
use serde_json::{Value, json};
use walkdir::{DirEntry, WalkDir};

pub use self::{
    files::{FileError, Files, Manifest},
    schema::{Schemas, suggestion},
};
use self::{
    files::{Origin, Place},
    text::Text,
};
use super::values::{dns_label, object_name};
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

/// Reads what is under the paths. It fails with all that is wrong, a line each.
pub fn load(paths: &[PathBuf], namespace: &str, schemas: &Schemas) -> anyhow::Result<Files> {
    read(paths, namespace, schemas)?.without_errors()
}

/// The same, but what is wrong inside a file is left for the caller to judge.
pub fn read(paths: &[PathBuf], namespace: &str, schemas: &Schemas) -> anyhow::Result<Files> {
    let mut found = Vec::new();
    for path in paths {
        gather(path, &mut found).with_context(|| format!("cannot read {}", path.display()))?;
    }
    let (mut files, mut seen) = (Files::default(), BTreeSet::new());
    for path in found.iter().filter(|path| seen.insert(path.canonicalize().unwrap_or(path.to_path_buf()))) {
        let file = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
        let text = Text::read(path).map(Rc::new).map_err(|error| (format!("{error:#}"), None));
        match text.and_then(|text| Ok((text.documents()?, text))) {
            Err((problem, line)) => {
                files.errors.push(FileError { file, title: None, key: None, problem, place: Place::Line(line) })
            }
            Ok((documents, text)) => {
                for (document, value) in documents.into_iter().enumerate() {
                    for (path, object) in items(String::new(), value) {
                        files.namespaces.extend(namespace_labels(&object));
                        let lacks_namespace = object["metadata"]["namespace"].as_str().is_none_or(str::is_empty);
                        let origin = Origin { text: text.clone(), document, path, lacks_namespace };
                        add(&mut files, object, (&file, origin), namespace, schemas);
                    }
                }
            }
        }
    }
    refuse_repeats(&mut files);
    Ok(files)
}

fn refuse_repeats(files: &mut Files) {
    let mut places = BTreeMap::new();
    for manifest in std::mem::take(&mut files.manifests) {
        match places.entry(manifest.key.clone()) {
            Entry::Occupied(first) => {
                files.errors.push(manifest.error(format!("it is also in {}; keep one", first.get())))
            }
            Entry::Vacant(place) => {
                place.insert(manifest.file.clone());
                files.manifests.push(manifest);
            }
        }
    }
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

/// A document is an object, a `List` of them, or a plain array of them. Each comes with its path.
fn items(mut path: String, mut document: Value) -> Vec<(String, Value)> {
    if document["kind"].as_str().is_some_and(|kind| kind.ends_with("List")) && document["items"].is_array() {
        (path, document) = (path + ".items", document["items"].take());
    }
    match document {
        Value::Array(listed) => {
            listed.into_iter().enumerate().flat_map(|(index, item)| items(format!("{path}[{index}]"), item)).collect()
        }
        object => vec![(path, object)],
    }
}

/// An object that is not Settle's is skipped.
fn add(files: &mut Files, mut object: Value, (file, origin): (&str, Origin), namespace: &str, schemas: &Schemas) {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let (api_version, kind_name, name) =
        (text(&object["apiVersion"]), text(&object["kind"]), text(&object["metadata"]["name"]));
    let kind = Kind::ALL.into_iter().find(|kind| kind.name() == kind_name);
    // Flux has a Bucket too. One with no group, or nearly ours, is a mistake that must not pass for "no changes".
    let group = api_version.split('/').next().unwrap_or_default();
    if strsim::damerau_levenshtein(group, GROUP) > 4 && (kind.is_none() || api_version.contains('/')) {
        return;
    }
    let mut problems = Vec::new();
    if api_version != format!("{GROUP}/{VERSION}") {
        problems.push(format!("apiVersion: it is {api_version:?}; write {GROUP}/{VERSION}"));
    }
    let namespace =
        object["metadata"]["namespace"].as_str().filter(|own| !own.is_empty()).unwrap_or(namespace).to_owned();
    let manifest = kind.map(|kind| {
        problems.extend(metadata_problems(&object["metadata"]));
        problems.extend(dns_label(&namespace).err().map(|cause| format!("metadata.namespace: {cause}")));
        if let Some(members) = object.as_object_mut() {
            members.remove("status");
            // The rules on a name would only repeat what is wrong with it.
            members.insert("metadata".into(), json!({"name": object_name(&name).unwrap_or("valid".into())}));
            members.insert("apiVersion".into(), json!(api_version));
        }
        problems.extend(schemas.admit(kind, &mut object));
        let namespace = if kind.is_namespaced() { namespace } else { String::new() };
        let key = ObjectKey { kind, namespace: namespace.into(), name: name.as_str().into() };
        Manifest { file: file.to_owned(), key, spec: object["spec"].take(), origin: origin.clone() }
    });
    if kind.is_none() {
        problems.push(format!("kind: there is no such kind{}", suggestion(&kind_name, Kind::ALL.map(Kind::name))));
    }

    let key = manifest.as_ref().map(|manifest| manifest.key.clone());
    if problems.is_empty() { &mut files.manifests } else { &mut files.refused }.extend(manifest);
    files.errors.extend(problems.into_iter().map(|problem| {
        let (title, place) = (Some(format!("{kind_name} {name:?}")), Place::Field(origin.clone()));
        FileError { file: file.to_owned(), title, key: key.clone(), problem, place }
    }));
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
    for (key, value) in metadata["labels"].as_object().into_iter().flatten() {
        let (prefix, name) = key.split_once('/').unwrap_or(("prefix", key));
        let is_valid =
            |text: &str| text.len() <= 63 && object_name(&text.to_lowercase().replace(['_', '.'], "-")).is_ok();
        if object_name(prefix).is_err()
            || !is_valid(name)
            || value.as_str().is_some_and(|text| !text.is_empty() && !is_valid(text))
        {
            problems.push(format!(
                "metadata.labels.{key}: use up to 63 letters, digits and inner - _ . in its name and value"
            ));
        }
    }
    match &metadata["name"] {
        Value::Null => problems.push("metadata.name: it is required".into()),
        Value::String(name) => problems.extend(object_name(name).err().map(|cause| format!("metadata.name: {cause}"))),
        _ => {}
    }
    problems
}
