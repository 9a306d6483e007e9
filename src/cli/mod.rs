//! The command line, with one file for each command.

mod completions;
mod connect;
mod crds;
mod iam_policy;
mod import;
mod installation;
mod leadership;
mod manifests;
mod plan;
mod rehearsing;
mod run;

use std::{io::Write, process::ExitCode};

use clap::Parser;

use crate::{
    account::AwsAccounts, api::Kind, bucket::Buckets, bucket_policy::BucketPolicies, engine::controller::Reconciler,
    kms_key::KmsKeys, org_trail::OrgTrails,
};

/// A Kubernetes controller for S3 buckets, bucket policies, KMS keys and CloudTrail organization trails.
#[derive(Parser)]
#[command(name = "settle", version)]
enum Command {
    Run(run::Run),
    Plan(plan::Plan),
    Import(import::Import),
    IamPolicy(iam_policy::IamPolicy),
    Crds(crds::Crds),
    Completions(completions::Completions),
}

pub fn main() -> ExitCode {
    let succeeded = |()| ExitCode::SUCCESS;
    let result = match Command::try_parse() {
        Ok(Command::Run(command)) => command.run().map(succeeded),
        Ok(Command::Plan(command)) => rehearsing::block_on(command.run()),
        Ok(Command::Import(command)) => rehearsing::block_on(command.run()),
        Ok(Command::IamPolicy(command)) => command.run().map(succeeded),
        Ok(Command::Crds(command)) => command.run().map(succeeded),
        Ok(Command::Completions(command)) => command.run().map(succeeded),
        // clap would exit with 2, which is how plan says that there are changes.
        Err(usage) => {
            drop(usage.print());
            return ExitCode::from(u8::from(usage.use_stderr()));
        }
    };
    result.unwrap_or_else(|error| {
        format!("{error:#}").lines().for_each(|line| eprintln!("error: {}", line.replace(char::is_control, " ")));
        ExitCode::FAILURE
    })
}

fn reconciler(kind: Kind) -> Box<dyn Reconciler> {
    match kind {
        Kind::AwsAccount => Box::new(AwsAccounts),
        Kind::Bucket => Box::new(Buckets),
        Kind::BucketPolicy => Box::new(BucketPolicies),
        Kind::KmsKey => Box::new(KmsKeys),
        Kind::OrgTrail => Box::new(OrgTrails),
    }
}

/// A reader that stops early, such as `head`, is no error.
fn print(text: &str) -> anyhow::Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
