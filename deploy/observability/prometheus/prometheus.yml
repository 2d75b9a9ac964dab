global:
  scrape_interval: 15s
  evaluation_interval: 1m

# Alerts show in Prometheus and Grafana. To be notified, add an `alerting` section that names your Alertmanager.
rule_files: [alerts.yml]

scrape_configs:
  - job_name: countersign
    authorization:
      # Beside this file, from `countersign tokens create prometheus --scope metrics`.
      credentials_file: metrics-token
    static_configs:
      - targets: ["127.0.0.1:3000"]
