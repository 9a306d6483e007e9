//! Finds the pruned objects that a new one seems to replace.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Value, json};

use super::object_plan::{Action, ObjectPlan};
use crate::api::{Kind, Warning};

/// The fields that people change along with an object's name.
const NAMING: [&str; 8] =
    ["bucketName", "bucketNamePrefix", "trailName", "keyId", "aliases", "adopt", "exportTo", "deletionPolicy"];

/// A pruned or a new object: its position among the plans, and its spec.
type Candidate = (usize, Value);

pub fn mark(plans: &mut [ObjectPlan]) {
    let candidates = |is_chosen: fn(&ObjectPlan) -> bool| -> Vec<Candidate> {
        let chosen = plans.iter().enumerate().filter(|(_, plan)| is_chosen(plan));
        chosen.map(|(index, plan)| (index, without_names(plan.kind, plan.spec.clone()))).collect()
    };
    let mut pruned = candidates(|plan| plan.is_pruned() && plan.file.is_some());
    if pruned.is_empty() {
        return;
    }
    let mut new = candidates(|plan| plan.is_new && !plan.is_pruned());
    // From the strongest sign of a pair to the weakest.
    let signs: [fn(&ObjectPlan, &Value) -> Option<String>; 3] = [
        // A bucket that is another object's has a name, but no ARN.
        |plan, _| plan.status.bucket_name.clone().filter(|_| plan.kind.has_resource()).or(plan.arn.clone()),
        |plan, _| Some(plan.name.clone()),
        |_, spec| Some(spec.to_string()),
    ];
    let mut pairs = Vec::new();
    for sign in signs {
        let sign_of = |(index, spec): &Candidate| Some((plans[*index].kind, sign(&plans[*index], spec)?));
        let mut by_sign = BTreeMap::<_, VecDeque<_>>::new();
        for candidate in std::mem::take(&mut new) {
            by_sign.entry(sign_of(&candidate)).or_default().push_back(candidate);
        }
        pruned.retain(|old| {
            let found = sign_of(old).and_then(|sign| by_sign.get_mut(&Some(sign))?.pop_front());
            found.map(|(index, _)| pairs.push((old.0, index))).is_none()
        });
        new.extend(by_sign.into_values().flatten());
    }
    for kind in Kind::ALL {
        let [old, new] = [&pruned, &new].map(|all| Vec::from_iter(all.iter().filter(|one| plans[one.0].kind == kind)));
        if let ([old], [new]) = (&old[..], &new[..]) {
            pairs.extend(are_alike(&old.1, &new.1).then_some((old.0, new.0)));
        }
    }
    pairs.into_iter().for_each(|(old, new)| explain(plans, old, new));
}

/// A reference's target may have been renamed too.
fn without_names(kind: Kind, mut spec: Value) -> Value {
    for field in kind.references() {
        let references = field.parents(&mut spec).into_iter().filter_map(|parent| parent.get_mut(&field.name));
        references.for_each(|reference| *reference = json!({}));
    }
    spec.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, _| !NAMING.contains(&name.as_str())));
    spec
}

/// Whether at least half of the larger spec's fields are the same in both.
fn are_alike(one: &Value, other: &Value) -> bool {
    let Some((one, other)) = one.as_object().zip(other.as_object()) else { return false };
    2 * one.iter().filter(|(name, value)| other.get(*name) == Some(value)).count() >= one.len().max(other.len())
}

fn explain(plans: &mut [ObjectPlan], old: usize, new: usize) {
    let (old_name, new_name, action) = (plans[old].full_name(), plans[new].full_name(), plans[new].action);
    let is_taken_over = action != Action::Create && plans[new].arn.is_some() && plans[new].arn == plans[old].arn;
    plans[new].notes.push(format!("It looks like a rename of {old_name}."));
    let plan = &mut plans[old];
    plan.renamed_to = Some(new_name.clone());
    let (cause, first) = match plan.action {
        _ if plan.arn.is_none() || is_taken_over && plan.action == Action::Retain => {
            return plan.notes.push(format!("It looks like a rename to {new_name}."));
        }
        Action::Delete => ("pruning deletes this one", "first merge deletionPolicy: Retain, and then "),
        _ => ("this one is left behind", ""),
    };
    let message = format!(
        "this looks like a rename to {new_name}, but a resource does not follow a rename, and {cause}. To keep it, \
         {first}have the new object name it and take it over: with adopt in the same namespace, or else by a handover."
    );
    plan.add_warning(Warning::new("name", &message));
}
