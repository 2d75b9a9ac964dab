apiVersion: 1

providers:
  - name: Countersign
    type: file
    options: { path: /etc/grafana/provisioning/dashboards }
