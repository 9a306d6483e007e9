//! The CRDs as JSON Schema, for editors and kubeconform. It cannot express their CEL rules.

use serde_json::{Value, json};

use super::{GROUP, Kind, VERSION, crd};

pub fn of(kind: Kind) -> Value {
    let mut schema = crd::root_schema(kind);
    let required = schema["required"].as_array().into_iter().flatten().cloned();
    schema["required"] = ["apiVersion", "kind", "metadata"].map(Value::from).into_iter().chain(required).collect();
    convert(&mut schema);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!(kind);
    schema["properties"]["apiVersion"]["enum"] = json!([format!("{GROUP}/{VERSION}")]);
    schema["properties"]["kind"]["enum"] = json!([kind]);
    schema
}

fn convert(schema: &mut Value) {
    let Value::Object(members) = schema else { return };
    // A validator knows neither Kubernetes' extensions nor OpenAPI's.
    members.retain(|name, value| {
        !name.starts_with("x-") && name != "nullable" && (name != "format" || value == "date-time")
    });
    for member in ["items", "additionalProperties"] {
        members.get_mut(member).into_iter().for_each(convert);
    }
    let required = members.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let Some(Value::Object(fields)) = members.get_mut("properties") else { return };
    for (name, field) in fields {
        convert(field);
        // The API server drops a field that is null, which is what a template often leaves.
        if !required.contains(&json!(name)) && !field["type"].is_null() {
            field["type"] = json!([field["type"], "null"]);
            field
                .get_mut("enum")
                .and_then(Value::as_array_mut)
                .into_iter()
                .for_each(|choices| choices.push(Value::Null));
        }
    }
    // kubectl refuses an unknown field too.
    members.entry("additionalProperties").or_insert(json!(false));
}
