# Prometheus alert rules for what pipetop writes to node_exporter's textfile collector:
#
#   pipetop --batch --format prometheus -o /var/lib/prometheus/node-exporter/pipetop.prom
#
# Name this file under rule_files in prometheus.yml.
groups:
  - name: pipetop
    rules:
      # Causes only: a finding that another one explains would page for the same fault again.
      - alert: PipelineStopped
        expr: pipetop_finding_is_cause{kind=~"hung|silent|process-down"} == 1
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.subject }} on {{ $labels.instance }}: {{ $labels.kind }}"

      - alert: PipelineDegraded
        expr: pipetop_finding_is_cause{kind!~"hung|silent|process-down"} == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.subject }} on {{ $labels.instance }}: {{ $labels.kind }}"

      - alert: PipelineLosingData
        expr: pipetop_stage_drop_rate_hertz > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.stage }} on {{ $labels.source }} drops {{ $value | humanize }} a second"

      - alert: PipelineLate
        expr: pipetop_latency_seconds{name="hop.total",percentile="99"} > 0.25
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "p99 from end to end on {{ $labels.instance }} is {{ $value | humanizeDuration }}"

      # Only for a source that has been up, since pipetop also lists those that it looks for.
      - alert: PipelineSourceDown
        expr: pipetop_source_up == 0 and max_over_time(pipetop_source_up[1d]) == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "pipetop on {{ $labels.instance }} cannot read {{ $labels.source }}"

      # The collector goes on serving the last file after pipetop has ended.
      - alert: PipetopNotRunning
        expr: timestamp(pipetop_frame_timestamp_seconds) - pipetop_frame_timestamp_seconds > 120
        labels:
          severity: warning
        annotations:
          summary: "pipetop on {{ $labels.instance }} has written nothing for {{ $value | humanizeDuration }}"
