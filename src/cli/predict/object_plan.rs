//! What a change does to one object, as `settle plan` reports it.

use serde::Serialize;
use serde_json::Value;

use super::rounds::Subject;
use crate::{
    api::{Kind, Pending, Reason, Status, Warning},
    cli::preview::Stage,
    cluster::ObjectKey,
    plan::ItemChange,
    reconcile::Preview,
};

/// Of several that apply, the last counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    None,
    /// An observed resource is not as the spec says.
    Differs,
    Change,
    Adopt,
    Create,
    /// The object is pruned, and what it has in AWS stays.
    Retain,
    Delete,
    Refuse,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectPlan {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
    /// `None` for an object that is only in the cluster.
    pub file: Option<String>,
    pub action: Action,
    pub arn: Option<String>,
    pub changes: Vec<ItemChange>,
    /// For a deletion, what would hold it.
    pub problems: Vec<Remark>,
    /// What `status.warnings` would have, and what the edit of the spec puts at risk.
    pub warnings: Vec<Warning>,
    /// Those of its warnings and its changes' that are the change's doing, each after its setting.
    pub added_warnings: Vec<String>,
    pub destroys: Vec<String>,
    /// The namespace and name of the new object that seems to take this one's place.
    pub renamed_to: Option<String>,
    pub notes: Vec<String>,
    /// Whether its resource is deleted, with nothing to hold that.
    #[serde(skip)]
    pub deletes: bool,
    /// Whether there was no such object before.
    #[serde(skip)]
    pub is_new: bool,
    #[serde(skip)]
    pub refused_edits: Vec<String>,
    #[serde(skip)]
    pub spec: Value,
    /// The rest of the status that it would have.
    #[serde(skip)]
    pub status: Status,
}

#[derive(Debug, Serialize)]
pub struct Remark {
    pub setting: String,
    pub reason: Reason,
    pub message: String,
}

/// How `added_warnings` has a warning.
pub fn title_of_warning(Warning { setting, message }: &Warning) -> String {
    format!("{setting}: {message}")
}

/// The same for the warning of a change, if it has one.
pub fn title_of_change(ItemChange { setting, item, warning, .. }: &ItemChange) -> Option<String> {
    Some(format!("{}: this {}", format!("{setting} {item}").trim_end(), (*warning)?))
}

impl ObjectPlan {
    pub(super) fn new(key: ObjectKey, file: Option<String>, subject: Subject) -> Self {
        let (was_deleted, is_new) = (subject.was_deleted(), subject.live.is_none());
        let Subject { spec, stage, is_retained, mut status, preview, .. } = subject;
        let (mut pending, mut warnings) = (std::mem::take(&mut status.pending), std::mem::take(&mut status.warnings));
        let mut notes = Vec::from_iter(preview.note.clone());
        if is_retained {
            (pending, warnings) = Default::default();
            notes.push("Only the object goes. AWS stays as it is.".into());
        }
        let action = match stage {
            Stage::Applied => of_applying(&preview, &pending),
            _ if is_retained || preview.spares => Action::Retain,
            _ => Action::Delete,
        };
        let Preview { changes, mut destroys, deletes, .. } = preview;
        // A deletion that is held before AWS is read still happens once the hold ends.
        if action == Action::Delete && destroys.is_empty() && notes.is_empty() {
            destroys.push(status.arn.clone().unwrap_or("whatever it has in AWS".into()));
            destroys.extend(
                (spec["forceDestroy"] == true).then(|| "all the data that depends on it, by forceDestroy".into()),
            );
        }
        if !destroys.is_empty() {
            let when = if pending.is_empty() || deletes { "" } else { ", once nothing holds that" };
            let what = status.arn.as_deref().unwrap_or("what it has in AWS");
            warnings.push(Warning::new("deletionPolicy", &format!("deleting the object deletes {what}{when}.")));
        }
        if action == Action::Delete && !key.kind.has_resource() && !pending.is_empty() {
            let message = "its statements go once nothing holds that, which may lift a Deny.";
            warnings.push(Warning::new("deletionPolicy", message));
        }
        notes.extend(was_deleted.then(|| "Its deletion has begun already, and no manifest undoes that.".into()));
        let remark = |Pending { setting, reason, message, .. }| Remark { setting, reason, message };
        Self {
            kind: key.kind,
            namespace: key.namespace.into(),
            name: key.name.into(),
            file,
            action,
            arn: status.arn.clone(),
            changes,
            problems: pending.into_iter().map(remark).collect(),
            warnings,
            added_warnings: Vec::new(),
            destroys,
            renamed_to: None,
            notes,
            deletes,
            is_new,
            refused_edits: Vec::new(),
            spec,
            status,
        }
    }

    /// Takes the rules by which the API server refuses the edit, each after its field.
    pub(super) fn refuse_edit(&mut self, rules: Vec<String>) {
        for rule in &rules {
            let (field, cause) = rule.split_once(": ").unwrap_or(("spec", rule));
            let message = format!(
                "{cause}. The API server refuses the whole edit, so none of it is planned. A tool that forces it \
                 through deletes the object first."
            );
            self.add_warning(Warning::new(field, &message));
        }
        (self.action, self.refused_edits) = (self.action.max(Action::Change), rules);
    }

    pub fn key(&self) -> ObjectKey {
        ObjectKey { kind: self.kind, namespace: self.namespace.as_str().into(), name: self.name.as_str().into() }
    }

    pub fn full_name(&self) -> String {
        self.key().full_name()
    }

    pub fn is_pruned(&self) -> bool {
        matches!(self.action, Action::Retain | Action::Delete)
    }

    /// Whether it is refused, or AWS has not answered what its deletion would do.
    pub fn has_failed(&self) -> bool {
        use Reason::*;
        let is_hold = |reason| matches!(reason, InUse | NotEmpty | Suspended | NotAllowed | WaitingForReference);
        self.action == Action::Refuse
            || self.is_pruned() && self.problems.iter().any(|problem| !is_hold(problem.reason))
    }

    /// Adds a warning that is the change's doing.
    pub(super) fn add_warning(&mut self, warning: Warning) {
        self.added_warnings.push(title_of_warning(&warning));
        self.warnings.push(warning);
    }
}

fn of_applying(preview: &Preview, pending: &[Pending]) -> Action {
    let because = |pending: &Pending| match pending.reason {
        // Neither has to do with what would be written.
        Reason::Suspended | Reason::NotDelivering => Action::None,
        Reason::Drifted => Action::Differs,
        _ => Action::Refuse,
    };
    let possible = [
        (!preview.changes.is_empty(), Action::Change),
        (preview.adopts, Action::Adopt),
        (preview.creates, Action::Create),
    ];
    let actions = possible.into_iter().filter(|(applies, _)| *applies).map(|(_, action)| action);
    actions.chain(pending.iter().map(because)).max().unwrap_or(Action::None)
}
