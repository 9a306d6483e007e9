//! The real binary, pointed only at the sandbox.

use std::process::{Child, Command, Stdio};

use tempfile::NamedTempFile;

use super::{CLUSTER_NAME, Cluster, REGION, WINDOW, World, eventually, world::sandbox_url};

pub struct Controller {
    pub process: Child,
    log: NamedTempFile,
}

impl Controller {
    /// `settle`, with nothing of the user's own environment and no way to the instance metadata service.
    pub fn binary() -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_settle"));
        command.env_clear().stdin(Stdio::null()).envs([
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_CONFIG_FILE", "/dev/null"),
            ("AWS_SHARED_CREDENTIALS_FILE", "/dev/null"),
            ("KUBECONFIG", "/dev/null"),
        ]);
        command
    }

    /// `settle run`. The defaults go in as variables, so that `flags` win over them.
    pub fn command(aws: &World, kube: &Cluster, account: &str, flags: &[&str]) -> Command {
        let mut command = Self::binary();
        command.arg("run").args(flags).envs(aws.credentials(account)).envs([
            ("AWS_ENDPOINT_URL", sandbox_url().as_str()),
            ("AWS_REGION", REGION),
            ("KUBECONFIG", &kube.kubeconfig),
            ("SETTLE_CLUSTER_NAME", CLUSTER_NAME),
            ("SETTLE_NAMESPACE", &kube.namespace),
            ("SETTLE_LISTEN", "127.0.0.1:0"),
            ("SETTLE_RESYNC", "1500ms"),
            ("SETTLE_PROPAGATION_WINDOW", &format!("{}s", WINDOW.as_secs())),
        ]);
        command
    }

    /// Returns once it has listed every object.
    pub fn start(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let mut controller = Self { process: command.stderr(log.reopen().unwrap()).spawn().unwrap(), log };
        eventually(|| {
            assert_eq!(controller.process.try_wait().unwrap(), None, "the controller has exited");
            controller.log().contains("running").then_some(()).ok_or("the controller does not start".into())
        });
        controller
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }
}

impl Drop for Controller {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
        let log = self.log();
        // The test runner shows this only for a test that fails.
        eprintln!("--- controller log ---\n{log}");
        assert!(std::thread::panicking() || !log.contains("panicked"), "the controller panicked");
    }
}
