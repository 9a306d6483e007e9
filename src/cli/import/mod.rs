mod link;
mod print;

use std::{
    collections::{BTreeSet, VecDeque},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{anyhow, bail};
use clap::ValueEnum;
use jiff::Timestamp;
use serde_json::json;

use self::link::Draft;
use super::{installation::dns_label, manifests::Schemas, preview};
use crate::{
    api::{Status, Tags},
    aws::{Arn, AwsError, Session},
    cluster::ObjectKey,
    kinds::Importable,
    plan::{Problem, Reader},
    reconcile::{Context, Request},
    resource::import::Located,
};

/// Print manifests for a bucket, key or trail that exists, and for those that it uses. It writes nothing.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  settle import trail org-cloudtrail > audit.yaml
  settle import key alias/app --adopt
  settle import bucket --all --region eu-west-1")]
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

    /// The region to look in. Default: that of AWS's standard configuration.
    #[arg(long, value_name = "NAME", value_parser = dns_label)]
    region: Option<String>,

    /// The namespace to write in the manifests. Default: none.
    #[arg(short, long, value_name = "NAME", value_parser = dns_label)]
    namespace: Option<String>,
}

impl Import {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let context = preview::context("import".into(), Tags::new(), Arc::default()).await?;
        let mut drafts = self.read_all(&context).await.inspect_err(|_| preview::progress(""))?;
        preview::progress("");
        link::by_reference(&mut drafts);
        let schemas = Schemas::default();
        for draft in drafts {
            let name = draft.name.clone();
            for (kind, manifest) in print::manifests(draft, self.adopt, self.namespace.as_deref()) {
                for problem in schemas.admit(kind, manifest.clone()).err().unwrap_or_default() {
                    note(&format!("{kind} {name:?} needs an edit before it can be applied: {problem}"));
                }
                super::output::print(&print::yaml(&manifest)?)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Reads the resources that were asked for, and then those that they use.
    async fn read_all(&self, context: &Arc<Context>) -> anyhow::Result<Vec<Draft>> {
        let session = session_in(context, self.region.as_deref()).await?;
        let mut names = match &self.name {
            Some(name) => vec![name.clone()],
            None => self.resource.importer().1.list(&session).await.map_err(|error| explain(error.into()))?,
        };
        names.sort();
        let mut wanted: VecDeque<_> =
            names.into_iter().map(|name| (self.resource, name, session.region.clone(), true)).collect();
        let (mut drafts, mut tried, mut failures) = (Vec::<Draft>::new(), BTreeSet::new(), 0);
        while let Some((resource, name, region, was_asked_for)) = wanted.pop_front() {
            if !tried.insert((resource, name.clone(), region.clone())) {
                continue;
            }
            let title = format!("{resource} {name:?}");
            preview::progress(&format!("Reading {title}"));
            let draft = match locate(context, resource, &name, &region).await {
                Ok(Some(located)) if drafts.iter().all(|draft| draft.located.arn != located.arn) => {
                    read(context, resource, located, &drafts).await
                }
                Ok(None) if was_asked_for && !self.all => Err(anyhow!("AWS manages it, so Settle cannot")),
                Ok(_) => continue,
                Err(error) => Err(error),
            };
            match draft {
                Ok(draft) => {
                    for (kind, name) in draft.used() {
                        let resource = Importable::value_variants().iter().find(|other| other.importer().0 == kind);
                        wanted.extend(resource.map(|resource| (*resource, name, draft.located.region.clone(), false)));
                    }
                    drafts.push(draft);
                }
                Err(error) if was_asked_for && !self.all => bail!("cannot import the {title}: {error}"),
                Err(error) => {
                    failures += usize::from(was_asked_for);
                    note(&format!("{title} is left out: {error}"));
                }
            }
        }
        if drafts.is_empty() && failures > 0 {
            bail!("none of the {failures} could be read");
        }
        Ok(drafts)
    }
}

fn note(text: &str) {
    preview::progress("");
    eprintln!("note: {}", text.replace(char::is_control, " "));
}

async fn session_in(context: &Context, region: Option<&str>) -> anyhow::Result<Arc<Session>> {
    context.session_as(None, region).await.map_err(|problem| anyhow!(problem.text(Reader::Import)))
}

/// Adds the advice that goes with an answer of AWS's.
fn explain(error: anyhow::Error) -> anyhow::Error {
    error
        .downcast::<AwsError>()
        .map_or_else(|other| other, |error| anyhow!(Problem::from_error("", &error).text(Reader::Import)))
}

/// Looks in `region`, unless the name is an ARN that gives another.
async fn locate(context: &Context, resource: Importable, name: &str, region: &str) -> anyhow::Result<Option<Located>> {
    let region = Arn::parse(name).map(|arn| arn.region).filter(|region| dns_label(region).is_ok()).unwrap_or(region);
    resource.importer().1.locate(&session_in(context, Some(region)).await?, name).await.map_err(explain)
}

/// Observes the resource with an object that declares nothing, and asks each setting for its value.
async fn read(
    context: &Arc<Context>,
    resource: Importable,
    located: Located,
    others: &[Draft],
) -> anyhow::Result<Draft> {
    let ((kind, importer), mut spec) = (resource.importer(), located.identity.clone());
    spec["region"] = json!(located.region);
    let mut observed = spec.clone();
    observed["observeOnly"] = json!(true);
    let (key, status) = (ObjectKey { kind, namespace: "import".into(), name: "import".into() }, Status::default());
    let request = Request::new(context, &preview::object(&key, &observed, &status, None));
    let read = async |outcome: &mut _| importer.read(&request, outcome).await;
    let (status, imported) = preview::until_answered(&request, &status, Timestamp::now(), Reader::Import, read).await;
    if let Some(pending) = status.pending.first() {
        bail!(pending.message.clone());
    }
    imported.notes.iter().for_each(|text| note(&format!("{} {text}", located.arn)));
    imported.fields.into_iter().for_each(|(field, value)| spec[field] = value);
    let is_taken = |name: &str| others.iter().any(|other| other.kind == kind && other.name == name);
    Ok(Draft { kind, name: print::object_name(&imported.known_as, is_taken), located, spec })
}
