# Sign with: reweave send signed --key C-77 --data '{"by": "ana@example.com"}'
description: Waits for word that a contract is signed, and words a reminder if none comes in three days.
title: "Contract {{ input.contract }}"
input:
  type: object
  required: [contract]
  properties:
    contract: { type: string }
  examples: [{ contract: C-77 }]
output: "{{ needs.thank | default: needs.remind }}"

nodes:
  signature:
    wait: { event: signed, key: "{{ input.contract }}" }
    schema: { type: [object, "null"], required: [by], properties: { by: { type: string } } }
    timeout: 3d
    default: null

  thank:
    needs: signature
    if: needs.signature != nil
    value: "Contract {{ input.contract }} was signed by {{ needs.signature.by }}. Thank you."

  remind:
    needs: signature
    if: needs.signature == nil
    value: "Contract {{ input.contract }} still needs your signature."
