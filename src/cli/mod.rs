//! The command line, with one file for each command.

mod crds;
mod installation;
mod leadership;
mod run;

use std::{io::Write, process::ExitCode};

use clap::Parser;

/// A Kubernetes controller for S3 buckets, bucket policies, KMS keys and CloudTrail organization trails.
#[derive(Parser)]
#[command(name = "settle", version)]
enum Command {
    Run(run::Run),
    Crds(crds::Crds),
}

pub fn main() -> ExitCode {
    let result = match Command::try_parse() {
        Ok(Command::Run(command)) => command.run(),
        Ok(Command::Crds(command)) => command.run(),
        // Every error exits with 1; clap's own choice is 2.
        Err(usage) => {
            drop(usage.print());
            return ExitCode::from(u8::from(usage.use_stderr()));
        }
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// A reader that stops early, such as `head`, is no error.
fn print(text: &str) -> anyhow::Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
