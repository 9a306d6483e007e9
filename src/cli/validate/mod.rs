mod assumed;
mod findings;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use self::findings::{Finding, Level};
use super::{
    manifests::{self, Schemas},
    output::{self, counted, printable},
    predict::{Change, predict},
    preview,
    values::{account_id, dns_label},
};
use crate::{
    api::Tags,
    aws::offline::{self, UNKNOWN_ACCOUNT, UNKNOWN_REGION},
    plan::Reader,
};

/// Check manifests without AWS or a cluster: schema, rules, policies, references and Baselines.
///
/// Exits with 1 if it finds an error. Warnings and notes do not count.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  settle validate -f manifests/
  helm template ./chart | settle validate -f - --account-id 111122223333 --region eu-west-1")]
pub struct Validate {
    /// Files, folders of YAML and JSON files, or - for standard input. Objects of other kinds are skipped.
    #[arg(short = 'f', long = "filename", value_name = "PATH", required = true, num_args = 1..)]
    paths: Vec<PathBuf>,

    /// The namespace of objects that name none. Without it they are in default, and a refusal of that is no error.
    #[arg(short, long, value_name = "NAME", value_parser = dns_label)]
    namespace: Option<String>,

    /// The controller's own AWS account. Without it, what depends on that is no error.
    #[arg(long, value_name = "ID", value_parser = account_id)]
    account_id: Option<String>,

    /// The controller's region. Without it, what depends on that is no error.
    #[arg(long, value_name = "NAME", value_parser = dns_label)]
    region: Option<String>,
}

impl Validate {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let schemas = Schemas::default();
        let mut files = manifests::read(&self.paths, self.namespace.as_deref().unwrap_or("default"), &schemas)?;
        let objects = files.manifests.len() + files.refused.len();
        files.check_policies();
        let mut findings: Vec<_> = files.errors.iter().map(Finding::of_error).collect();

        // Suspending an object does not make it valid.
        for manifest in &mut files.manifests {
            manifest.spec.as_object_mut().and_then(|fields| fields.remove("suspend"));
        }
        let own = files.manifests.len();
        files.manifests.extend(assumed::for_missing(&files.manifests));
        let account = self.account_id.as_deref().unwrap_or(UNKNOWN_ACCOUNT);
        let sessions = offline::sessions(account, self.region.as_deref().unwrap_or(UNKNOWN_REGION));
        let sessions = Arc::new(sessions.for_command("validate"));
        let change = Change { files: &files, base: None, cluster: None, schemas: &schemas, reader: Reader::Validate };
        let prediction = predict(&change, |store| preview::context("cluster", Tags::new(), store, &sessions)).await?;
        files.manifests.truncate(own);
        findings.extend(findings::of_prediction(&files, &prediction, self.namespace.is_some()));

        findings.sort();
        findings.dedup();
        let count = |level| findings.iter().filter(|finding| finding.level == level).count();
        let (errors, warnings) = (count(Level::Error), count(Level::Warning));
        let lines: String = findings.iter().map(|finding| printable(&finding.to_string()) + "\n").collect();
        let counts = [counted(objects, "object"), counted(errors, "error"), counted(warnings, "warning")];
        output::print(&format!("{lines}{}.\n", counts.join(", ")))?;
        Ok(ExitCode::from(u8::from(errors > 0)))
    }
}
