# Each alert is quiet at the first time and fires at the second.
rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="pawl", service="detector"}', values: 1x20}
      - {series: 'up{job="pawl", service="planner"}', values: 1x20}
      - {series: 'up{job="pawl", service="toolexec"}', values: 1x20}
      - {series: 'up{job="pawl", service="verifier"}', values: 1x5 stale}
      - {series: 'up{job="pawl", service="scorer"}', values: 1x20}
      - {series: 'up{job="pawl", service="ledger"}', values: 1x20}
    alert_rule_test:
      - {alertname: PawlServiceMissing, eval_time: 7m}
      - alertname: PawlServiceMissing
        eval_time: 9m
        exp_alerts: [{exp_labels: {severity: critical, job: pawl, service: verifier}, exp_annotations: {summary: "No verifier is running."}}]

  - interval: 1m
    input_series:
      - {series: 'up{job="pawl", service="scorer"}', values: 1 0 1 0x5}
    alert_rule_test:
      - {alertname: PawlReplicaDown, eval_time: 3m}
      - alertname: PawlReplicaDown
        eval_time: 6m
        exp_alerts: [{exp_labels: {severity: critical, job: pawl, service: scorer}, exp_annotations: {summary: "A scorer does not answer."}}]

  - interval: 1m
    input_series:
      - {series: 'pawl_ready{service="verifier"}', values: 1 0 1 0x5}
    alert_rule_test:
      - {alertname: PawlNotReady, eval_time: 3m}
      - alertname: PawlNotReady
        eval_time: 6m
        exp_alerts: [{exp_labels: {severity: critical, service: verifier}, exp_annotations: {summary: "A verifier has lost the bus, or its disk is full."}}]

  - interval: 1m
    input_series:
      - {series: 'pawl_bus_readable', values: 1 0 1 0x5}
    alert_rule_test:
      - {alertname: PawlBusUnreadable, eval_time: 3m}
      - alertname: PawlBusUnreadable
        eval_time: 6m
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: {summary: "JetStream does not answer."}}]

  - interval: 1m
    input_series:
      - {series: 'pawl_queue_oldest_age_seconds{served_by="verifier"}', values: 0+60x20}
    alert_rule_test:
      - {alertname: PawlQueueSlow, eval_time: 14m}
      - alertname: PawlQueueSlow
        eval_time: 17m
        exp_alerts: [{exp_labels: {severity: warning, served_by: verifier}, exp_annotations: {summary: "Messages wait over ten minutes for a verifier. Add replicas."}}]

  - interval: 1m
    input_series:
      - {series: 'pawl_dead_letters_total', values: 4x20 5x5}
    alert_rule_test:
      - {alertname: PawlDeadLetters, eval_time: 20m}
      - alertname: PawlDeadLetters
        eval_time: 22m
        exp_alerts: [{exp_labels: {severity: warning}, exp_annotations: {summary: "Messages were given up. See pawl ledger dead."}}]

  - interval: 1m
    input_series:
      - {series: 'pawl_ledger_lag_records', values: 0 5000 0 5000x10}
    alert_rule_test:
      - {alertname: PawlLedgerBehind, eval_time: 5m}
      - alertname: PawlLedgerBehind
        eval_time: 9m
        exp_alerts: [{exp_labels: {severity: warning}, exp_annotations: {summary: "The ledger is not keeping up with the stream."}}]

  - interval: 1m
    input_series:
      - {series: 'pawl_goals_total{outcome="error"}', values: 0+1x90}
      - {series: 'pawl_goals_total{outcome="verified"}', values: 0+9x40 360x50}
    alert_rule_test:
      - {alertname: PawlGoalsErring, eval_time: 40m}
      - alertname: PawlGoalsErring
        eval_time: 80m
        exp_alerts: [{exp_labels: {severity: warning}, exp_annotations: {summary: "Over a quarter of the goals end as error. See pawl list --outcome error."}}]

  - interval: 1m
    input_series:
      - {series: 'pawl_model_cost_dollars_total', values: 0+0.5x60 32+2x60}
    alert_rule_test:
      - {alertname: PawlSpendHigh, eval_time: 60m}
      - alertname: PawlSpendHigh
        eval_time: 100m
        exp_alerts: [{exp_labels: {severity: warning}, exp_annotations: {summary: "Models cost over $50 in the last hour."}}]
