global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: pawl
    # Docker's DNS gives a service's name the address of every replica.
    dns_sd_configs:
      - names: [detector, planner, toolexec, verifier, scorer, ledger]
        type: A
        port: 9464
        refresh_interval: 10s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
