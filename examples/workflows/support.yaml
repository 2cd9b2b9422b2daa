description: An agent looks up an order, views the customer's photo and refunds what is due. A refund over $50 waits for approval.
title: "{{ input.customer }}: {{ input.request | truncate: 60 }}"
input:
  type: object
  required: [customer, request]
  properties:
    customer: { type: string }
    request: { type: string }
    folder: { type: string, description: "Where refunds are filed. By default, the temporary directory." }
  examples: [{ customer: C-7, request: "The vase in order A-2001 arrived cracked. I would like my money back." }]
output: "{{ needs.agent }}"

skills:
  find_order:
    description: Find one of this customer's orders by its number.
    input: { type: object, required: [order], properties: { order: { type: string } }, additionalProperties: false }
    # The skill's own keys win over the model's arguments, so it cannot ask for another customer's order.
    with: { customer: "{{ input.customer }}" }
    call: ./steps/shop.mjs#findOrder
    idempotent: true

  view_photo:
    description: View a photo that an order names.
    input:
      type: object
      required: [photo]
      properties: { photo: { type: string, pattern: '^[\w-]+\.png$' } }
      additionalProperties: false
    file: "./data/{{ with.photo }}"

  refund:
    description: Refund an order, in whole or in part.
    input:
      type: object
      required: [order, amount]
      properties: { order: { type: string }, amount: { type: number, exclusiveMinimum: 0 } }
      additionalProperties: false
    with: { customer: "{{ input.customer }}" }
    call: ./steps/shop.mjs#refund
    undo: { call: ./steps/shop.mjs#withdraw }
    approve:
      if: with.amount > 50
      title: "Refund ${{ with.amount }} on order {{ with.order }}"
      edit: [amount]

nodes:
  agent:
    llm:
      models: [anthropic/claude-sonnet-5-5, google/gemini-3.8-flash]
      system: You work in a shop's support. Refund an order only if its photo shows damage. End with a short reply to the customer.
      prompt: "A customer writes: {{ input.request }}"
      tools: [find_order, view_photo, refund]
      maxTurns: 8
