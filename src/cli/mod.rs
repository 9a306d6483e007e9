//! The command line, with one file for each command.

mod accounts;
mod cluster;
mod completions;
mod connect;
mod crds;
mod iam_policy;
mod import;
mod installation;
mod inventory;
mod leadership;
pub mod manifests;
mod output;
mod plan;
pub mod predict;
mod preview;
mod run;
mod validate;
mod values;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// A Kubernetes controller for S3 buckets, bucket policies, KMS keys and CloudTrail organization trails.
#[derive(Parser)]
#[command(name = "settle", version)]
enum Command {
    Run(run::Run),
    Plan(plan::Plan),
    Validate(validate::Validate),
    Inventory(inventory::Inventory),
    Import(import::Import),
    IamPolicy(iam_policy::IamPolicy),
    Crds(crds::Crds),
    Completions(completions::Completions),
}

pub fn main() -> ExitCode {
    let succeeded = |()| ExitCode::SUCCESS;
    let result = match Command::try_parse() {
        Ok(Command::Run(command)) => block_on(command.run()).map(succeeded),
        Ok(Command::Plan(command)) => block_on(command.run()),
        Ok(Command::Validate(command)) => block_on(command.run()),
        Ok(Command::Inventory(command)) => block_on(command.run()),
        Ok(Command::Import(command)) => block_on(command.run()),
        Ok(Command::IamPolicy(command)) => block_on(command.run()).map(succeeded),
        Ok(Command::Crds(command)) => command.run().map(succeeded),
        Ok(Command::Completions(command)) => command.run(Command::command()).map(succeeded),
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

/// The work is nearly all waiting. More threads would cost memory, and CPU to hand it around.
fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}
