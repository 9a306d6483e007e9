//! Runs the commands that a page of the manual gives.

use std::{env, fs, path::Path, process::Command};

use tempfile::TempDir;

use super::Scenario;

/// The commands of each section that has any, by heading.
pub fn steps(page: &str) -> Vec<(String, Vec<String>)> {
    let page = page.replace("\\\n", "");
    let step = |section: &str| {
        let blocks = section.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
        (section.lines().next().unwrap().to_owned(), blocks.flat_map(str::lines).map(str::to_owned).collect::<Vec<_>>())
    };
    page.split("\n## ").map(step).filter(|(_, commands)| !commands.is_empty()).collect()
}

/// A shell in a folder of its own. It has `settle`, the scenario's AWS credentials, and its namespace as kubectl's.
pub struct Shell<'a> {
    scenario: &'a Scenario,
    folder: TempDir,
    path: String,
}

impl<'a> Shell<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        let shell = Self { scenario, folder: TempDir::new().unwrap(), path: env::var("PATH").unwrap() };
        fs::copy(&scenario.kube.kubeconfig, shell.folder.path().join("kubeconfig")).unwrap();
        shell.run(&format!("kubectl config set-context --current --namespace {}", scenario.kube.namespace), &[]);
        shell
    }

    pub fn with_programs(self, folder: &Path) -> Self {
        Self { path: format!("{}:{}", folder.display(), self.path), ..self }
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    /// Returns standard output. It fails unless the command succeeds, or exits as its comment says.
    pub fn run(&self, line: &str, variables: &[(&str, &str)]) -> String {
        let (settle, folder) = (self.scenario.cli_command(&[]), self.folder.path());
        let programs = Path::new(settle.get_program()).parent().unwrap().display();
        let mut bash = Command::new("bash");
        bash.args(["--norc", "-o", "pipefail", "-c", line]).current_dir(folder).env_clear();
        bash.envs(settle.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .env("PATH", format!("{programs}:{}", self.path))
            .env("HOME", folder)
            .env("KUBECONFIG", folder.join("kubeconfig"))
            .envs(variables.iter().copied());
        let output = bash.output().unwrap();
        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        // The test runner shows this only if the test fails.
        eprintln!("$ {line}\n{stdout}{}", String::from_utf8_lossy(&output.stderr));
        let expected = line.split_once("# exits with ").map_or(0, |(_, code)| code.parse().unwrap());
        assert_eq!(output.status.code(), Some(expected), "{line}");
        stdout
    }
}
