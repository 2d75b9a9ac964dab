# Traces, logs and metrics for a Countersign on this host. From the app's folder, with this file's folder as $STACK:
#
#   countersign tokens create prometheus --scope metrics > $STACK/prometheus/metrics-token
#   GRAFANA_PASSWORD=... docker compose --file $STACK/compose.yml up --detach
#   OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:4318 OTEL_METRICS_EXPORTER=prometheus countersign start
#
# Grafana is then at http://127.0.0.1:3001, for the user "admin".
#
# The app usually listens on loopback, which a bridged container cannot reach. So Prometheus is on the host's network,
# and so is Grafana, to reach Prometheus. Docker Desktop needs "Enable host networking" for that.

services:
  collector:
    image: otel/opentelemetry-collector-contrib:0.128.0
    command: ["--config=/etc/collector.yml"]
    restart: unless-stopped
    depends_on: [tempo, loki]
    ports: ["127.0.0.1:4317:4317", "127.0.0.1:4318:4318"]
    volumes: ["./collector.yml:/etc/collector.yml:ro"]

  tempo:
    image: grafana/tempo:2.8.2
    command: ["-config.file=/etc/tempo.yml"]
    restart: unless-stopped
    ports: ["127.0.0.1:3200:3200"]
    volumes: ["./tempo.yml:/etc/tempo.yml:ro", "tempo:/var/tempo"]

  loki:
    image: grafana/loki:3.5.3
    command: ["-config.file=/etc/loki.yml"]
    restart: unless-stopped
    ports: ["127.0.0.1:3100:3100"]
    volumes: ["./loki.yml:/etc/loki.yml:ro", "loki:/loki"]

  prometheus:
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=45d
      - --web.listen-address=127.0.0.1:9090
    restart: unless-stopped
    network_mode: host
    # It runs as "nobody", who must be able to read metrics-token.
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.1
    restart: unless-stopped
    network_mode: host
    environment:
      GF_SERVER_HTTP_ADDR: 127.0.0.1
      # 3000 is the app's.
      GF_SERVER_HTTP_PORT: "3001"
      GF_SECURITY_ADMIN_PASSWORD: "${GRAFANA_PASSWORD:?Set GRAFANA_PASSWORD to a password for the admin user}"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/countersign.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
    volumes:
      - ./grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - grafana:/var/lib/grafana

volumes:
  tempo:
  loki:
  prometheus:
  grafana:
