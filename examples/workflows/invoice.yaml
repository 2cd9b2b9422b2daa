description: Reads an invoice's lines and total. If they do not add up, no repair can help, and a person is asked.
input:
  type: object
  required: [invoice]
  properties:
    invoice: { type: string }
  examples: [{ invoice: "Hosting 120.00\nSupport 45.00\nTotal 165.00" }]
output: "{{ needs.extract }}"

nodes:
  extract:
    llm:
      models: [anthropic/claude-haiku-5-5]
      prompt: "Extract the amount of each line, and the total, from this invoice.\n\n{{ input.invoice }}"
    schema:
      type: object
      required: [lines, total]
      properties:
        lines: { type: array, items: { type: number } }
        total: { type: number }
    check: { call: ./steps/invoice.mjs#addsUp }
