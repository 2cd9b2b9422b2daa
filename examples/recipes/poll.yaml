vars: { api: "https://api.example.com" }
output: "{{ needs.job.url }}"

nodes:
  start:
    http: { method: POST, url: "{{ vars.api }}/exports" }
    idempotent: true # a second export does no harm
  job:
    needs: start
    http: { url: "{{ vars.api }}/exports/{{ needs.start.id }}" }
    repeat: { until: output.state == "ready", every: 30s, max: 120 }
