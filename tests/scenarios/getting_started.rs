//! Follows `docs/getting-started.md`.

use crate::support::*;

const GUIDE: &str = include_str!("../../docs/getting-started.md");

#[test]
fn the_guide_takes_an_empty_account_to_a_logging_trail_and_back() {
    let s = Scenario::new();
    let shell = guide::Shell::new(&s);
    shell.write("trail.yaml", GUIDE.split("```yaml\n").nth(1).unwrap().split_once("```").unwrap().0);
    let trail = || s.aws.state()["trails"][0].clone();

    let mut checked = Vec::new();
    for (heading, commands) in guide::steps(GUIDE) {
        for command in &commands {
            match command.as_str() {
                "cargo install --locked --path ." => {}
                "settle run --cluster-name first" => s.start(&[]),
                "aws cloudtrail stop-logging --name audit" => {
                    s.aws.cloudtrail("StopLogging", json!({"Name": "audit"}));
                }
                "kubectl events --for orgtrail/audit" => {
                    wait_until("the event", || shell.run(command, &[]).contains("Drifted"));
                }
                _ => drop(shell.run(command, &[])),
            }
        }
        match heading.split_once('.').unwrap().0 {
            "1" | "3" => assert_eq!(s.aws.writes_after(0), [""; 0]),
            "4" => s.aws.assert_delivers("delegate", REGION, &text(&trail()["arn"])),
            "5" => wait_until("the trail logs again", || trail()["stops"] == 1 && trail()["isLogging"] == true),
            "6" => {
                assert_eq!([&s.aws.state()["buckets"], &s.aws.state()["trails"]], [&json!([]); 2]);
                assert_eq!(s.aws.live_keys(), [Value::Null; 0]);
            }
            other => panic!("nothing checks step {other}"),
        }
        checked.push(heading);
    }
    assert_eq!(checked.len(), 5);
}
