//! CEL rules that several fields share. All rules keep to standard CEL, so that they can be evaluated offline.

use serde_json::{Value, json};

/// On a spec: the resource exists already, so Settle's defaults and AWS's rules for new resources do not apply.
pub const EXISTING: &str = "((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly))";

pub const REGION_PATTERN: &str = r"^[a-z]{2,4}(-[a-z]+)+-[0-9]+$";
pub const NAMESPACE_PATTERN: &str = "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$";
pub const ACCOUNT_PATTERN: &str = "^[0-9]{12}$";
pub const IP_ADDRESS: &str = "^[0-9]+([.][0-9]+){3}$";

pub fn rule(rule: &str, message: &str) -> Value {
    json!({"rule": rule, "message": message})
}

/// The rule sits on the parent, since one on the field could be dodged by removing the field.
pub fn fixed(field: &str) -> Value {
    rule(
        &format!(
            "has(self.{field}) == has(oldSelf.{field}) && (!has(self.{field}) || self.{field} == oldSelf.{field})"
        ),
        &format!("{field} is fixed at creation: restore it, or create a new object"),
    )
}

pub fn not_both(first: &str, second: &str) -> Value {
    rule(&format!("!(has(self.{first}) && has(self.{second}))"), &format!("give {first} or {second}, not both"))
}

pub fn exactly_one(first: &str, second: &str) -> Value {
    rule(&format!("has(self.{first}) != has(self.{second})"), &format!("give exactly one of {first} and {second}"))
}

/// An expression: the list or map at this path has an entry.
pub fn filled(path: &str) -> String {
    format!("(has({path}) && size({path}) > 0)")
}

/// The rules of `Common`, and then a kind's own.
pub fn with_common(own: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let common = [
        fixed("region"),
        fixed("accountRef"),
        rule(
            "!(has(self.adopt) && self.adopt && has(self.observeOnly) && self.observeOnly)",
            "adopt writes and observeOnly never does: set one of them",
        ),
    ];
    common.into_iter().chain(own).collect()
}

/// Two rules for the root of an object, which together refuse a spec that newly breaks `holds`, an
/// expression about `SPEC`. An object that an earlier release admitted can still be edited and deleted.
///
/// The API server's own ratcheting would not do: Kubernetes 1.29 has none, and it lets nothing else in
/// the same list be edited. Only an object that is being created has no status, which has a default.
pub fn ratcheted(holds: &str, message: &str) -> [Value; 2] {
    let [new, old] = ["self.spec", "oldSelf.spec"].map(|spec| holds.replace("SPEC", spec));
    [rule(&format!("has(self.status) || ({new})"), message), rule(&format!("({new}) || !({old})"), message)]
}
