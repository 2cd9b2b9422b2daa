# Run with: reweave run workflows/invoice-pdf.yaml --file invoice=workflows/data/invoice.pdf
description: Reads an invoice from a PDF, and checks that its lines add up.
input:
  type: object
  required: [invoice]
  properties:
    invoice: { type: object, required: [$file], properties: { type: { const: application/pdf } } }
output: "{{ needs.extract }}"

nodes:
  extract:
    llm:
      models: [anthropic/claude-haiku-5-5, google/gemini-3.8-flash]
      prompt: Read the attached invoice. Give its number, the amount of each line, and the total.
      files: ["{{ input.invoice }}"]
    schema:
      type: object
      required: [number, lines, total]
      properties:
        number: { type: string }
        lines: { type: array, items: { type: number } }
        total: { type: number }
    check: { call: ./steps/invoice.mjs#addsUp }
