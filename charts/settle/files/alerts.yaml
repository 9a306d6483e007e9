# Every replica reports the objects, and only the leader the trails, so each rule takes the maximum
# over replicas. `job`, `namespace` and `service` tell installations apart. A trail's own namespace
# is in `exported_namespace`, unless the scrape honours labels.
groups:
  - name: settle
    rules:
      - alert: SettleObjectStalled
        expr: max by (job, namespace, service, kind, reason) (settle_objects{state="Stalled"}) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} {{ $labels.kind }} stalled with {{ $labels.reason }}."
          description: "`kubectl get settle -A` shows which, and its status says what to change."

      - alert: SettleObjectReconcilingTooLong
        expr: max by (job, namespace, service, kind) (settle_oldest_reconciling_seconds) > 1800
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "An object of kind {{ $labels.kind }} has been Reconciling for over 30 minutes."
          description: "`kubectl get settle -A` shows which, and what it waits for."

      # A new Baseline needs some minutes to reach every resource.
      - alert: SettleBaselineBreached
        expr: max by (job, namespace, service, baseline) (settle_baseline_objects{mode="Enforce", state="InBreach"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} in breach of the Baseline {{ $labels.baseline }}."
          description: Each such object has the Baseline's name in `status.breaches`.

      # The five-minute ranges bridge the gap while the leader changes.
      - alert: SettleTrailNotLogging
        expr: |
          max by (job, namespace, exported_namespace, name) (max_over_time(settle_trail_logging[5m])) == 0
          unless
          max by (job, namespace, exported_namespace, name) (max_over_time(settle_trail_logging_desired[5m])) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "OrgTrail {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.name }} is not logging."
          description: "Events are not being recorded. If the trail is meant to be stopped, set isLogging to false in its spec."

      # `unless` also catches a trail that has never delivered, and so has no timestamp.
      - alert: SettleTrailNotDelivering
        expr: |
          max by (job, namespace, exported_namespace, name) (max_over_time(settle_trail_logging[5m])) == 1
          unless
          time() - max by (job, namespace, exported_namespace, name) (max_over_time(settle_trail_last_delivery_timestamp_seconds[5m])) < 3600
        for: 1h
        labels:
          severity: critical
        annotations:
          summary: "OrgTrail {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.name }} is not delivering log files."
          description: "Check its bucket and key policies. A trail with no events, or an interval over an hour, also looks like this."

      - alert: SettleEventQueueFailing
        expr: max by (job, namespace, service) (settle_event_queue_up) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Settle cannot read its event queue, or cannot delete from it.
          description: Tampering may be undone only at the next periodic check. The leader's log has the cause.

      # Other controllers export this metric too, so it counts only beside one of Settle's own.
      - alert: SettleNoLeader
        expr: max by (job, namespace, service) (leader_election_master_status and on (job, instance) settle_undeclared_statements) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of Settle holds the lease.
          description: Nothing is being reconciled. Check the logs, and that the API server can be reached.

      # The least recent replica counts, since a standby that is blind may be the next leader.
      - alert: SettleWatchStale
        expr: time() - min by (job, namespace, service, served_namespace) (settle_watch_last_contact_timestamp_seconds) > 120
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: 'Settle cannot watch {{ or $labels.served_namespace "the cluster" }}.'
          description: It does not see changes there. Its logs say whether the API server is silent, or refuses.

      # The replicas of one installation share the label `installation`. The second half finds an installation that
      # serves all namespaces beside any other. `cluster` tells clusters apart where several share a Prometheus.
      - alert: SettleNamespaceServedTwice
        expr: |
          count by (cluster, served_namespace) (max by (cluster, served_namespace, installation) (settle_served_namespace)) > 1
          or
          (
            max by (cluster, served_namespace) (settle_served_namespace{served_namespace!="*"})
            and on (cluster)
            (count by (cluster) (max by (cluster, installation) (settle_served_namespace)) > 1)
            and on (cluster)
            settle_served_namespace{served_namespace="*"}
          )
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Several installations of Settle serve the namespace {{ $labels.served_namespace }}."
          description: They overwrite each other in AWS. The metric settle_served_namespace names them.

      # absent() alone would miss the loss of one installation among several.
      - alert: SettleAbsent
        expr: |
          (
            max by (job, namespace, service) (max_over_time(settle_undeclared_statements[1d]))
            unless
            max by (job, namespace, service) (settle_undeclared_statements)
          )
          or on () absent(settle_undeclared_statements)
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: Prometheus gets no metrics from Settle.
          description: It is down or not scraped, and its other alerts cannot fire.
