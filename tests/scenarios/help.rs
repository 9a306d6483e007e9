//! What the binary says about itself.

use crate::support::*;

const COMMANDS: [&str; 8] = ["run", "plan", "validate", "inventory", "import", "iam-policy", "crds", "completions"];

fn printed(arguments: &[&str]) -> String {
    let output = Controller::binary().args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn every_command_has_an_example_of_itself() {
    let help = printed(&["--help"]);
    let rows = help.split_once("Commands:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let listed: Vec<_> =
        rows.filter_map(|row| row.split(' ').nth(2)).filter(|name| !["", "help"].contains(name)).collect();
    assert_eq!(listed, COMMANDS);
    for command in listed {
        let help = printed(&[command, "--help"]);
        let example = help.split_once("\nExample").map(|(_, example)| example);
        assert!(example.is_some_and(|example| example.contains(&format!("settle {command}"))), "{help}");
    }
}

#[test]
fn the_version_is_the_crates_and_a_usage_error_is_not_taken_for_changes() {
    assert_eq!(printed(&["--version"]), format!("settle {}\n", env!("CARGO_PKG_VERSION")));
    assert_eq!(Controller::binary().args(["plan", "--no-such-flag"]).output().unwrap().status.code(), Some(1));
}

#[test]
fn every_shells_script_knows_the_commands_and_bash_completes_a_flag() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = printed(&["completions", shell]);
        assert!(COMMANDS.iter().all(|command| script.contains(command)), "{shell}");
    }
    let script = printed(&["completions", "bash"])
        + r#"COMP_WORDS=(settle import --ado); COMP_CWORD=2; _settle settle --ado import; echo "${COMPREPLY[@]}""#;
    let output = std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "--adopt\n", "{output:?}");
}
