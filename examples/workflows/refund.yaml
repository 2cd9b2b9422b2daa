description: Files a refund once a person has approved it, at the amount that they settle on, and words a notice of that amount.
title: "Refund on {{ input.order }}"
input:
  type: object
  required: [order, amount]
  properties:
    order: { type: string }
    amount: { type: number, exclusiveMinimum: 0 }
    folder: { type: string, description: "Where refunds are filed. By default, the temporary directory." }
  examples: [{ order: A-1042, amount: 49 }]
output: { amount: "{{ needs.refund.amount }}", notice: "{{ needs.notice }}" }

nodes:
  refund:
    call: ./steps/refund.mjs#file
    with: { order: "{{ input.order }}", amount: "{{ input.amount }}" }
    undo: { call: ./steps/refund.mjs#withdraw }
    approve:
      title: "Refund ${{ with.amount }} on order {{ with.order }}"
      edit: [amount]

  # It reads the amount that was filed, which may not be the one that was asked for.
  notice:
    needs: refund
    llm:
      models: [anthropic/claude-haiku-5-5, openai/gpt-6-luna]
      prompt: "Write a one-sentence refund notice for order {{ input.order }}, for ${{ needs.refund.amount }}."
