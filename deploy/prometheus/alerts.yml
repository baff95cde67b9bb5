groups:
  - name: pawl
    rules:
      - alert: PawlServiceMissing
        expr: |-
          absent(up{job="pawl", service="detector"})
          or absent(up{job="pawl", service="planner"})
          or absent(up{job="pawl", service="toolexec"})
          or absent(up{job="pawl", service="verifier"})
          or absent(up{job="pawl", service="scorer"})
          or absent(up{job="pawl", service="ledger"})
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No {{ $labels.service }} is running."}

      - alert: PawlReplicaDown
        expr: up{job="pawl"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "A {{ $labels.service }} does not answer."}

      - alert: PawlNotReady
        expr: pawl_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "A {{ $labels.service }} has lost the bus, or its disk is full."}

      - alert: PawlBusUnreadable
        expr: pawl_bus_readable == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "JetStream does not answer."}

      - alert: PawlQueueSlow
        expr: pawl_queue_oldest_age_seconds > 600
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Messages wait over ten minutes for a {{ $labels.served_by }}. Add replicas."}

      - alert: PawlDeadLetters
        expr: increase(pawl_dead_letters_total[15m]) > 0
        labels: {severity: warning}
        annotations: {summary: "Messages were given up. See pawl ledger dead."}

      - alert: PawlLedgerBehind
        expr: pawl_ledger_lag_records > 1000
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The ledger is not keeping up with the stream."}

      - alert: PawlGoalsErring
        expr: |-
          sum(increase(pawl_goals_total{outcome="error"}[30m])) > 3
          and sum(increase(pawl_goals_total{outcome="error"}[30m])) > 0.25 * sum(increase(pawl_goals_total[30m]))
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Over a quarter of the goals end as error. See pawl list --outcome error."}

      - alert: PawlSpendHigh
        expr: sum(increase(pawl_model_cost_dollars_total[1h])) > 50
        labels: {severity: warning}
        annotations: {summary: "Models cost over $50 in the last hour."}
