mod link;
mod owners;
mod print;
mod read;

use std::{
    collections::{BTreeSet, VecDeque},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{anyhow, bail};
use clap::ValueEnum;
use serde::Deserialize;

use self::{
    link::Draft,
    read::{AccountName, Source},
};
use super::{
    accounts::{self, Accounts},
    cluster,
    manifests::{self, Schemas},
    output::{self, remark},
    values::{dns_label, object_name},
};
use crate::{
    api::{Kind, account::AwsAccountSpec},
    kinds::Importable,
};

/// Print manifests for a bucket, key or trail that exists, and for those that it uses. It writes nothing.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  settle import trail org-cloudtrail > audit.yaml
  settle import key alias/app --adopt
  settle import bucket --all --region eu-west-1
  settle import trail org-cloudtrail --account-ref security --context prod")]
pub struct Import {
    /// The kind of resource.
    resource: Importable,

    /// A bucket's name, a key's id, ARN or alias, or a trail's name or ARN.
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    name: Option<String>,

    /// Import every resource of that kind in the region, going on past those that may not be read.
    #[arg(long)]
    all: bool,

    /// Write adopt: true instead of observeOnly: true, so that applying the manifests takes the resources over.
    #[arg(long)]
    adopt: bool,

    /// The region to look in. Default: the AwsAccount's, else that of AWS's standard configuration.
    #[arg(long, value_name = "NAME", value_parser = dns_label)]
    region: Option<String>,

    /// The namespace to write in the manifests. Default: none.
    #[arg(short, long, value_name = "NAME", value_parser = dns_label)]
    namespace: Option<String>,

    /// Read through this AwsAccount, and write it as the accountRef. It comes from --context or -f.
    #[arg(long, value_name = "NAME", value_parser = object_name)]
    account_ref: Option<String>,

    /// Take AwsAccounts from the cluster of this kubeconfig context. What the resource uses is looked for in each.
    #[arg(long, value_name = "NAME")]
    context: Option<String>,

    /// Take AwsAccounts from a file, a folder, or - for standard input. They win over the cluster's.
    #[arg(short = 'f', long = "filename", value_name = "PATH")]
    paths: Vec<PathBuf>,
}

/// A resource to read.
struct Wanted {
    resource: Importable,
    name: String,
    region: String,
    /// The accounts to try, in order.
    accounts: Vec<AccountName>,
    was_asked_for: bool,
}

/// What has been read so far.
#[derive(Default)]
struct Drafts {
    list: Vec<Draft>,
    arns: BTreeSet<String>,
    names: BTreeSet<(Kind, String)>,
}

impl Import {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let schemas = Schemas::default();
        let source = Source::connect(self.accounts(&schemas).await?).await?;
        let mut drafts = self.read_all(&source).await.inspect_err(|_| output::progress(""))?;
        output::progress("");
        self.note_on_accounts(&drafts, &source.accounts);
        link::by_reference(&mut drafts);
        for draft in drafts {
            let name = draft.name.clone();
            for (kind, manifest) in print::manifests(draft, self.adopt, self.namespace.as_deref()) {
                for problem in schemas.admit(kind, &mut manifest.clone()) {
                    remark("note", &format!("{kind} {name:?} needs an edit before it can be applied: {problem}"));
                }
                output::print(&print::yaml(&manifest)?)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    async fn accounts(&self, schemas: &Schemas) -> anyhow::Result<Accounts> {
        let mut accounts = Accounts::new();
        if let Some(loader) = cluster::connect_if_given(self.context.as_deref()).await?.map(cluster::Loader::new) {
            anyhow::ensure!(
                loader.read_accounts().await?,
                "the cluster's AwsAccounts may not be listed; give them with -f"
            );
            accounts = accounts::in_store(&loader.store());
        }
        let files = manifests::load(&self.paths, "default", schemas)?;
        for manifest in files.manifests.into_iter().filter(|manifest| manifest.key.kind == Kind::AwsAccount) {
            accounts.insert(manifest.key.name.into(), AwsAccountSpec::deserialize(manifest.spec)?);
        }
        match self.account_ref.as_ref().filter(|name| !accounts.contains_key(*name)) {
            Some(name) if self.context.is_none() && self.paths.is_empty() => {
                bail!("--account-ref needs the AwsAccount {name:?}: give --context, or its manifest with -f")
            }
            Some(name) => bail!("there is no AwsAccount {name:?}{}", manifests::suggestion(name, accounts.keys())),
            None => Ok(accounts),
        }
    }

    /// Says what would keep the manifests from working with the AwsAccounts that they name.
    fn note_on_accounts(&self, drafts: &[Draft], accounts: &Accounts) {
        let named: BTreeSet<_> = drafts.iter().filter_map(Draft::account).collect();
        let used = || accounts.iter().filter(|(name, _)| named.contains(*name));
        accounts::note_on_write_roles(used()).into_iter().for_each(|note| remark("note", &note));
        for (name, account) in used() {
            if self.adopt && !account.allow_adoption {
                remark("note", &format!("AwsAccount {name:?} needs allowAdoption before these objects can adopt"));
            }
            if let Some(own) =
                self.namespace.as_ref().filter(|own| account.admitted().contains(own, None) == Some(false))
            {
                remark("note", &format!("AwsAccount {name:?} does not admit the namespace {own:?} yet"));
            }
        }
    }

    /// Reads the resources that were asked for, and then those that they use.
    async fn read_all(&self, source: &Source) -> anyhow::Result<Vec<Draft>> {
        let session = source.session(&self.account_ref, self.region.as_deref()).await?;
        let mut names = match &self.name {
            Some(name) => vec![name.clone()],
            None => self.resource.importer().1.list(&session).await.map_err(|error| read::explain(error.into()))?,
        };
        names.sort();
        let (resource, accounts) = (self.resource, || vec![self.account_ref.clone()]);
        let asked_for =
            |name| Wanted { resource, name, region: session.region.clone(), accounts: accounts(), was_asked_for: true };
        let mut queue: VecDeque<_> = names.into_iter().map(asked_for).collect();
        let (mut drafts, mut tried, mut failures) = (Drafts::default(), BTreeSet::new(), 0);
        while let Some(wanted) = queue.pop_front() {
            if !tried.insert((wanted.resource, wanted.name.clone(), wanted.region.clone())) {
                continue;
            }
            let (title, is_named) =
                (format!("{} {:?}", wanted.resource, wanted.name), wanted.was_asked_for && !self.all);
            output::progress(&format!("Reading {title}"));
            match read_anywhere(source, &wanted, &drafts).await {
                Ok(Some(draft)) => {
                    queue.extend(used_by(&draft, source));
                    drafts.arns.insert(draft.located.arn.clone());
                    drafts.names.insert((draft.kind, draft.name.clone()));
                    drafts.list.push(draft);
                }
                Ok(None) if is_named => bail!("cannot import the {title}: AWS manages it, so Settle cannot"),
                Ok(None) => {}
                Err(error) if is_named => bail!("cannot import the {title}: {error}"),
                Err(error) => {
                    failures += usize::from(wanted.was_asked_for);
                    remark("note", &format!("{title} is left out: {error}"));
                }
            }
        }
        if drafts.list.is_empty() && failures > 0 {
            bail!("none of the {failures} could be read");
        }
        Ok(drafts.list)
    }
}

fn used_by(draft: &Draft, source: &Source) -> Vec<Wanted> {
    let wanted = |(kind, name): (Kind, String)| {
        let resource = *Importable::value_variants().iter().find(|other| other.importer().0 == kind)?;
        let (accounts, region) = (source.candidates(&name, &draft.account()), draft.located.region.clone());
        Some(Wanted { resource, name, region, accounts, was_asked_for: false })
    };
    draft.used().into_iter().filter_map(wanted).collect()
}

/// `None` for a resource that AWS manages, or that has been read under another name.
async fn read_anywhere(source: &Source, wanted: &Wanted, drafts: &Drafts) -> anyhow::Result<Option<Draft>> {
    let is_taken = |name: &str| drafts.names.contains(&(wanted.resource.importer().0, name.to_owned()));
    let mut causes = Vec::new();
    for account in &wanted.accounts {
        let result = match source.locate(wanted.resource, &wanted.name, account, &wanted.region).await {
            Ok(Some(located)) if !drafts.arns.contains(&located.arn) => {
                source.read(wanted.resource, located, account, is_taken).await.map(Some)
            }
            other => other.map(|_| None),
        };
        match (result, account) {
            (Ok(draft), _) => return Ok(draft),
            (Err(error), Some(name)) if wanted.accounts.len() > 1 => {
                causes.push(format!("through AwsAccount {name:?}, {error}"))
            }
            (Err(error), _) => causes.push(error.to_string()),
        }
    }
    Err(anyhow!(causes.join("; ")))
}
