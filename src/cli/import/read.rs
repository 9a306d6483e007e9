//! Finds a resource in one of the accounts at hand, and reads it into a spec.

use std::sync::Arc;

use anyhow::{anyhow, bail};
use jiff::Timestamp;
use serde_json::json;

use super::{link::Draft, owners, print};
use crate::{
    api::{Kind, Status, Tags, account::AwsAccountSpec},
    aws::{Arn, AwsError, Session},
    cli::{
        accounts::Accounts,
        output::remark,
        preview::{self, Stage},
        values::dns_label,
    },
    cluster::{ObjectKey, Store},
    kinds::Importable,
    plan::{Problem, Reader},
    reconcile::{Context, Request},
    resource::import::Located,
};

/// The namespace and name of the object that observes each resource.
const OBSERVER: &str = "import";

/// The name of an AwsAccount, or `None` for the caller's own identity.
pub type AccountName = Option<String>;

pub struct Source {
    context: Arc<Context>,
    pub accounts: Accounts,
}

impl Source {
    pub async fn connect(accounts: Accounts) -> anyhow::Result<Self> {
        let store = Arc::new(Store::default());
        // Who may read is for AWS to say, so each account admits the observer.
        for (name, account) in &accounts {
            let open =
                AwsAccountSpec { namespaces: vec![OBSERVER.into()], namespace_selector: None, ..account.clone() };
            let key = ObjectKey::FIRST.sibling(Kind::AwsAccount, name);
            store.put(preview::object(&key, &json!(open), &Status::default(), None, Stage::Applied));
        }
        let sessions = Arc::new(preview::connect(|sessions| sessions.for_command("import")).await?);
        Ok(Self { context: Arc::new(preview::context(OBSERVER, Tags::new(), store, &sessions)), accounts })
    }

    pub async fn session(&self, account: &AccountName, region: Option<&str>) -> anyhow::Result<Arc<Session>> {
        let account = account.as_ref().and_then(|name| self.accounts.get(name));
        let region = region.or(account.and_then(|account| account.region.as_deref()));
        self.context.session_as(account, region).await.map_err(|problem| anyhow!(problem.text(Reader::Import)))
    }

    /// Where to look for a resource that another one uses: beside its user first. A bucket's name does not say whose it is.
    pub fn candidates(&self, name: &str, of_user: &AccountName) -> Vec<AccountName> {
        let owner = Arn::parse(name).map(|arn| arn.account).filter(|account| !account.is_empty());
        let may_have_it =
            |role: &str| owner.is_none_or(|owner| Arn::parse(role).is_some_and(|role| role.account == owner));
        let others = self.accounts.iter().filter(|(_, account)| may_have_it(&account.role_arn));
        let others = others.map(|(name, _)| Some(name.clone())).chain([None]).filter(|other| other != of_user);
        [of_user.clone()].into_iter().chain(others).collect()
    }

    /// Looks in `region`, unless the name is an ARN that gives another.
    pub async fn locate(
        &self,
        resource: Importable,
        name: &str,
        account: &AccountName,
        region: &str,
    ) -> anyhow::Result<Option<Located>> {
        let region =
            Arn::parse(name).map(|arn| arn.region).filter(|region| dns_label(region).is_ok()).unwrap_or(region);
        resource.importer().1.locate(&self.session(account, Some(region)).await?, name).await.map_err(explain)
    }

    /// Observes the resource with an object that declares nothing, and asks each setting for its value.
    pub async fn read(
        &self,
        resource: Importable,
        located: Located,
        account: &AccountName,
        is_taken: impl Fn(&str) -> bool,
    ) -> anyhow::Result<Draft> {
        let ((kind, importer), mut spec) = (resource.importer(), located.identity.clone());
        spec["region"] = json!(located.region);
        account.iter().for_each(|name| spec["accountRef"] = json!({"name": name}));
        let mut observed = spec.clone();
        observed["observeOnly"] = json!(true);
        let (key, status) = (ObjectKey { kind, namespace: OBSERVER.into(), name: OBSERVER.into() }, Status::default());
        let request = Request::new(&self.context, &preview::object(&key, &observed, &status, None, Stage::Applied));
        let read = async |outcome: &mut _| importer.read(&request, outcome).await;
        let (status, imported) =
            preview::until_answered(&request, &status, Timestamp::now(), Reader::Import, read).await;
        if let Some(pending) = status.pending.first() {
            bail!(pending.message.clone());
        }
        imported.notes.iter().for_each(|text| remark("note", &format!("{} {text}", located.arn)));
        imported.fields.into_iter().for_each(|(field, value)| spec[field] = value);
        for warning in owners::take_out(&imported.tags, &mut spec) {
            remark("warning", &format!("{} {warning}", located.arn));
        }
        Ok(Draft { kind, name: print::object_name(&imported.known_as, is_taken), located, spec })
    }
}

/// Adds the advice that goes with an answer of AWS's.
pub fn explain(error: anyhow::Error) -> anyhow::Error {
    error
        .downcast::<AwsError>()
        .map_or_else(|other| other, |error| anyhow!(Problem::from_error("", &error).text(Reader::Import)))
}
