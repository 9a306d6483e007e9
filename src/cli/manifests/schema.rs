//! What the API server does with an object: drop nulls, apply defaults, check the schema, then run its CEL rules.
//! A JSON Schema library would neither apply defaults nor check keyed lists, nor say what to write instead.

use std::{cell::RefCell, collections::HashMap};

use kube_cel::{CompiledSchema, Validator, compile_schema};
use regex::Regex;
use serde_json::{Map, Value, json};

use crate::{
    api::{Kind, crd},
    policy::statement::type_of,
};

const WRONG_TYPE: &str = ": it must be ";
const MISSING: &str = ": it is required";

#[derive(Default)]
pub struct Schemas {
    validator: Validator,
    /// Compiled when first needed.
    kinds: RefCell<HashMap<Kind, (Value, CompiledSchema)>>,
    patterns: RefCell<HashMap<String, Option<Regex>>>,
}

impl Schemas {
    /// Makes the object what the server would store, and returns what the server would refuse, field by field.
    pub fn admit(&self, kind: Kind, object: &mut Value) -> Vec<String> {
        let mut problems = Vec::new();
        self.with(kind, |schema, _| self.check(schema, object, "", &mut problems));
        // A rule cannot be judged on a field that is missing or has the wrong type, and would only repeat that.
        let is_judged = problems.iter().all(|problem| !problem.contains(WRONG_TYPE) && !problem.ends_with(MISSING));
        if is_judged {
            problems.extend(self.broken_rules(kind, object, None));
        }
        problems
    }

    /// What the server would refuse about changing a spec, such as a field that is fixed at creation.
    pub fn refused_edits(&self, kind: Kind, name: &str, old: &Value, new: &Value) -> Vec<String> {
        let object = |spec: &Value| json!({"metadata": {"name": name}, "spec": spec, "status": {}});
        let mut refused = self.broken_rules(kind, &object(new), Some(&object(old)));
        if !refused.is_empty() {
            let whatever_the_edit = self.broken_rules(kind, &object(new), Some(&object(new)));
            refused.retain(|rule| !whatever_the_edit.contains(rule));
        }
        refused
    }

    fn broken_rules(&self, kind: Kind, object: &Value, old: Option<&Value>) -> Vec<String> {
        let errors = self.with(kind, |_, rules| self.validator.validate_compiled(rules, object, old)).err();
        let describe = |error: kube_cel::ValidationError| {
            if error.field_path.is_empty() { error.message } else { format!("{}: {}", error.field_path, error.message) }
        };
        errors.into_iter().flat_map(|errors| errors.into_vec()).map(describe).collect()
    }

    fn with<T>(&self, kind: Kind, apply: impl FnOnce(&Value, &CompiledSchema) -> T) -> T {
        let mut kinds = self.kinds.borrow_mut();
        let (schema, rules) = kinds.entry(kind).or_insert_with(|| {
            let mut schema = crd::root_schema(kind);
            // The server drops the status of a new object, default and all, before it runs the rules.
            schema["properties"]["status"] = json!({"type": "object"});
            let rules = compile_schema(&schema);
            (schema, rules)
        });
        apply(schema, rules)
    }

