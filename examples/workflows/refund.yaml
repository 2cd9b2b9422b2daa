description: Words a refund notice, and files the refund once a person has approved exactly that.
input:
  type: object
  required: [order, amount]
  properties:
    order: { type: string }
    amount: { type: number, exclusiveMinimum: 0 }
    folder: { type: string, description: "Where refunds are filed. By default, the temporary directory." }
  examples: [{ order: A-1042, amount: 49 }]

nodes:
  notice:
    llm:
      models: [anthropic/claude-haiku-5-5, openai/gpt-6-luna]
      prompt: "Write a one-sentence refund notice for order {{ input.order }}, for ${{ input.amount }}."

  refund:
    needs: [notice]
    call: ./steps/refund.mjs#file
    with: { order: "{{ input.order }}", amount: "{{ input.amount }}", notice: "{{ needs.notice }}" }
    undo: { call: ./steps/refund.mjs#withdraw }
    approve: true
