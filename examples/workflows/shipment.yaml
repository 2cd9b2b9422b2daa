# The carrier wants a country's code, and nothing here says so. After three runs, `reweave suggest` does.
description: A model reads an address, and a carrier makes its label. The carrier's 422 is traced to the model's answer.
title: "{{ input.message }}"
input:
  type: object
  required: [message]
  properties:
    message: { type: string }
  examples: [{ message: "Please send it to 12 Harbour Road, Cork, Ireland." }]
vars: { carrier: "https://carrier.example.com" }
output: "{{ needs.label }}"

nodes:
  address:
    llm:
      models: [anthropic/claude-haiku-5-5]
      prompt: |
        Give the delivery address in this message.
        Message: {{ input.message }}
    schema:
      type: object
      required: [street, city, country]
      properties: { street: { type: string }, city: { type: string }, country: { type: string } }

  label:
    needs: address
    http: { method: POST, url: "{{ vars.carrier }}/labels", body: "{{ needs.address }}" }
