//! Generates the CustomResourceDefinitions from the Rust types.

use serde_json::{Value, json};

use super::{DeletionPolicy, GROUP, Kind, KindInfo, Status, VERSION, kind::schema, reference::EXTENSIONS, rules::rule};

pub fn definition(kind: Kind) -> Value {
    let info = kind.info();
    let mut names = json!({
        "kind": kind.name(),
        "listKind": format!("{kind}List"),
        "plural": kind.plural(),
        "singular": kind.name().to_lowercase(),
        "categories": ["settle"],
    });
    // The server drops an empty list, which Argo CD would show as a difference for ever.
    if !info.short_names.is_empty() {
        names["shortNames"] = json!(info.short_names);
    }
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": format!("{}.{GROUP}", kind.plural()),
            // Deleting a CRD deletes every object of its kind.
            "annotations": {
                "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
                "helm.sh/resource-policy": "keep",
                "kustomize.toolkit.fluxcd.io/prune": "disabled",
            },
        },
        "spec": {
            "group": GROUP,
            "names": names,
            "scope": if kind.is_namespaced() { "Namespaced" } else { "Cluster" },
            "versions": [{
                "name": VERSION,
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "additionalPrinterColumns": printer_columns(info),
                "schema": {"openAPIV3Schema": root_schema(kind)},
            }],
        },
    })
}

fn printer_columns(info: &KindInfo) -> Vec<Value> {
    let ready = |field: &str| format!(".status.conditions[?(@.type==\"Ready\")].{field}");
    let mut columns = vec![
        json!({"name": "Ready", "type": "string", "jsonPath": ready("status")}),
        json!({"name": "Reason", "type": "string", "jsonPath": ready("reason")}),
    ];
    for (name, column_type, field) in info.columns {
        columns.push(json!({"name": name, "type": column_type, "jsonPath": format!(".status.{field}")}));
    }
    columns.push(json!({"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}));
    columns.push(json!({"name": "Message", "type": "string", "jsonPath": ready("message"), "priority": 1}));
    columns
}

/// The schema of a whole object, as the CRD has it.
pub fn root_schema(kind: Kind) -> Value {
    let info = kind.info();
    let (mut spec, mut status) = ((info.spec_schema)(), schema::<Status>());
    make_structural(&mut spec);
    make_structural(&mut status);
    let mut root = json!({"type": "object", "description": spec["description"]});
    if let Some(Value::Object(fields)) = spec.get_mut("properties") {
        fields.values_mut().for_each(make_atomic);
    }
    if let Some(field) = spec.pointer_mut("/properties/deletionPolicy") {
        field["default"] = json!(if info.deletes_by_default { DeletionPolicy::Delete } else { DeletionPolicy::Retain });
    }
    // An object with no spec at all would dodge every rule on it.
    if info.is_spec_required {
        root["required"] = json!(["spec"]);
    } else {
        spec["default"] = json!({});
    }

    if let Some(Value::Object(fields)) = status.get_mut("properties") {
        let mut kept = [&["observedGeneration", "conditions", "pending"], info.status_fields].concat();
        kept.extend(info.columns.iter().map(|(_, _, field)| field));
        fields.retain(|name, _| kept.contains(&name.as_str()));
    }
    // Without these, kstatus calls an object healthy before the controller has seen it.
    status["default"] = json!({"observedGeneration": -1});
    status["properties"]["observedGeneration"]["default"] = json!(-1);

    let name_fits = rule(
        "size(self.metadata.name) <= 100",
        "metadata.name has at most 100 characters, so that it fits in the owner tag: shorten it",
    );
    root["x-kubernetes-validations"] = json!([vec![name_fits], (info.root_rules)()].concat());
    root["properties"] = json!({
        "apiVersion": {"type": "string"},
        "kind": {"type": "string"},
        "metadata": {"type": "object"},
        "spec": spec,
        "status": status,
    });
    root
}

/// Server-side apply of `{}` over a filled object is refused unless the object is atomic, and
/// `{}` is how several settings are declared empty.
fn make_atomic(field: &mut Value) {
    if field["type"] == "object" {
        field["x-kubernetes-map-type"] = json!("atomic");
    } else if field["x-kubernetes-list-type"] == "map" {
        // Where a keyed list was created empty, server-side apply leaves null when it removes the last entry.
        if field.get("minItems").is_none() {
            field["nullable"] = json!(true);
        }
        // Its entries are merged too.
        let fields = field.pointer_mut("/items/properties").and_then(Value::as_object_mut);
        fields.into_iter().flat_map(|fields| fields.values_mut()).for_each(make_atomic);
    }
}

fn make_structural(schema: &mut Value) {
    let Value::Object(members) = schema else { return };
    // The controller applies defaults: in the schema they would count as declared, and inside lists
    // they would show as differences in Argo CD. Without `nullable`, the server drops nulls.
    for member in ["default", "nullable", "title"].into_iter().chain(EXTENSIONS) {
        members.remove(member);
    }
    if let Some(Value::Array(choices)) = members.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    let is_open = match members.get("type") {
        None => true,
        Some(name) => {
            name == "object" && !members.contains_key("properties") && !members.contains_key("additionalProperties")
        }
    };
    if is_open {
        members.insert("x-kubernetes-preserve-unknown-fields".into(), json!(true));
    }
    if let Some(Value::Object(fields)) = members.get_mut("properties") {
        fields.values_mut().for_each(make_structural);
    }
    for member in ["items", "additionalProperties"] {
        members.get_mut(member).into_iter().for_each(make_structural);
    }
}
