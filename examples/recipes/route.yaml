input: { type: object, required: [ticket] }
output: "{{ needs.reply }}"

nodes:
  classify:
    llm: { prompt: "Which queue should take this ticket? {{ input.ticket }}" }
    schema: { type: object, required: [queue], properties: { queue: { enum: [billing, technical, spam] } } }
  billing:
    needs: classify
    if: needs.classify.queue == "billing"
    llm: { prompt: "Answer this question about a bill: {{ input.ticket }}" }
  technical:
    needs: classify
    if: needs.classify.queue == "technical"
    llm: { prompt: "Suggest a fix for this fault: {{ input.ticket }}" }
  reply:
    needsAny: [billing, technical]
    value: "{{ needs.billing | default: needs.technical }}"
