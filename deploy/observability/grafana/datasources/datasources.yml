apiVersion: 1

# "$$" is a dollar sign that provisioning leaves for Grafana's links to fill in.
datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
    isDefault: true
    jsonData: { timeInterval: 15s }

  - name: Loki
    uid: loki
    type: loki
    access: proxy
    url: http://127.0.0.1:3100
    jsonData:
      derivedFields:
        # Over OTLP the id is metadata, and not in the line's text.
        - name: Trace
          matcherType: label
          matcherRegex: trace_id
          datasourceUid: tempo
          url: "$${__value.raw}"
          urlDisplayLabel: Open the trace

  - name: Tempo
    uid: tempo
    type: tempo
    access: proxy
    url: http://127.0.0.1:3200
    jsonData:
      # A look-up held to the time on screen would miss what came before a wait.
      traceQuery: { timeShiftEnabled: false }
      tracesToLogsV2:
        datasourceUid: loki
        spanStartTimeShift: -720h
        spanEndTimeShift: 720h
        customQuery: true
        query: '{service_name="countersign"} | trace_id="$${__span.traceId}"'
