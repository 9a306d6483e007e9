use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::state::RESTORED;
use crate::{
    aws::{AwsError, ErrorKind, Optional, all_pages, call},
    kinds::kms_key::{
        LiveKey,
        api::KmsApi,
        identity::{ALIAS_PREFIX, ALIASES},
    },
    plan::{Change, Intent, Items, Label, Plannable, Refusals},
    reconcile::{Imported, Journal, Outcome, Permissions},
    setting::{Build, ErasedSetting},
};

pub struct Aliases(Arc<LiveKey>);

impl Build for Aliases {
    type Live = LiveKey;

    const PERMISSIONS: Permissions =
        Permissions::new(&["kms:ListAliases"], &["kms:CreateAlias", "kms:UpdateAlias", "kms:DeleteAlias"]);

    async fn build(live: Arc<LiveKey>, _: &mut Outcome) -> (Self, Intent) {
        let own = (!live.spec.common.observe_only).then(|| live.identity.alias.clone());
        let wanted: Items = declared(&live).chain(own).map(|name| (name, json!(true))).collect();
        (Self(live), if wanted.is_empty() { Intent::Undeclared } else { Intent::of(wanted) })
    }
}

pub fn declared(live: &LiveKey) -> impl Iterator<Item = String> {
    live.spec.aliases.iter().map(|name| format!("alias/{}", name.strip_prefix("alias/").unwrap_or(name)))
}

impl Plannable for Aliases {
    fn name(&self) -> &'static str {
        ALIASES
    }

    /// The alias of the object that had the key before this one adopted it.
    fn evicts(&self, name: &str, _: &Value) -> bool {
        name.starts_with(ALIAS_PREFIX) && !self.0.spec.common.observe_only
    }

    fn needs(&self) -> &[&'static str] {
        RESTORED
    }

    fn label(&self, name: &str) -> Label {
        Label::Name(name.to_owned())
    }
}

#[async_trait]
impl ErasedSetting for Aliases {
    async fn read(&self) -> Result<Items, AwsError> {
        let page = |marker| async move {
            call!(self.0.session, kms.list_aliases().key_id(&self.0.id).limit(100).set_marker(marker))
                .map(|page| (page.aliases, page.next_marker))
        };
        Ok(all_pages(page).await?.into_iter().filter_map(|alias| Some((alias.alias_name?, json!(true)))).collect())
    }

    async fn write(&self, change: &Change, _: &mut Journal) -> Result<Refusals, AwsError> {
        let mut refusals = Refusals::new();
        // Removals go first, to make room.
        let (added, removed): (Vec<_>, Vec<_>) = change.due.iter().partition(|name| change.goal.contains_key(*name));
        for name in removed {
            refusals.extend(remove(&self.0, name).await.err().map(|error| (name.clone(), error)));
        }
        for name in added {
            refusals.extend(add(&self.0, name).await.err().map(|error| (name.clone(), error)));
        }
        Ok(refusals)
    }

    fn import(&self, seen: Items, into: &mut Imported) {
        let names: Vec<_> = seen.into_keys().filter(|name| !name.starts_with(ALIAS_PREFIX)).collect();
        into.fields.extend((!names.is_empty()).then(|| (ALIASES.to_owned(), json!(names))));
    }
}

async fn add(live: &LiveKey, name: &str) -> Result<(), AwsError> {
    if live.session.create_alias(name, &live.id).await.unless(ErrorKind::Exists)?.is_some() {
        return Ok(());
    }
    let taken = |key: &str| {
        let message = format!("{name} points to {key}, and Settle does not take an alias from another key.");
        Err(AwsError::new(ErrorKind::NameTaken, message))
    };
    match live.session.describe(name).await.unless(ErrorKind::Denied)? {
        Some(holder) if holder.id == live.id => Ok(()),
        Some(holder) => taken(&holder.arn),
        None => taken("a key that Settle may not read"),
    }
}

/// DeleteAlias does not name the key, so the alias is first checked to be still this key's.
async fn remove(live: &LiveKey, name: &str) -> Result<(), AwsError> {
    // This key can be described, so one that cannot is another.
    let holder =
        live.session.describe(name).await.unless(ErrorKind::NotFound).absent_on("AccessDeniedException")?.flatten();
    if holder.is_some_and(|holder| holder.id == live.id) {
        call!(live.session, kms.delete_alias().alias_name(name)).unless(ErrorKind::NotFound)?;
    }
    Ok(())
}

/// Frees the declared aliases of a key that is pending deletion. Settle's own stays, so that
/// applying the object again finds the key and restores it.
pub async fn free(live: &LiveKey, journal: &mut Journal) -> Result<(), AwsError> {
    let recorded = journal.status.ledger.settings.get(ALIASES).into_iter().flat_map(|items| items.keys().cloned());
    for name in declared(live).chain(recorded).filter(|name| *name != live.identity.alias).collect::<BTreeSet<_>>() {
        remove(live, &name).await?;
        // If the key is restored after all, the missing alias is no drift.
        journal.ledger_of(ALIASES).remove(&name);
    }
    Ok(())
}
