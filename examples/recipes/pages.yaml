vars: { api: "https://api.example.com" }
output: "{{ needs.pages | map: 'items' | flatten }}"

nodes:
  pages:
    http: { url: "{{ vars.api }}/orders{% if previous %}?after={{ previous.next }}{% endif %}" }
    repeat: { until: output.next == blank, max: 100, collect: true }
