# For `promtool test rules`. Samples are a minute apart; `a` and `b` are replicas.
rule_files: [../../charts/settle/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: two replicas report a stalled object once, until it recovers
    interval: 1m
    input_series:
      - series: settle_objects{job="settle", instance="a", namespace="settle", kind="Bucket", reason="NameTaken", state="Stalled"}
        values: 1x10 stale
      - series: settle_objects{job="settle", instance="b", namespace="settle", kind="Bucket", reason="NameTaken", state="Stalled"}
        values: 1x10 stale
      - series: settle_objects{job="settle", instance="a", namespace="settle", kind="Bucket", reason="Settled", state="Ready"}
        values: 3x20
    alert_rule_test:
      - { alertname: SettleObjectStalled, eval_time: 4m, exp_alerts: [] }
      - alertname: SettleObjectStalled
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, job: settle, namespace: settle, kind: Bucket, reason: NameTaken }
            exp_annotations:
              summary: 1 Bucket stalled with NameTaken.
              description: "`kubectl get settle -A` shows which, and its status says what to change."
      - { alertname: SettleObjectStalled, eval_time: 12m, exp_alerts: [] }

  - name: only a lasting breach of an enforced Baseline counts
    interval: 1m
    input_series:
      - series: settle_baseline_objects{job="settle", baseline="apps", mode="Enforce", state="InBreach"}
        values: 2x20 0x5
      - series: settle_baseline_objects{job="settle", baseline="apps", mode="Enforce", state="Compliant"}
        values: 7x25
      - series: settle_baseline_objects{job="settle", baseline="next", mode="Audit", state="InBreach"}
        values: 5x25
    alert_rule_test:
      - { alertname: SettleBaselineBreached, eval_time: 14m, exp_alerts: [] }
      - alertname: SettleBaselineBreached
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, job: settle, baseline: apps }
            exp_annotations:
              summary: 2 in breach of the Baseline apps.
              description: Each such object has the Baseline's name in `status.breaches`.
      - { alertname: SettleBaselineBreached, eval_time: 22m, exp_alerts: [] }

  - name: half an hour of reconciling is too long
    interval: 1m
    input_series:
      - series: settle_oldest_reconciling_seconds{job="settle", instance="a", namespace="settle", kind="KmsKey"}
        values: 0+60x40 0x5
      - series: settle_oldest_reconciling_seconds{job="settle", instance="b", namespace="settle", kind="KmsKey"}
        values: 0+60x40 0x5
    alert_rule_test:
      - { alertname: SettleObjectReconcilingTooLong, eval_time: 34m, exp_alerts: [] }
      - alertname: SettleObjectReconcilingTooLong
        eval_time: 37m
        exp_alerts:
          - exp_labels: { severity: warning, job: settle, namespace: settle, kind: KmsKey }
            exp_annotations:
              summary: An object of kind KmsKey has been Reconciling for over 30 minutes.
              description: "`kubectl get settle -A` shows which, and what it waits for."
      - { alertname: SettleObjectReconcilingTooLong, eval_time: 42m, exp_alerts: [] }

  - name: a stopped trail keeps firing through a change of leader
    interval: 1m
    input_series:
      - series: settle_trail_logging{job="settle", instance="a", namespace="settle", exported_namespace="audit", name="org"}
        values: 1x5 0x14 stale
      - series: settle_trail_logging{job="settle", instance="b", namespace="settle", exported_namespace="audit", name="org"}
        values: _x23 0x6 1x5
    alert_rule_test:
      - { alertname: SettleTrailNotLogging, eval_time: 12m, exp_alerts: [] }
      - alertname: SettleTrailNotLogging
        eval_time: 18m
        exp_alerts:
          - exp_labels: { severity: critical, job: settle, namespace: settle, exported_namespace: audit, name: org }
            exp_annotations:
              summary: OrgTrail audit/org is not logging.
              description: "Events are not being recorded. If the trail is meant to be stopped, set isLogging to false in its spec."
      - alertname: SettleTrailNotLogging
        eval_time: 22m
        exp_alerts:
          - exp_labels: { severity: critical, job: settle, namespace: settle, exported_namespace: audit, name: org }
            exp_annotations:
              summary: OrgTrail audit/org is not logging.
              description: "Events are not being recorded. If the trail is meant to be stopped, set isLogging to false in its spec."
      - alertname: SettleTrailNotLogging
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: critical, job: settle, namespace: settle, exported_namespace: audit, name: org }
            exp_annotations:
              summary: OrgTrail audit/org is not logging.
              description: "Events are not being recorded. If the trail is meant to be stopped, set isLogging to false in its spec."
      - { alertname: SettleTrailNotLogging, eval_time: 31m, exp_alerts: [] }

  - name: a trail that is meant to be stopped is spared, until it is meant to log
    interval: 1m
    input_series:
      - series: settle_trail_logging{job="settle", instance="a", namespace="audit", name="org"}
        values: 0x40
      - series: settle_trail_logging_desired{job="settle", instance="a", namespace="audit", name="org"}
        values: 0x20 1x19
    alert_rule_test:
      - { alertname: SettleTrailNotLogging, eval_time: 20m, exp_alerts: [] }
      - alertname: SettleTrailNotLogging
        eval_time: 27m
        exp_alerts:
          - exp_labels: { severity: critical, job: settle, namespace: audit, name: org }
            exp_annotations:
              summary: OrgTrail audit/org is not logging.
              description: "Events are not being recorded. If the trail is meant to be stopped, set isLogging to false in its spec."

  - name: a trail is named rightly when the scrape honours labels
    interval: 1m
    input_series:
      - series: settle_trail_logging{job="settle", instance="a", namespace="audit", name="org"}
        values: 0x10
    alert_rule_test:
      - alertname: SettleTrailNotLogging
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, job: settle, namespace: audit, name: org }
            exp_annotations:
              summary: OrgTrail audit/org is not logging.
              description: "Events are not being recorded. If the trail is meant to be stopped, set isLogging to false in its spec."

  - name: deliveries stop, the leader changes, and deliveries resume
    interval: 1m
    input_series:
      - series: settle_trail_logging{job="settle", instance="a", namespace="settle", exported_namespace="audit", name="org"}
        values: 1x120 stale
      - series: settle_trail_last_delivery_timestamp_seconds{job="settle", instance="a", namespace="settle", exported_namespace="audit", name="org"}
        values: 0+60x30 1800x89 stale
      - series: settle_trail_logging{job="settle", instance="b", namespace="settle", exported_namespace="audit", name="org"}
        values: _x123 1x60
      - series: settle_trail_last_delivery_timestamp_seconds{job="settle", instance="b", namespace="settle", exported_namespace="audit", name="org"}
        values: _x123 1800x36 9600x20
    alert_rule_test:
      - { alertname: SettleTrailNotDelivering, eval_time: 89m, exp_alerts: [] }
      - { alertname: SettleTrailNotDelivering, eval_time: 145m, exp_alerts: [] }
      - alertname: SettleTrailNotDelivering
        eval_time: 152m
        exp_alerts:
          - exp_labels: { severity: critical, job: settle, namespace: settle, exported_namespace: audit, name: org }
            exp_annotations:
              summary: OrgTrail audit/org is not delivering log files.
              description: "Check its bucket and key policies. A trail with no events, or an interval over an hour, also looks like this."
      - { alertname: SettleTrailNotDelivering, eval_time: 162m, exp_alerts: [] }

  - name: a trail that has never delivered fires, unless it is stopped
    interval: 1m
    input_series:
      - series: settle_trail_logging{job="settle", instance="a", namespace="settle", exported_namespace="audit", name="org"}
        values: 1x70
      - series: settle_trail_logging{job="settle", instance="a", namespace="settle", exported_namespace="audit", name="stopped"}
        values: 0x70
    alert_rule_test:
      - { alertname: SettleTrailNotDelivering, eval_time: 55m, exp_alerts: [] }
      - alertname: SettleTrailNotDelivering
        eval_time: 65m
        exp_alerts:
          - exp_labels: { severity: critical, job: settle, namespace: settle, exported_namespace: audit, name: org }
            exp_annotations:
              summary: OrgTrail audit/org is not delivering log files.
              description: "Check its bucket and key policies. A trail with no events, or an interval over an hour, also looks like this."

  - name: a standby, a failover and another controller are fine, but no leader is not
    interval: 1m
    input_series:
      - series: settle_undeclared_statements{job="settle", instance="a", namespace="settle"}
        values: 0x40
      - series: settle_undeclared_statements{job="settle", instance="b", namespace="settle"}
        values: 0x40
      - series: leader_election_master_status{job="settle", instance="a", namespace="settle", name="settle"}
        values: 1x9 0x30
      - series: leader_election_master_status{job="settle", instance="b", namespace="settle", name="settle"}
        values: 0x11 1x7 0x20
      - series: leader_election_master_status{job="scheduler", instance="c", namespace="scheduler", name="scheduler"}
        values: 0x40
    alert_rule_test:
      - { alertname: SettleNoLeader, eval_time: 9m, exp_alerts: [] }
      - { alertname: SettleNoLeader, eval_time: 11m, exp_alerts: [] }
      - { alertname: SettleNoLeader, eval_time: 19m, exp_alerts: [] }
      - alertname: SettleNoLeader
        eval_time: 26m
        exp_alerts:
          - exp_labels: { severity: critical, job: settle, namespace: settle }
            exp_annotations:
              summary: No replica of Settle holds the lease.
              description: "Nothing is being reconciled. Check the logs, and that the API server can be reached."

  - name: one replica is enough, and another installation is not
    interval: 1m
    input_series:
      - series: settle_undeclared_statements{job="settle", instance="a", namespace="settle", service="settle"}
        values: 0x4 stale
      - series: settle_undeclared_statements{job="settle", instance="b", namespace="settle", service="settle"}
        values: 0x19 stale
      - series: settle_undeclared_statements{job="settle", instance="c", namespace="settle", service="other"}
        values: 0x40
    alert_rule_test:
      - { alertname: SettleAbsent, eval_time: 19m, exp_alerts: [] }
      - { alertname: SettleAbsent, eval_time: 28m, exp_alerts: [] }
      - alertname: SettleAbsent
        eval_time: 32m
        exp_alerts:
          - exp_labels: { severity: critical, job: settle, namespace: settle, service: settle }
            exp_annotations:
              summary: Prometheus gets no metrics from Settle.
              description: "It is down or not scraped, and its other alerts cannot fire."

  - name: the only installation is reported once when it goes
    interval: 1m
    input_series:
      - series: settle_undeclared_statements{job="settle", instance="a", namespace="settle"}
        values: 0x4 stale
    alert_rule_test:
      - alertname: SettleAbsent
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical, job: settle, namespace: settle }
            exp_annotations:
              summary: Prometheus gets no metrics from Settle.
              description: "It is down or not scraped, and its other alerts cannot fire."

  - name: a controller that was never scraped is absent
    interval: 1m
    alert_rule_test:
      - { alertname: SettleAbsent, eval_time: 9m, exp_alerts: [] }
      - alertname: SettleAbsent
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Prometheus gets no metrics from Settle.
              description: "It is down or not scraped, and its other alerts cannot fire."

  - name: a blind standby, and a namespace that has never been read
    interval: 1m
    input_series:
      - series: settle_watch_last_contact_timestamp_seconds{job="settle", instance="a", resource="awsaccounts"}
        values: 0+60x30
      - series: settle_watch_last_contact_timestamp_seconds{job="settle", instance="b", resource="awsaccounts"}
        values: 0+60x9 600x10 1260+60x9
      - series: settle_watch_last_contact_timestamp_seconds{job="other", instance="c", resource="buckets", served_namespace="apps"}
        values: 0x9 600+60x20
    alert_rule_test:
      - alertname: SettleWatchStale
        eval_time: 9m
        exp_alerts:
          - exp_labels: { severity: critical, job: other, served_namespace: apps }
            exp_annotations:
              summary: Settle cannot watch apps.
              description: &blind It does not see changes there. Its logs say whether the API server is silent, or refuses.
      - { alertname: SettleWatchStale, eval_time: 15m, exp_alerts: [] }
      - alertname: SettleWatchStale
        eval_time: 19m
        exp_alerts:
          - exp_labels: { severity: critical, job: settle }
            exp_annotations: { summary: Settle cannot watch the cluster., description: *blind }
      - { alertname: SettleWatchStale, eval_time: 22m, exp_alerts: [] }

  - name: installations overlap, but replicas and other clusters do not
    interval: 1m
    input_series:
      - series: settle_served_namespace{instance="a", installation="settle/one", served_namespace="apps"}
        values: 1x40
      - series: settle_served_namespace{instance="b", installation="settle/one", served_namespace="apps"}
        values: 1x40
      - series: settle_served_namespace{instance="c", cluster="far", installation="settle/all", served_namespace="*"}
        values: 1x40
      - series: settle_served_namespace{instance="d", installation="settle/two", served_namespace="apps"}
        values: _x10 1x9 stale
      - series: settle_served_namespace{instance="e", installation="settle/all", served_namespace="*"}
        values: _x30 1x10
    alert_rule_test:
      - { alertname: SettleNamespaceServedTwice, eval_time: 9m, exp_alerts: [] }
      - alertname: SettleNamespaceServedTwice
        eval_time: 16m
        exp_alerts: &twice
          - exp_labels: { severity: critical, served_namespace: apps }
            exp_annotations:
              summary: Several installations of Settle serve the namespace apps.
              description: They overwrite each other in AWS. The metric settle_served_namespace names them.
      - { alertname: SettleNamespaceServedTwice, eval_time: 28m, exp_alerts: [] }
      - { alertname: SettleNamespaceServedTwice, eval_time: 36m, exp_alerts: *twice }

  - name: only an event queue that keeps failing counts
    interval: 1m
    input_series:
      - series: settle_event_queue_up{job="settle", instance="a"}
        values: 1 0 0 1 0x12 1x5
    alert_rule_test:
      - { alertname: SettleEventQueueFailing, eval_time: 13m, exp_alerts: [] }
      - alertname: SettleEventQueueFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, job: settle }
            exp_annotations:
              summary: Settle cannot read its event queue, or cannot delete from it.
              description: Tampering may be undone only at the next periodic check. The leader's log has the cause.
      - { alertname: SettleEventQueueFailing, eval_time: 18m, exp_alerts: [] }
