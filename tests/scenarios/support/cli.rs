//! The commands that only read.

use std::process::{Command, Output};

use super::*;

pub struct Import {
    yaml: String,
    pub objects: Vec<Value>,
    pub notes: String,
}

impl Import {
    pub fn names(&self) -> Vec<String> {
        self.objects.iter().map(name_of).collect()
    }

    /// Applies the output unedited, and waits until all of it is Ready.
    #[track_caller]
    pub fn apply(&self, s: &Scenario) {
        let file = TempFile::holding(&self.yaml);
        s.kube.kubectl(&["apply", "-f", file.path()]);
        s.all_ready(&self.objects);
    }

    #[track_caller]
    pub fn of(output: Output) -> Self {
        let (yaml, notes) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
        assert!(output.status.success(), "{notes}");
        Self { objects: manifests(&yaml), yaml, notes }
    }
}

/// What `plan` has printed, on both streams.
pub struct Plan {
    pub code: i32,
    pub text: String,
}

impl Plan {
    #[track_caller]
    pub fn says(&self, code: i32, phrases: &[&str]) -> String {
        assert_eq!(self.code, code, "{}", self.text);
        for phrase in phrases {
            assert_says(&self.text, phrase);
        }
        self.text.clone()
    }

    #[track_caller]
    pub fn json(&self, code: i32) -> Value {
        serde_json::from_str(&self.says(code, &[])).unwrap()
    }
}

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

    #[track_caller]
    pub fn import(&self, arguments: &[&str]) -> Import {
        Import::of(self.cli(&[&["import"], arguments].concat()))
    }

    #[track_caller]
    pub fn plan(&self, objects: &[Value], flags: &[&str]) -> Plan {
        let file = TempFile::holding(json!(objects).to_string());
        let arguments = ["plan", "--cluster-name", CLUSTER_NAME, "-n", &self.kube.namespace, "-f", file.path()];
        let output = self.cli(&[&arguments, flags].concat());
        Plan {
            code: output.status.code().unwrap(),
            text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        }
    }

    #[track_caller]
    pub fn plan_change(&self, base: &[Value], objects: &[Value], flags: &[&str]) -> Plan {
        let base = TempFile::holding(json!(base).to_string());
        self.plan(objects, &[&["--base", base.path()], flags].concat())
    }

    /// What `plan` prints for these objects, with the cluster at hand.
    #[track_caller]
    pub fn plan_text(&self, objects: &[Value]) -> String {
        let file = TempFile::holding(json!(objects).to_string());
        let flags = ["--cluster-name", CLUSTER_NAME, "--context", "sandbox", "-n", &self.kube.namespace];
        let output = self.cli_command(&["plan", "-f", file.path()]).args(flags).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }
}
