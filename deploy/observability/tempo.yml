# A run's trace arrives in pieces, days apart, and lies in several blocks. A look-up by id puts them together.
# A search sees one block at a time, so conditions on spans from both sides of a wait may find nothing.
server:
  http_listen_port: 3200

distributor:
  receivers:
    otlp:
      protocols:
        grpc: { endpoint: "0.0.0.0:4317" }

compactor:
  compaction:
    # 45 days. Keep it above the longest run, or a trace loses its start before it has an end.
    block_retention: 1080h

query_frontend:
  search:
    # The default is a week.
    max_duration: 1080h

storage:
  trace:
    backend: local
    wal: { path: /var/tempo/wal }
    local: { path: /var/tempo/blocks }

usage_report:
  reporting_enabled: false
