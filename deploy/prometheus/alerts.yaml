# Rules for one installation of Troupe; docs/reference/alerts.md says what to do about each.
groups:
  - name: troupe
    rules:
      - alert: TroupeDown
        expr: absent(troupe_rounds_total)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No Troupe process can be scraped.}
      - alert: TroupeNoLeader
        expr: max(troupe_leader) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No replica holds the Lease, so nothing is scheduled."}
      - alert: TroupeNoStandby
        expr: count(troupe_leader) < 2
        for: 15m
        labels: {severity: warning}
        annotations: {summary: Only one replica runs.}
      - alert: TroupeRestarting
        expr: changes(process_start_time_seconds[30m]) > 2 and on (instance) troupe_rounds_total
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} keeps restarting."}
      - alert: TroupeConfigRefused
        expr: max(troupe_config_refused) == 1
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "The latest configuration is refused, so the last good one is in force."}
      - alert: TroupeHistoryFailing
        expr: max(troupe_history_failing) == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The history's store takes no writes, and its buffer fills."}
      - alert: TroupeSlowRounds
        expr: histogram_quantile(0.99, rate(troupe_round_duration_seconds_bucket[10m])) > 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Rounds on {{ $labels.instance }} take over a second."}
      - alert: TroupeReleasesStuck
        expr: troupe_waiting_asks{reason="awaiting-release"} > 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: Work waits for victims or placeholders that do not go.}
      - alert: TroupeWorkNeverFits
        expr: troupe_waiting_applications{reason="never-fits"} > 0
        for: 30m
        labels: {severity: info}
        annotations: {summary: "{{ $value }} applications ask for more than any node has."}
      - alert: TroupeRejectsApplications
        expr: >-
          increase(yunikorn_scheduler_application_submission_total{result="rejected"}[15m]) > 0
          unless on (instance) troupe_leader == 0
        labels: {severity: info}
        annotations: {summary: Applications were rejected.}
