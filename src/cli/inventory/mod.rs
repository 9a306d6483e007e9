mod entry;
mod survey;

use std::{collections::BTreeSet, process::ExitCode, sync::Arc};

use futures::{StreamExt, stream};
use serde_json::json;

use self::{entry::Entry, survey::Unread};
use super::{
    accounts::{self, Accounts},
    cluster, output, preview,
    values::dns_label,
};
use crate::{api::Tags, aws::Session, cluster::Store, reconcile::Context};

const WITHOUT_CLUSTER: &str = "Without --context, an orphan cannot be told from a managed resource, so all with this \
                               cluster's tag show as Managed. No AwsAccount is covered either.";
const WITHOUT_ACCOUNTS: &str = "The cluster's AwsAccounts may not be listed, so they are not covered.";
const SESSIONS_AT_ONCE: usize = 8;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

/// List buckets, keys and trails, and say whose each is. It writes nothing.
///
/// Each is Managed, Orphaned (it has this cluster's tag, and no object), OtherCluster or Unmanaged.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  settle inventory --cluster-name prod --context prod
  settle inventory --cluster-name prod --context prod --region eu-west-1 --region us-east-1 -o json")]
pub struct Inventory {
    /// The controller's --cluster-name.
    #[arg(long, env = "SETTLE_CLUSTER_NAME", value_name = "NAME", value_parser = dns_label)]
    cluster_name: String,

    /// The kubeconfig context of that cluster, for its objects and AwsAccounts.
    #[arg(long, value_name = "NAME")]
    context: Option<String>,

    /// A region to look in. Repeat it, or separate names with commas. Default: that of AWS's standard configuration,
    /// and those that each account's AwsAccount and objects are in.
    #[arg(long = "region", value_name = "NAME", value_delimiter = ',', value_parser = dns_label)]
    regions: Vec<String>,

    /// The form of the list.
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,
}

impl Inventory {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let loader = cluster::connect_if_given(self.context.as_deref()).await?.map(cluster::Loader::new);
        let store = loader.as_ref().map(cluster::Loader::store).unwrap_or_default();
        let mut notes = Vec::new();
        match &loader {
            Some(loader) => {
                notes.extend((!loader.read_accounts().await?).then(|| WITHOUT_ACCOUNTS.to_owned()));
                // The objects say which regions to look in.
                if self.regions.is_empty() {
                    loader.read_namespace("").await?;
                }
            }
            None => notes.push(WITHOUT_CLUSTER.to_owned()),
        }
        let accounts = accounts::in_store(&store);
        notes.extend(accounts::note_on_write_roles(accounts.iter()));

        let sessions = Arc::new(preview::connect(|sessions| sessions.for_command("inventory")).await?);
        let context = preview::context(&self.cluster_name, Tags::new(), store.clone(), &sessions);
        let (sessions, mut unread) = self.sessions(&context, &accounts).await;
        let survey = survey::survey(&sessions).await;
        unread.extend(survey.unread);
        unread.sort();
        unread.dedup();
        let mut entries: Vec<_> = survey.found.into_iter().map(|found| Entry::new(found, &self.cluster_name)).collect();
        entries.sort();
        if let Some(loader) = &loader {
            notes.extend(find_orphans(&mut entries, loader, &store).await?);
        }

        let regions: BTreeSet<_> = sessions.iter().map(|session| session.region.as_str()).collect();
        if self.regions.is_empty() {
            let regions = Vec::from_iter(regions.iter().copied()).join(", ");
            notes.push(format!("Only {regions} is covered. Give --region for others."));
        }
        let summary = entry::summary(&entries);
        match self.output {
            Format::Table => {
                output::print(&entry::table(&entries))?;
                unread.iter().for_each(|Unread { what, cause }| {
                    output::remark("warning", &format!("cannot read {what}: {cause}"))
                });
                [summary].iter().chain(&notes).for_each(|note| output::remark("note", note));
            }
            Format::Json => {
                let all = json!({"resources": entries, "unread": unread, "summary": summary, "notes": notes});
                output::print(&format!("{all:#}\n"))?;
            }
        }
        anyhow::ensure!(survey.lists > 0, "nothing could be listed");
        Ok(ExitCode::SUCCESS)
    }

    /// One for each region of the caller's own identity and of each AwsAccount, and those that cannot be had.
    async fn sessions(&self, context: &Context, accounts: &Accounts) -> (Vec<Arc<Session>>, Vec<Unread>) {
        let mut wanted = BTreeSet::new();
        for name in [None].into_iter().chain(accounts.keys().cloned().map(Some)) {
            let of_account = name.as_ref().and_then(|name| accounts.get(name)?.region.as_deref());
            let defaults = context.sessions.default_region().into_iter().chain(of_account).map(str::to_owned);
            let regions = if self.regions.is_empty() { defaults.collect() } else { self.regions.clone() };
            wanted.extend(regions.into_iter().map(|region| (name.clone(), region)));
        }
        for object in context.store.filter(|object| self.regions.is_empty() && object.arn.is_some()) {
            let name = object.common().account_ref.map(|account| account.name);
            let is_known = name.as_ref().is_none_or(|name| accounts.contains_key(name));
            wanted.extend(object.status().region.filter(|_| is_known).map(|region| (name, region)));
        }

        let open = async |(name, region): (Option<String>, String)| {
            let session = context.session_as(name.as_ref().and_then(|name| accounts.get(name)), Some(&region)).await;
            let what = name.map_or("the caller's own account".into(), |name| format!("AwsAccount {name:?}"));
            session.map_err(|problem| Unread::new(what, &problem))
        };
        let opened: Vec<_> = stream::iter(wanted).map(open).buffered(SESSIONS_AT_ONCE).collect().await;
        let (mut sessions, mut unread) = (Vec::new(), Vec::new());
        opened.into_iter().for_each(|result| result.map_or_else(|one| unread.push(one), |one| sessions.push(one)));
        (sessions, unread)
    }
}

/// The cluster is read after AWS, so that an object which came meanwhile does not pass for missing. It returns
/// a note on the namespaces that may not be listed.
async fn find_orphans(
    entries: &mut [Entry],
    loader: &cluster::Loader,
    store: &Store,
) -> anyhow::Result<Option<String>> {
    let mut unlisted = BTreeSet::new();
    if !loader.read_namespace("").await? {
        let named: BTreeSet<_> = entries.iter().filter_map(Entry::object).map(|key| key.namespace).collect();
        // Anybody who may tag a resource can put any text in its owner tag.
        for namespace in named.into_iter().filter(|name| dns_label(name).is_ok()) {
            if !loader.read_namespace(&namespace).await? {
                unlisted.insert(namespace.to_string());
            }
        }
    }
    entries.iter_mut().for_each(|entry| entry.check_object(store, &unlisted));
    let names = Vec::from_iter(unlisted).join(", ");
    let note = format!("The objects in these namespaces may not be listed, so their orphans show as Managed: {names}.");
    Ok((!names.is_empty()).then_some(note))
}
