mod diff;
mod render;
mod rounds;

use std::{io::IsTerminal, path::PathBuf, process::ExitCode, sync::Arc};

use anyhow::bail;

use self::render::Format;
use super::{
    cluster,
    installation::{Installation, dns_label},
    manifests::{self, Files, Manifest, Schemas},
    preview,
};
use crate::{
    api::{Kind, Namespaces},
    cluster::Store,
};

const WITHOUT_CLUSTER: &str = "Without --context, the plan cannot show resets of settings that were removed from a spec, \
                               and takes the statements of objects outside these files for undeclared ones.";
const WITHOUT_LABELS: &str = "The labels of some namespaces are not known, so every selector is taken to match them. \
                              Add their Namespace manifests to the files.";
const NO_OBJECTS: &str = "The files hold no Bucket, BucketPolicy, KmsKey or OrgTrail.";

/// Show what applying manifests would change in AWS. It writes nothing.
///
/// Exits with 0 when nothing would change, 2 when something would, and 1 on an error or a refusal.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  settle plan --cluster-name prod -n security -f audit-trail.yaml
  kustomize build overlays/prod | settle plan --cluster-name prod --context prod -f - -o markdown")]
pub struct Plan {
    /// A file, a folder of YAML and JSON files, or - for standard input. Objects of other kinds are skipped.
    #[arg(short = 'f', long = "filename", value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    installation: Installation,

    /// The namespace of objects that name none. It is part of owner tags and generated names. Default: the context's, else default.
    #[arg(short, long, value_name = "NAME", value_parser = dns_label)]
    namespace: Option<String>,

    /// Also read the cluster of this kubeconfig context, for its Baselines, resets and the statements of other objects.
    #[arg(long, value_name = "NAME")]
    context: Option<String>,

    /// The form of the plan.
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

impl Plan {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let connection = match &self.context {
            Some(context) => Some(cluster::connect(context).await?),
            None => None,
        };
        let schemas = Schemas::default();
        let files =
            manifests::load(&self.paths, &cluster::default_namespace(self.namespace, connection.as_ref()), &schemas)?;
        let (store, manifests) = (Arc::new(Store::assuming_selected()), &files.manifests);
        let mut notes = Vec::new();
        let has_work = manifests.iter().any(|manifest| manifest.key.kind != Kind::AwsAccount);
        match connection.filter(|_| has_work) {
            Some(connection) => {
                let mut reader = cluster::Reader::new(connection, &store);
                reader.read_all(&files).await?;
                notes.extend(reader.notes);
                check_edits(&store, manifests, &schemas)?;
            }
            None => {
                cluster::apply_labels(&files, &store);
                notes.push(if has_work { WITHOUT_CLUSTER } else { NO_OBJECTS });
            }
        }

        let mut objects = Vec::new();
        if has_work {
            let default_tags = self.installation.default_tags();
            let context = preview::context(self.installation.cluster_name, default_tags, store.clone()).await?;
            objects = rounds::all(&context, manifests).await?;
        }
        notes.extend(has_assumed_labels(&files, &store).then_some(WITHOUT_LABELS));
        let has_colour =
            std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        super::output::print(&render::plan(&objects, &notes, self.output, has_colour))?;
        Ok(ExitCode::from(objects.iter().map(|object| object.action).max().map_or(0, rounds::Action::exit_code)))
    }
}

/// Whether a Baseline or a `sharedWith` has a selector that could not be checked.
fn has_assumed_labels(files: &Files, store: &Store) -> bool {
    let unknown: Vec<_> =
        files.namespaces_in_use().into_iter().filter(|name| store.namespace_labels(name).is_none()).collect();
    store.all().iter().filter(|object| object.key.kind != Kind::AwsAccount).any(|object| {
        let own: Namespaces = object.readable_spec();
        let mut scopes = object.shares.iter().map(|share| &share.with).chain([&own]);
        scopes.any(|scope| {
            unknown.iter().any(|name| **name != object.key.namespace && scope.contains(name, None).is_none())
        })
    })
}

fn check_edits(store: &Store, manifests: &[Manifest], schemas: &Schemas) -> anyhow::Result<()> {
    let refusals = manifests.iter().flat_map(|manifest| {
        let live = store.get(&manifest.key).and_then(|live| live.spec().ok());
        let refused =
            live.map(|live| schemas.refused_edits(manifest.key.kind, &manifest.key.name, &live, &manifest.spec));
        refused.into_iter().flatten().map(|problem| manifest.locate(&problem))
    });
    let refusals: Vec<_> = refusals.collect();
    if !refusals.is_empty() {
        bail!(refusals.join("\n"));
    }
    Ok(())
}
