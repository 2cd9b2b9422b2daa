description: Reads a batch of invoices, each as a step of its own. The bad ones hold up no other, and share one incident.
title: "{{ input.invoices | size }} invoices"
input:
  type: object
  required: [invoices]
  properties:
    invoices: { type: array, items: { type: string } }
  examples: [{ invoices: ["Hosting 120.00\nSupport 45.00\nTotal 165.00", "Hosting 80.00\nTotal 90.00"] }]
output: "{{ needs.sum }}"

nodes:
  read:
    each: "{{ input.invoices }}"
    concurrency: 12
    workflow: invoice
    with: { invoice: "{{ item }}" }

  sum:
    needs: read
    value:
      invoices: "{{ needs.read | size }}"
      total: "{{ needs.read | map: 'total' | sum }}"
