groups:
  - name: countersign
    rules:
      - alert: CountersignDown
        expr: up{job="countersign"} == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Countersign cannot be scraped"
          description: "It is down, or the metrics token is refused. The Targets page of Prometheus says which."

      - alert: CountersignRunsStalled
        expr: max by (cause) (countersign_runs_stalled) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Runs are stalled ({{ $labels.cause }})"
          description: "See why with `countersign runs list --stalled`, then retry or cancel them."

      - alert: CountersignReviewOverdue
        expr: countersign_reviews_oldest_age > 2 * 86400
        for: 15m
        labels: { severity: info }
        annotations:
          summary: "A review has waited for over two days"
          description: "Find it with `countersign runs list`."

      - alert: CountersignOutboxStuck
        expr: countersign_outbox_oldest_age > 300
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "A card, message or webhook has been unsent for over five minutes"
          description: "Slack or a webhook's receiver is failing. The log says which."

      - alert: CountersignModelFailing
        # The floor keeps one failure on a quiet day from counting as an outage.
        expr: |
          sum by (gen_ai_request_model) (increase(gen_ai_client_operation_duration_count{error_type!=""}[15m])) >= 3
            and
          sum by (gen_ai_request_model) (rate(gen_ai_client_operation_duration_count{error_type!=""}[15m]))
            / sum by (gen_ai_request_model) (rate(gen_ai_client_operation_duration_count[15m])) > 0.2
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Over a fifth of the calls to {{ $labels.gen_ai_request_model }} fail"
          description: "The dashboard's errors panel names the kind of failure."

      - alert: CountersignModelSlow
        # 80 is a bucket's edge, so the threshold is exact.
        expr: |
          histogram_quantile(0.95, sum by (le, gen_ai_request_model) (rate(gen_ai_client_operation_duration_bucket[15m]))) > 80
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Over 5% of the calls to {{ $labels.gen_ai_request_model }} take more than 80 seconds"
          description: "Check the provider's status."

      - alert: CountersignSlackAckSlow
        # At three seconds Slack shows the user an error.
        expr: |
          histogram_quantile(0.99, sum by (le) (rate(countersign_slack_ack_duration_bucket[10m]))) > 2
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Over 1% of Slack's requests wait more than two seconds for their ack"
          description: "Check the host's load and the database's disk."

      - alert: CountersignSlackRateLimited
        expr: sum by (method) (increase(countersign_slack_rate_limited_total[10m])) > 10
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Slack keeps limiting {{ $labels.method }}"
          description: "Calls are retried, so cards are late. Check whether something else uses the same bot token."
