input: { type: object, required: [question] }
vars: { api: "https://api.example.com" }
output: "{{ needs.agent }}"

skills:
  find_order:
    description: Find an order by its number.
    input: { type: object, required: [order], properties: { order: { type: string } } }
    http: { url: "{{ vars.api }}/orders/{{ with.order }}" }
  cancel_order:
    description: Cancel an order that has not been shipped.
    input: { type: object, required: [order], properties: { order: { type: string } } }
    http: { method: POST, url: "{{ vars.api }}/orders/{{ with.order }}/cancel" }
    idempotent: true
    approve: true

nodes:
  agent:
    llm: { prompt: "{{ input.question }}", tools: [find_order, cancel_order], maxTurns: 8 }
