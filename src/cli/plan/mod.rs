mod diff;
mod render;
mod rounds;

use std::{io::IsTerminal, path::PathBuf, process::ExitCode, sync::Arc};

use anyhow::{Context, bail};
use kube::config::KubeConfigOptions;

use self::render::Format;
use super::{
    installation::{Installation, dns_label},
    manifests::{self, Manifest, Schemas},
    preview,
};
use crate::cluster::{Cluster, Connection, Store};

const WITHOUT_CLUSTER: &str = "Without --context, the plan cannot show resets of settings that were removed from a spec, \
                               and takes the statements of objects outside these files for undeclared ones.";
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

    /// Also read the cluster of this kubeconfig context, to show resets and the statements of other objects.
    #[arg(long, value_name = "NAME")]
    context: Option<String>,

    /// The form of the plan.
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

impl Plan {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let connection = match &self.context {
            Some(context) => {
                Some(connect(context).await.with_context(|| format!("cannot use the context {context:?}"))?)
            }
            None => None,
        };
        let client = connection.as_ref().map(Connection::client);
        let namespace =
            self.namespace.as_deref().or(client.as_ref().map(kube::Client::default_namespace)).unwrap_or("default");
        let schemas = Schemas::default();
        let manifests = manifests::load(&self.paths, namespace, &schemas)?;
        let store = Arc::new(Store::default());
        let mut notes = Vec::new();
        match connection {
            Some(connection) => read_cluster(connection, &store, &manifests, &schemas).await?,
            None => notes.push(WITHOUT_CLUSTER),
        }

        let objects = if manifests.iter().any(|manifest| manifest.key.kind.is_namespaced()) {
            let default_tags = self.installation.default_tags();
            rounds::all(&preview::context(self.installation.cluster_name, default_tags, store).await?, &manifests)
                .await?
        } else {
            notes = vec![NO_OBJECTS];
            Vec::new()
        };
        let has_colour =
            std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        super::output::print(&render::plan(&objects, &notes, self.output, has_colour))?;
        Ok(ExitCode::from(objects.iter().map(|object| object.action).max().map_or(0, rounds::Action::exit_code)))
    }
}

async fn connect(context: &str) -> anyhow::Result<Connection> {
    let options = KubeConfigOptions { context: Some(context.to_owned()), ..KubeConfigOptions::default() };
    Ok(Connection::to(kube::Config::from_kubeconfig(&options).await?)?)
}

async fn read_cluster(
    connection: Connection,
    store: &Arc<Store>,
    manifests: &[Manifest],
    schemas: &Schemas,
) -> anyhow::Result<()> {
    let mut namespaces: Vec<_> =
        manifests.iter().map(|manifest| manifest.key.namespace.clone()).filter(|name| !name.is_empty()).collect();
    crate::setting::as_set(&mut namespaces);
    if !namespaces.is_empty() {
        let cluster = Cluster::new(connection, namespaces, store.clone());
        cluster.read_once().await.map_err(super::connect::explain_list_failure)?;
    }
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
