mod diff;
mod markdown;
mod render;

use std::{
    collections::BTreeSet,
    io::IsTerminal,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Context, ensure};
use serde_json::json;

use super::{
    accounts, cluster,
    installation::Installation,
    manifests::{self, Files, Schemas},
    output,
    predict::{Action, Change, ObjectPlan, Prediction, Snapshot, predict},
    preview,
    values::dns_label,
};
use crate::{
    api::{Kind, Namespaces},
    aws::offline::{self, UNKNOWN_ACCOUNT, UNKNOWN_REGION},
    cluster::Store,
    plan::Reader,
};

const WITH_NEITHER: &str = "Without --context, the plan cannot show resets of settings that were removed from a spec, \
                            unless it has --base.";
const WITHOUT_CLUSTER: &str = "The plan knows no object outside these files. It takes their statements for undeclared \
                               ones, and a deletion that waits for one may not be held at all.";
const WITHOUT_BASE: &str = "Without --base, the plan cannot show deletions.";
const WITHOUT_LABELS: &str = "The labels of some namespaces are not known, so every selector is taken to match them. \
                              Add their Namespace manifests to the files.";
const NO_OBJECTS: &str = "The files hold no Bucket, BucketPolicy, KmsKey or OrgTrail.";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

/// Show what applying and pruning manifests would change in AWS. It writes nothing.
///
/// Exits with 0 when nothing would change, 2 when something would, and 1 on an error or a refusal.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  settle plan --cluster-name prod -n security -f audit-trail.yaml
  settle plan --cluster-name prod --base main/manifests -f manifests --strict
  kustomize build overlays/prod | settle plan --cluster-name prod --context prod -f - -o markdown")]
pub struct Plan {
    /// A file, a folder of YAML and JSON files, or - for standard input. Objects of other kinds are skipped.
    #[arg(short = 'f', long = "filename", value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The manifests as they were before the change, in any form that -f takes. Objects that only they have are pruned.
    #[arg(long, value_name = "PATH")]
    base: Vec<PathBuf>,

    #[command(flatten)]
    installation: Installation,

    /// The namespace of objects that name none. It is part of owner tags and generated names. Default: the context's, else default.
    #[arg(short, long, value_name = "NAME", value_parser = dns_label)]
    namespace: Option<String>,

    /// Also read the cluster of this kubeconfig context, for its Baselines, resets and the statements of other objects.
    #[arg(long, value_name = "NAME")]
    context: Option<String>,

    /// Exit with 1 if the change adds a warning.
    #[arg(long)]
    strict: bool,

    /// The form of the plan.
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,

    /// The size that Markdown is shortened to, so that it fits in a comment on GitHub. 0 is no limit.
    #[arg(long, value_name = "BYTES", default_value_t = 65_000, value_parser = markdown::size_limit)]
    max_size: usize,
}

impl Plan {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let reads_input = |paths: &[PathBuf]| paths.iter().any(|path| path == Path::new("-"));
        ensure!(
            !reads_input(&self.paths) || !reads_input(&self.base),
            "only one of -f and --base can be standard input"
        );
        let connection = cluster::connect_if_given(self.context.as_deref()).await?;
        let (schemas, mut notes) = (Schemas::default(), Vec::new());
        let namespace = cluster::default_namespace(self.namespace.clone(), connection.as_ref());
        let files = manifests::load(&self.paths, &namespace, &schemas)?;
        let base = self.load_base(&files, &namespace, &schemas, &mut notes).context("--base")?;

        let all: Vec<&Files> = base.iter().chain([&files]).collect();
        let mut kinds = all.iter().flat_map(|files| &files.manifests).map(|manifest| manifest.key.kind);
        let has_work = kinds.any(|kind| kind != Kind::AwsAccount);
        let mut snapshot = None;
        if let Some(connection) = connection.filter(|_| all.iter().any(|files| !files.is_empty())) {
            let mut loader = cluster::Loader::new(connection);
            snapshot = Some(loader.read_all(&files, base.as_ref()).await?);
            notes.extend(loader.notes.into_iter().map(str::to_owned));
        }

        let change = Change {
            files: &files,
            base: base.as_ref(),
            cluster: snapshot.as_ref(),
            schemas: &schemas,
            reader: Reader::Plan,
        };
        let sessions = match has_work || change.reaches_into_cluster() {
            true => preview::connect(|sessions| sessions.for_command("plan").caching_reads()).await?,
            false => offline::sessions(UNKNOWN_ACCOUNT, UNKNOWN_REGION),
        };
        let (Installation { cluster_name, .. }, sessions) = (&self.installation, Arc::new(sessions));
        let context_for = |store| preview::context(cluster_name, self.installation.default_tags(), store, &sessions);
        let Prediction { objects, store } = predict(&change, context_for).await?;
        if snapshot.is_some() {
            check_edits(&objects)?;
        }

