//! An API server that falls silent, goes back in time, or is behind a proxy.

use crate::support::{relay::Relay, *};

fn last_contact(metrics: &str) -> i64 {
    let series = r#"settle_watch_last_contact_timestamp_seconds{resource="buckets""#;
    metrics.lines().find(|line| line.starts_with(series)).unwrap().rsplit(' ').next().unwrap().parse().unwrap()
}

#[test]
fn when_open_connections_go_dead_the_leader_keeps_its_lease_and_sees_new_objects() {
    let s = Scenario::new();
    let mut command = Controller::command(&s.aws, &s.kube, "delegate", &["--leader-elect"]);
    let relay = Relay::before(&mut command);
    let mut leader = Controller::start(command);
    // This fills the pool with idle connections.
    (0..12).for_each(|number| s.apply(Bucket, &format!("before-{number}"), json!({})));
    (0..12).for_each(|number| _ = s.ready(Bucket, &format!("before-{number}")));

    relay.drop_open_connections();
    let dropped = jiff::Timestamp::now().as_second();
    s.apply(Bucket, "after", json!({}));
    s.ready(Bucket, "after");
    assert_eq!(list(&s.aws.state()["buckets"]).len(), 13);
    assert!((dropped + 1..dropped + 60).contains(&last_contact(&leader.get("/metrics"))));
    assert_says(&leader.log(), "the watch has gone silent");
    assert_eq!(leader.process.try_wait().unwrap(), None);
}

#[test]
fn a_standby_whose_connections_went_dead_takes_over_and_sees_new_objects() {
    let s = Scenario::new();
    let command = || Controller::command(&s.aws, &s.kube, "delegate", &["--leader-elect"]);
    let leader = Controller::start(command());
    s.apply(Bucket, "before", json!({}));
    s.ready(Bucket, "before");
    let mut relayed = command();
    let relay = Relay::before(&mut relayed);
    let standby = Controller::start(relayed);

    relay.drop_open_connections();
    let dropped = jiff::Timestamp::now().as_second();
    drop(leader);
    s.apply(Bucket, "after", json!({}));
    s.ready(Bucket, "after");
    assert_eq!(list(&s.aws.state()["buckets"]).len(), 2);
    assert!((dropped + 1..dropped + 60).contains(&last_contact(&standby.get("/metrics"))));
}

#[test]
fn a_replica_that_hears_nothing_from_the_api_server_is_not_ready() {
    let s = Scenario::new();
    let mut command = Controller::command(&s.aws, &s.kube, "delegate", &[]);
    let relay = Relay::before(&mut command);
    let controller = Controller::start(command);
    assert_eq!(controller.get("/readyz"), "ok\n");
    relay.drop_everything();
    wait_until("the probe to fail", || controller.get("/readyz") != "ok\n");
    assert_eq!(controller.get("/healthz"), "ok\n");
}

#[test]
fn after_etcd_is_restored_the_controller_follows_the_restored_objects() {
    let s = Scenario::with(World::new(), Cluster::private("apps", true));
    let order = |verb: &str| control("POST", &format!("{}/{verb}", s.kube.private.as_ref().unwrap()), Value::Null);
    let tagged = |number: usize| json!({"tags": {"edit": number.to_string()}});
    s.start(&[]);
    s.apply(Bucket, "old", tagged(0));
    let bucket = s.bucket_name("old");
    order("backup");
    // The revision must get further than the restored cluster will by itself.
    (1..=150).for_each(|number| s.apply(Bucket, "old", tagged(number)));
    s.ready(Bucket, "old");

    order("restore");
    s.apply(Bucket, "new", json!({}));
    s.ready(Bucket, "new");
    let tags = || list(&s.aws.s3("GetBucketTagging", json!({"Bucket": bucket}))["TagSet"]);
    wait_until("the restored tag", || tags().contains(&json!({"Key": "edit", "Value": "0"})));
}

#[test]
fn the_api_server_is_reached_through_https_proxy_unless_no_proxy_names_it() {
    for (no_proxy, is_proxied) in [("example.com", true), ("example.com,127.0.0.0/8", false)] {
        let s = Scenario::new();
        let mut command = Controller::command(&s.aws, &s.kube, "delegate", &[]);
        let proxy = Relay::new(&command);
        command.env("HTTPS_PROXY", format!("http://{}", proxy.address)).env("NO_PROXY", no_proxy);
        s.start_with(command);
        s.apply(Bucket, "logs", json!({}));
        s.ready(Bucket, "logs");
        assert_eq!(proxy.connections() > 0, is_proxied, "NO_PROXY={no_proxy}");
    }
}
