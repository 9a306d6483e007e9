//! Renders `docs/api.md` from the CRDs.

use serde_json::Value;
use settle::api::{GROUP, Kind, VERSION, crd};

use super::UPDATE;

pub fn render() -> String {
    let links = Kind::ALL.map(|kind| format!("[{kind}](#{})", kind.name().to_lowercase())).join(", ");
    let head = format!(
        "# API reference\n\n<!-- Generated from src/api/ by: {UPDATE} -->\n\n\
         The kinds of `{GROUP}/{VERSION}` are {links}. The API server enforces the limits and rules at apply. \
         [Settings](settings.md) explains what leaving a field out, or removing it, does.\n"
    );
    head + &Kind::ALL.map(chapter).concat()
}

fn chapter(kind: Kind) -> String {
    let root = &crd::root_schema(kind);
    let scope = if kind.is_namespaced() { "namespaced" } else { "cluster-scoped" };
    let mut page = format!("\n## {kind}\n\n{} It is {scope}.\n", prose(&root["description"]));

    // A field with a deep structure gets a section of its own, to keep the first table short.
    let spec = &root["properties"]["spec"];
    let (mut overview, mut sections) = (Vec::new(), String::new());
    for (name, field) in fields(spec) {
        let all = descend(name, field, is_required(spec, name));
        if all.len() > 2 {
            sections += &section(&format!("{kind} {name}"), &all[1..], &all);
            overview.extend(all.into_iter().take(1).map(|field| Field { has_section: true, ..field }));
        } else {
            overview.extend(all);
        }
    }
    let whole = [("", root), ("", spec)].map(|(path, schema)| Field::new(path, schema, false));
    let ruled: Vec<_> = whole.into_iter().chain(overview.iter().filter(|field| !field.has_section).cloned()).collect();
    page += &section(&format!("{kind} spec"), &overview, &ruled);
    page += &sections;
    page + &section(&format!("{kind} status"), &below("", &root["properties"]["status"]), &[])
}

#[derive(Clone)]
struct Field<'a> {
    path: String,
    schema: &'a Value,
    is_required: bool,
    has_section: bool,
}

impl<'a> Field<'a> {
    fn new(path: &str, schema: &'a Value, is_required: bool) -> Self {
        Self { path: path.to_owned(), schema, is_required, has_section: false }
    }
}

fn fields(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn is_required(parent: &Value, name: &str) -> bool {
    elements(&parent["required"]).any(|required| required == name)
}

/// A field and all those within it.
fn descend<'a>(path: &str, schema: &'a Value, is_required: bool) -> Vec<Field<'a>> {
    let inner = match schema.get("items") {
        Some(items) => below(&format!("{path}[]."), items),
        None => below(&format!("{path}."), schema),
    };
    [vec![Field::new(path, schema, is_required)], inner].concat()
}

fn below<'a>(prefix: &str, parent: &'a Value) -> Vec<Field<'a>> {
    fields(parent)
        .flat_map(|(name, field)| descend(&format!("{prefix}{name}"), field, is_required(parent, name)))
        .collect()
}

fn section(title: &str, listed: &[Field], ruled: &[Field]) -> String {
    let rows: String = listed.iter().map(row).collect();
    let rules: String = ruled.iter().flat_map(rules).collect();
    let rules = if rules.is_empty() { rules } else { format!("\nRules, in the words of their refusals:\n\n{rules}") };
    format!("\n### {title}\n\n| Field | Type | Limits | Description |\n|---|---|---|---|\n{rows}{rules}")
}

fn row(field: &Field) -> String {
    let mut limits: Vec<_> = field.is_required.then(|| "required".to_owned()).into_iter().collect();
    limits.extend(limits_of(field.schema));
    for inner in ["items", "additionalProperties"] {
        limits.extend(limits_of(&field.schema[inner]).into_iter().map(|limit| format!("each {limit}")));
    }
    let cells =
        [format!("`{}`", field.path), type_of(field.schema), limits.join("; "), prose(&field.schema["description"])];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

fn rules(field: &Field) -> Vec<String> {
    let place = if field.path.is_empty() { String::new() } else { format!("`{}`: ", field.path) };
    let all = [field.schema, &field.schema["items"]].map(|schema| &schema["x-kubernetes-validations"]);
    all.into_iter().flat_map(elements).map(|rule| format!("- {place}{}\n", prose(&rule["message"]))).collect()
}

fn type_of(schema: &Value) -> String {
    match (schema["type"].as_str(), schema.get("additionalProperties")) {
        (Some("array"), _) => format!("list of {}s", type_of(&schema["items"])),
        (_, Some(values)) => format!("map of {}s", type_of(values)),
        (Some(name), _) => name.to_owned(),
        (None, _) => "object or string".to_owned(),
    }
}

fn limits_of(schema: &Value) -> Vec<String> {
    let ranges = [
        ("minimum", "maximum", ""),
        ("minLength", "maxLength", " characters"),
        ("minItems", "maxItems", " items"),
        ("minProperties", "maxProperties", " entries"),
    ];
    let range = |(min, max, unit): (&str, &str, &str)| match (schema.get(min), schema.get(max)) {
        (Some(min), Some(max)) => Some(format!("{min} to {max}{unit}")),
        (Some(min), None) if min == 1 && !unit.is_empty() => Some("not empty".to_owned()),
        (Some(min), None) => Some(format!("at least {min}{unit}")),
        (None, Some(max)) => Some(format!("at most {max}{unit}")),
        (None, None) => None,
    };
    let named = [
        ("enum", "one of"),
        ("pattern", "matches"),
        ("x-kubernetes-list-map-keys", "unique by"),
        ("default", "default"),
    ];
    let named = named.into_iter().filter_map(|(key, label)| Some(format!("{label} {}", code(schema.get(key)?))));
    ranges.into_iter().filter_map(range).chain(named).collect()
}

fn code(value: &Value) -> String {
    match value {
        Value::Array(values) => values.iter().map(code).collect::<Vec<_>>().join(", "),
        Value::String(text) => format!("`{text}`"),
        other => format!("`{other}`"),
    }
}

fn prose(text: &Value) -> String {
    text.as_str().unwrap_or_default().replace('\n', " ").replace('*', "\\*").replace('<', "\\<")
}