        let conditions = [
            (!has_work, NO_OBJECTS),
            (has_work && base.is_none() && snapshot.is_none(), WITH_NEITHER),
            (has_work && snapshot.is_none(), WITHOUT_CLUSTER),
            (base.is_none(), WITHOUT_BASE),
            (has_assumed_labels(&files, &store), WITHOUT_LABELS),
        ];
        notes.extend(conditions.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note.to_owned()));
        let (is_complete, pruned_namespaces) = (snapshot.is_some(), change.pruned_namespaces());
        notes.extend(pruned_namespaces.iter().map(|name| note_on_pruned_namespace(name, is_complete)));
        notes.extend(
            base.as_ref().zip(snapshot.as_ref()).and_then(|(base, cluster)| note_on_absent(base, &files, cluster)),
        );
        notes.extend(note_on_write_roles(&all, &store));
        // What such a namespace holds is not known, so its loss counts as a warning.
        let unseen = if is_complete { 0 } else { pruned_namespaces.len() };
        let added = unseen + objects.iter().map(|object| object.added_warnings.len()).sum::<usize>();
        let is_too_risky = self.strict && added > 0;
        notes.extend(
            is_too_risky
                .then(|| format!("--strict fails, since the change adds {}.", output::counted(added, "warning"))),
        );

        self.print(&objects, &notes)?;
        Ok(ExitCode::from(match unseen > 0 || objects.iter().any(|object| object.action != Action::None) {
            _ if is_too_risky || objects.iter().any(ObjectPlan::has_failed) => 1,
            true => 2,
            false => 0,
        }))
    }

    /// A change must be able to mend an object that is invalid in the base.
    fn load_base(
        &self,
        files: &Files,
        namespace: &str,
        schemas: &Schemas,
        notes: &mut Vec<String>,
    ) -> anyhow::Result<Option<Files>> {
        if self.base.is_empty() {
            return Ok(None);
        }
        let mut base = manifests::read(&self.base, namespace, schemas)?;
        let kept: BTreeSet<_> = files.manifests.iter().map(|manifest| &manifest.key).collect();
        let mended = base.errors.extract_if(.., |error| error.key.as_ref().is_some_and(|key| kept.contains(key)));
        for key in mended.filter_map(|error| error.key).collect::<BTreeSet<_>>() {
            notes.push(format!("{key} is invalid in the base, so the cluster may have an older version of it."));
        }
        base.without_errors().map(Some)
    }

    fn print(&self, objects: &[ObjectPlan], notes: &[String]) -> anyhow::Result<()> {
        let has_colour =
            std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        output::print(&match self.output {
            Format::Text => render::text(objects, notes, has_colour),
            Format::Markdown => markdown::plan(objects, notes, self.max_size),
            Format::Json => {
                format!("{:#}\n", json!({"objects": objects, "summary": render::summary(objects), "notes": notes}))
            }
        })
    }
}

fn note_on_write_roles(all: &[&Files], store: &Store) -> Option<String> {
    let manifests = all.iter().flat_map(|files| &files.manifests);
    let used: BTreeSet<_> = manifests.filter_map(|manifest| manifest.spec["accountRef"]["name"].as_str()).collect();
    accounts::note_on_write_roles(accounts::in_store(store).iter().filter(|(name, _)| used.contains(name.as_str())))
}

/// Whether a Baseline or a `sharedWith` has a selector that could not be checked.
fn has_assumed_labels(files: &Files, store: &Store) -> bool {
    let unknown: Vec<_> =
        files.namespaces_in_use().into_iter().filter(|name| store.namespace_labels(name).is_none()).collect();
    store.all().iter().filter(|object| object.key.kind != Kind::AwsAccount).any(|object| {
        let own: Namespaces = object.readable_spec();
        let other = unknown.iter().find(|name| **name != object.key.namespace);
        let mut scopes = object.shares.iter().map(|share| &share.with).chain([&own]);
        scopes.any(|scope| other.is_some_and(|name| scope.contains(name, None).is_none()))
    })
}

/// The cluster is certain to refuse these. Without it, the base only suggests so, which is a warning.
fn check_edits(objects: &[ObjectPlan]) -> anyhow::Result<()> {
    let locate =
        |object: &ObjectPlan, rule| format!("{}: {}: {rule}", object.file.as_deref().unwrap_or_default(), object.key());
    let lines = objects.iter().flat_map(|object| object.refused_edits.iter().map(move |rule| locate(object, rule)));
    let lines = Vec::from_iter(lines).join("\n");
    ensure!(lines.is_empty(), lines);
    Ok(())
}

/// A wrong `-n` would otherwise pass for a change that deletes nothing.
fn note_on_absent(base: &Files, files: &Files, cluster: &Snapshot) -> Option<String> {
    let present: BTreeSet<_> = cluster.objects.iter().map(|object| &object.key).collect();
    let mut absent = base.missing_from(files).map(|manifest| &manifest.key).filter(|key| !present.contains(key));
    let (first, count) = (absent.next()?, output::counted(absent.count() + 1, "object"));
    let example = format!("{} {:?}", first.kind, first.full_name());
    Some(format!("The cluster lacks {count} that the change would prune, such as {example}. Check -n and --context."))
}

fn note_on_pruned_namespace(name: &str, is_complete: bool) -> String {
    let limit = if is_complete { "" } else { " Without --context, the plan shows only those in the files." };
    format!("Pruning the Namespace {name:?} deletes every object in it.{limit}")
}