    fn check(&self, schema: &Value, value: &mut Value, path: &str, problems: &mut Vec<String>) {
        let Some(expected) = schema["type"].as_str() else { return };
        // A whole number may be written 30.0.
        if let Some(whole) =
            value.as_f64().filter(|number| value.is_f64() && number.fract() == 0.0 && number.abs() < 9e15)
        {
            *value = json!(whole as i64);
        }
        let problem = match (expected, &mut *value) {
            ("object", Value::Object(members)) => {
                self.check_members(schema, members, path, problems);
                outside(members.len(), schema, "Properties", "entries")
            }
            ("array", Value::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.check(&schema["items"], item, &format!("{path}[{index}]"), problems);
                }
                outside(items.len(), schema, "Items", "entries").or_else(|| repeated(schema, items))
            }
            ("string", Value::String(text)) => {
                outside(text.chars().count(), schema, "Length", "characters").or_else(|| self.unmatched(schema, text))
            }
            ("integer", Value::Number(number)) => out_of_range(schema, number.as_i64()),
            ("boolean", Value::Bool(_)) => None,
            ("string", Value::Number(_) | Value::Bool(_)) => {
                Some(format!("it must be a string, but YAML reads it as {value}; put it in quotes"))
            }
            _ => Some(format!("it must be of type {expected}, but is {}", type_of(value))),
        };
        let choices = schema["enum"].as_array().filter(|choices| !choices.contains(value));
        let problem = problem.or(choices.map(|choices| format!("{value} is not one of {}", json!(choices))));
        problems.extend(problem.map(|problem| format!("{path}: {problem}")));
    }

    fn check_members(&self, schema: &Value, members: &mut Map<String, Value>, path: &str, problems: &mut Vec<String>) {
        let child = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        let known = schema["properties"].as_object();
        members.retain(|_, value| !value.is_null());
        for (name, default) in
            known.into_iter().flatten().filter_map(|(name, field)| Some((name, field.get("default")?)))
        {
            members.entry(name).or_insert_with(|| default.clone());
        }
        for (name, value) in members.iter_mut() {
            match (known, schema.get("additionalProperties")) {
                (_, Some(entry)) => self.check(entry, value, &child(name), problems),
                (Some(known), None) => match known.get(name) {
                    Some(field) => self.check(field, value, &child(name), problems),
                    None => problems.push(format!("{}: {}", child(name), unknown_field(name, known.keys()))),
                },
                (None, None) => {}
            }
        }
        let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let missing = required.filter(|name| !members.contains_key(*name));
        problems.extend(missing.map(|name| child(name) + MISSING));
        // The CRDs use `anyOf` only to require one of several fields.
        let choices =
            schema["anyOf"].as_array().into_iter().flatten().filter_map(|choice| choice["required"][0].as_str());
        let choices: Vec<_> = choices.collect();
        if !choices.is_empty() && !choices.iter().any(|name| members.contains_key(*name)) {
            problems.push(format!("{path}: give at least one of {}", choices.join(", ")));
        }
    }

    fn unmatched(&self, schema: &Value, text: &str) -> Option<String> {
        let pattern = schema["pattern"].as_str()?;
        let mut patterns = self.patterns.borrow_mut();
        let regex = patterns.entry(pattern.to_owned()).or_insert_with(|| Regex::new(pattern).ok()).as_ref()?;
        (!regex.is_match(text)).then(|| format!("{text:?} does not match {pattern}"))
    }
}

/// `measure` is how the schema's `min…` and `max…` end.
fn outside(size: usize, schema: &Value, measure: &str, unit: &str) -> Option<String> {
    let limit = |bound: &str| schema[format!("{bound}{measure}")].as_u64();
    match (limit("min"), limit("max")) {
        (Some(min), _) if (size as u64) < min => Some(format!("it has {size} {unit}, and needs at least {min}")),
        (_, Some(max)) if size as u64 > max => Some(format!("it has {size} {unit}, and takes at most {max}")),
        _ => None,
    }
}

fn out_of_range(schema: &Value, number: Option<i64>) -> Option<String> {
    let (lowest, highest) =
        if schema["format"] == "int32" { (i32::MIN.into(), i32::MAX.into()) } else { (i64::MIN, i64::MAX) };
    let range = schema["minimum"].as_i64().unwrap_or(lowest)..=schema["maximum"].as_i64().unwrap_or(highest);
    number
        .is_none_or(|number| !range.contains(&number))
        .then(|| format!("it must be a whole number from {} to {}", range.start(), range.end()))
}

fn repeated(schema: &Value, items: &[Value]) -> Option<String> {
    let key = schema["x-kubernetes-list-map-keys"][0].as_str()?;
    let mut seen = std::collections::HashSet::new();
    let duplicate = items.iter().filter_map(|item| item.get(key)).find(|value| !seen.insert(*value))?;
    Some(format!("two entries have the {key} {duplicate}"))
}

pub fn unknown_field(typed: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("there is no such field{}", suggestion(typed, known))
}

pub fn suggestion(typed: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let plain = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let likeness = |name: &str| (strsim::jaro_winkler(&plain(typed), &plain(name)) * 1000.0) as u32;
    let best =
        known.into_iter().max_by_key(|name| likeness(name.as_ref())).filter(|name| likeness(name.as_ref()) >= 800);
    best.map_or_else(String::new, |name| format!("; did you mean {}?", name.as_ref()))
}
