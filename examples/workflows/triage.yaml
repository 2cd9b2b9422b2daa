description: Sorts a support ticket, rates its urgency and routes it to its queue's reply. Each model has a second provider to fall back on.
input:
  type: object
  required: [ticket]
  properties:
    ticket: { type: string }
  examples: [{ ticket: I was charged twice for March. }]
output:
  queue: "{{ needs.classify.queue }}"
  urgency: "{{ needs.urgency.urgency }}"
  reply: "{{ needs.reply }}"
budget: { usd: 0.25 }

nodes:
  classify:
    llm:
      models: [openai/gpt-6-luna, anthropic/claude-haiku-5-5]
      prompt: "Which queue should take this support ticket?\n\nTicket: {{ input.ticket }}"
    schema:
      type: object
      required: [queue, confidence]
      properties:
        queue: { enum: [billing, technical, account] }
        confidence: { type: number, minimum: 0, maximum: 1 }

  urgency:
    llm:
      models: [google/gemini-3.5-flash-lite, openai/gpt-6-luna]
      prompt: "How urgent is this support ticket?\n\nTicket: {{ input.ticket }}"
    schema:
      type: object
      required: [urgency]
      properties:
        urgency: { enum: [low, normal, high] }

  # One of these three runs, and the others are skipped.
  billing:
    needs: [classify, urgency]
    if: needs.classify.queue == "billing"
    llm:
      models: [anthropic/claude-haiku-5-5, google/gemini-3.5-flash-lite]
      prompt: |
        Draft a two-sentence reply to this support ticket. Promise no money, only a follow-up.
        Queue: billing
        Urgency: {{ needs.urgency.urgency }}

        Ticket: {{ input.ticket }}

  technical:
    needs: [classify, urgency]
    if: needs.classify.queue == "technical"
    llm:
      models: [anthropic/claude-haiku-5-5, google/gemini-3.5-flash-lite]
      prompt: |
        Draft a two-sentence reply to this support ticket. Ask for the steps that lead to the fault.
        Queue: technical
        Urgency: {{ needs.urgency.urgency }}

        Ticket: {{ input.ticket }}

  account:
    needs: classify
    if: needs.classify.queue == "account"
    value: To keep your account safe, please confirm this request at https://example.com/account/help.

  reply:
    needsAny: [billing, technical, account]
    value: "{{ needs.billing | default: needs.technical | default: needs.account }}"
