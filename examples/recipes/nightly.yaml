input: { type: object, required: [until] }
vars: { api: "https://api.example.com" }
output: "{{ needs.summary }}"
triggers:
  - schedule: "0 2 * * *"
    timezone: Europe/Berlin
    input: { until: "{{ scheduledAt }}" }

nodes:
  errors:
    http: { url: "{{ vars.api }}/errors?hours=24&until={{ input.until }}" }
  summary:
    needs: errors
    if: needs.errors != empty
    llm: { prompt: "Group these errors by cause: {{ needs.errors }}" }
