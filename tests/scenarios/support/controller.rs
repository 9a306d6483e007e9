//! The real binary, pointed only at the sandbox.

use std::{
    collections::BTreeSet,
    ffi::OsString,
    process::{Child, Command, Stdio},
};

use tempfile::NamedTempFile;

use super::{CLUSTER_NAME, Cluster, REGION, WINDOW, World, eventually, world::sandbox_url};

pub struct Controller {
    pub process: Child,
    log: NamedTempFile,
    kubeconfig: OsString,
}

impl Controller {
    /// `settle`, with nothing of the user's own environment and no way to the instance metadata service.
    pub fn binary() -> Command {
        // Another build stands in to capture what a release stores, or to see a new test fail.
        let other = std::env::var_os("TEST_BINARY");
        let mut command = Command::new(other.unwrap_or(env!("CARGO_BIN_EXE_settle").into()));
        command.env_clear().stdin(Stdio::null()).envs([
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_CONFIG_FILE", "/dev/null"),
            ("AWS_SHARED_CREDENTIALS_FILE", "/dev/null"),
            ("KUBECONFIG", "/dev/null"),
        ]);
        command
    }

    /// `settle run`, as the chart's ServiceAccount. The defaults go in as variables, so that `flags` win over them.
    pub fn command(aws: &World, kube: &Cluster, account: &str, flags: &[&str]) -> Command {
        let kubeconfig = kube.controller_kubeconfig();
        if flags.contains(&"--leader-elect") {
            kube.allow_leases();
        }
        let mut command = Self::binary();
        command.arg("run").args(flags).envs(aws.credentials(account)).envs([
            ("AWS_ENDPOINT_URL", sandbox_url().as_str()),
            ("AWS_REGION", REGION),
            ("KUBECONFIG", &kubeconfig),
            // A refused event is logged only at this level.
            ("RUST_LOG", "settle=info,settle::cluster::client=debug"),
            ("SETTLE_LEASE_NAMESPACE", &kube.namespace),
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
        let kubeconfig = command.get_envs().find(|(name, _)| *name == "KUBECONFIG").unwrap().1.unwrap().to_owned();
        let mut controller = Self { process: command.stderr(log.reopen().unwrap()).spawn().unwrap(), log, kubeconfig };
        eventually(|| {
            assert_eq!(controller.process.try_wait().unwrap(), None, "the controller has exited");
            controller.log().contains("running").then_some(()).ok_or("the controller does not start".into())
        });
        controller
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    /// Asks the controller's own HTTP server, at the address that it has logged.
    pub fn get(&self, path: &str) -> String {
        let log = self.log();
        let after = log.lines().find(|line| line.contains("running")).unwrap().split("127.0.0.1:").nth(1).unwrap();
        let port: String = after.chars().take_while(char::is_ascii_digit).collect();
        let request = ureq::get(format!("http://127.0.0.1:{port}{path}"))
            .config()
            .proxy(None)
            .http_status_as_error(false)
            .build();
        request.call().unwrap().body_mut().read_to_string().unwrap()
    }

    /// Sends a signal, named as `kill` takes it.
    #[track_caller]
    pub fn signal(&self, name: &str) {
        assert!(Command::new("kill").args([name, &self.process.id().to_string()]).status().unwrap().success());
    }

    /// What the log says RBAC refused. An API server that is starting refuses everything, so each is asked again.
    pub fn forbidden(&self) -> Vec<String> {
        let log = self.log().replace('\\', "");
        let refusals = log.lines().filter_map(|line| line.split_once("forbidden: User \"")?.1.split_once("\" cannot "));
        let questions: BTreeSet<Vec<String>> = refusals.map(|(_, refusal)| can_i_arguments(refusal)).collect();
        // An API server that is down gives no answer, and then the refusal does not count.
        let is_still_refused = |question: &Vec<String>| {
            let cache = tempfile::tempdir().unwrap();
            let mut kubectl = Command::new("kubectl");
            kubectl.env("KUBECONFIG", &self.kubeconfig).env("KUBECACHEDIR", cache.path());
            kubectl.args(["auth", "can-i"]).args(question).output().unwrap().stdout.starts_with(b"no")
        };
        questions.into_iter().filter(is_still_refused).map(|question| question.join(" ")).collect()
    }
}

/// From `patch resource "buckets/status" in API group "aws.settle.dev" in the namespace "apps"`.
fn can_i_arguments(refusal: &str) -> Vec<String> {
    let parts: Vec<_> = refusal.split('"').collect();
    let part = |index: usize| parts.get(index).copied().unwrap_or_default();
    let (resource, subresource) = part(1).split_once('/').unwrap_or((part(1), ""));
    vec![
        part(0).trim_end_matches(" resource ").to_owned(),
        format!("{resource}.{}", part(3)).trim_end_matches('.').to_owned(),
        format!("--subresource={subresource}"),
        if part(4) == " in the namespace " { format!("--namespace={}", part(5)) } else { "--all-namespaces".into() },
    ]
}

impl Drop for Controller {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
        let log = self.log();
        // The test runner shows this only for a test that fails.
        eprintln!("--- controller log ---\n{log}");
        assert!(std::thread::panicking() || !log.contains("panicked"), "the controller panicked");
        if !std::thread::panicking() {
            let forbidden = self.forbidden();
            assert!(forbidden.is_empty(), "the chart's RBAC forbids what the controller needs: {forbidden:?}");
        }
    }
}
