input: { type: object, required: [order] }
output: "{{ needs.ship | default: needs.remind }}"
triggers:
  - webhook: token
    secretEnv: PAYMENT_HOOK_SECRET
    event: { name: paid, key: "{{ body.order }}" }

nodes:
  payment:
    wait: { event: paid, key: "{{ input.order }}" }
    timeout: 3d
    default: null
  ship:
    needs: payment
    if: needs.payment != nil
    value: "Ship {{ input.order }}, paid with {{ needs.payment.cents }} cents."
  remind:
    needs: payment
    if: needs.payment == nil
    value: "Send a reminder for {{ input.order }}."
