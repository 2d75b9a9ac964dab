# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: down for five minutes, but not a restart or another job
    interval: 1m
    input_series:
      - { series: 'up{job="countersign"}', values: 1 0 0 1 1 1 1 1 1 1 0x10 }
      - { series: 'up{job="other"}', values: 0x20 }
    alert_rule_test:
      - { alertname: CountersignDown, eval_time: 2m, exp_alerts: [] }
      - { alertname: CountersignDown, eval_time: 14m, exp_alerts: [] }
      - alertname: CountersignDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical, job: countersign }
            exp_annotations:
              summary: "Countersign cannot be scraped"
              description: "It is down, or the metrics token is refused. The Targets page of Prometheus says which."

  - name: a stall that lasts, but not one that is retried
    interval: 1m
    input_series:
      - { series: 'countersign_runs_stalled{cause="refusal"}', values: 1x20 0x10 }
      - { series: 'countersign_runs_stalled{cause="timeout"}', values: 2x10 0x20 }
    alert_rule_test:
      - { alertname: CountersignRunsStalled, eval_time: 10m, exp_alerts: [] }
      - { alertname: CountersignRunsStalled, eval_time: 25m, exp_alerts: [] }
      - alertname: CountersignRunsStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, cause: refusal }
            exp_annotations:
              summary: "Runs are stalled (refusal)"
              description: "See why with `countersign runs list --stalled`, then retry or cancel them."

  - name: a review from its third day until it is answered
    interval: 1m
    input_series:
      - { series: "countersign_reviews_oldest_age", values: 171000+60x59 0x10 }
    alert_rule_test:
      - { alertname: CountersignReviewOverdue, eval_time: 29m, exp_alerts: [] }
      - { alertname: CountersignReviewOverdue, eval_time: 61m, exp_alerts: [] }
      - alertname: CountersignReviewOverdue
        eval_time: 50m
        exp_alerts:
          - exp_labels: { severity: info }
            exp_annotations:
              summary: "A review has waited for over two days"
              description: "Find it with `countersign runs list`."

  - name: an outbox that stops, but not one that is busy
    interval: 1m
    input_series:
      - { series: "countersign_outbox_oldest_age", values: 20x19 60+60x20 }
    alert_rule_test:
      - { alertname: CountersignOutboxStuck, eval_time: 19m, exp_alerts: [] }
      - { alertname: CountersignOutboxStuck, eval_time: 28m, exp_alerts: [] }
      - alertname: CountersignOutboxStuck
        eval_time: 31m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "A card, message or webhook has been unsent for over five minutes"
              description: "Slack or a webhook's receiver is failing. The log says which."

  - name: a failing model, but not a small share of failures or a single one
    interval: 1m
    input_series:
      - { series: 'gen_ai_client_operation_duration_count{gen_ai_request_model="failing"}', values: 0+1x30 }
      - {
          series: 'gen_ai_client_operation_duration_count{gen_ai_request_model="failing",error_type="timeout"}',
          values: 0+1x30,
        }
      - { series: 'gen_ai_client_operation_duration_count{gen_ai_request_model="busy"}', values: 0+10x30 }
      - {
          series: 'gen_ai_client_operation_duration_count{gen_ai_request_model="busy",error_type="timeout"}',
          values: 0+1x30,
        }
      - {
          series: 'gen_ai_client_operation_duration_count{gen_ai_request_model="quiet",error_type="timeout"}',
          values: 0x10 1x20,
        }
    alert_rule_test:
      - { alertname: CountersignModelFailing, eval_time: 4m, exp_alerts: [] }
      - alertname: CountersignModelFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, gen_ai_request_model: failing }
            exp_annotations:
              summary: "Over a fifth of the calls to failing fail"
              description: "The dashboard's errors panel names the kind of failure."

  - name: a slow model, but not a rare slow call
    interval: 1m
    input_series:
      - { series: 'gen_ai_client_operation_duration_bucket{gen_ai_request_model="slow",le="80"}', values: 0+90x60 }
      - { series: 'gen_ai_client_operation_duration_bucket{gen_ai_request_model="slow",le="160"}', values: 0+100x60 }
      - { series: 'gen_ai_client_operation_duration_bucket{gen_ai_request_model="slow",le="+Inf"}', values: 0+100x60 }
      - { series: 'gen_ai_client_operation_duration_bucket{gen_ai_request_model="quick",le="80"}', values: 0+98x60 }
      - { series: 'gen_ai_client_operation_duration_bucket{gen_ai_request_model="quick",le="160"}', values: 0+100x60 }
      - { series: 'gen_ai_client_operation_duration_bucket{gen_ai_request_model="quick",le="+Inf"}', values: 0+100x60 }
    alert_rule_test:
      - { alertname: CountersignModelSlow, eval_time: 10m, exp_alerts: [] }
      - alertname: CountersignModelSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, gen_ai_request_model: slow }
            exp_annotations:
              summary: "Over 5% of the calls to slow take more than 80 seconds"
              description: "Check the provider's status."

  - name: acks once they turn slow
    interval: 1m
    input_series:
      - { series: 'countersign_slack_ack_duration_bucket{le="2"}', values: 0+100x20 2090+90x20 }
      - { series: 'countersign_slack_ack_duration_bucket{le="3"}', values: 0+100x41 }
      - { series: 'countersign_slack_ack_duration_bucket{le="+Inf"}', values: 0+100x41 }
    alert_rule_test:
      - { alertname: CountersignSlackAckSlow, eval_time: 20m, exp_alerts: [] }
      - alertname: CountersignSlackAckSlow
        eval_time: 35m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "Over 1% of Slack's requests wait more than two seconds for their ack"
              description: "Check the host's load and the database's disk."

  - name: steady rate limiting, but not a trickle
    interval: 1m
    input_series:
      - { series: 'countersign_slack_rate_limited_total{method="chat.update"}', values: 0+3x30 }
      - { series: 'countersign_slack_rate_limited_total{method="users.info"}', values: 0+0.5x30 }
    alert_rule_test:
      - { alertname: CountersignSlackRateLimited, eval_time: 10m, exp_alerts: [] }
      - alertname: CountersignSlackRateLimited
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: warning, method: chat.update }
            exp_annotations:
              summary: "Slack keeps limiting chat.update"
              description: "Calls are retried, so cards are late. Check whether something else uses the same bot token."
