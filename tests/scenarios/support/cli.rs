//! The commands that only read.

use std::process::{Command, Output};

use super::{Controller, REGION, Scenario, world::sandbox_url};

impl Scenario {
    /// `settle`, as the delegated administrator and the cluster's admin.
    pub fn cli_command(&self, arguments: &[&str]) -> Command {
        let mut command = Controller::binary();
        command.args(arguments).envs(self.aws.credentials("delegate")).envs([
            ("AWS_ENDPOINT_URL", sandbox_url().as_str()),
            ("AWS_REGION", REGION),
            ("KUBECONFIG", &self.kube.kubeconfig),
        ]);
        command
    }

    /// Runs it, and fails if AWS was written to meanwhile.
    #[track_caller]
    pub fn cli(&self, arguments: &[&str]) -> Output {
        let mark = self.aws.mark();
        let output = self.cli_command(arguments).output().unwrap();
        assert_eq!(self.aws.writes_after(mark), [""; 0], "settle {arguments:?}");
        output
    }
}
