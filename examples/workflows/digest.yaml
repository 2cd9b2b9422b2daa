description: Turns each change of a release into a line for its notes. A list that overflows the model's context is split until it fits.
input:
  type: object
  required: [changes]
  properties:
    changes: { type: array, minItems: 1, items: { type: string } }
  examples: [{ changes: ["fix: exports keep their column order", "feat: invoices can be sent as PDF"] }]
output: "{{ needs.notes }}"

nodes:
  rewrite:
    llm:
      models: [openai/gpt-6-luna]
      prompt: "Rewrite each of these commit subjects as one line of release notes.\n\n{{ with.changes }}"
    with: { changes: "{{ input.changes }}" }
    split: changes
    schema: { type: array, items: { type: string } }

  notes:
    needs: [rewrite]
    call: ./steps/digest.mjs#notes
    idempotent: true
