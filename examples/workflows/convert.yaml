description: Converts an amount at the day's rates. If the rates have not arrived, the run fails into a dead letter, to be replayed once they have.
input:
  type: object
  required: [amount, currency, rates]
  properties:
    amount: { type: number }
    currency: { type: string }
    rates: { type: string, description: 'The absolute path of a JSON file such as { "EUR": 0.92 }.' }
output: "{{ needs.convert }}"
# Nobody can decide a missing file into being, so the wait for a person is short.
escalation: { timeout: 3s, onTimeout: fail }

nodes:
  rates:
    call: ./steps/convert.mjs#rates
    schema: { type: object, additionalProperties: { type: number } }
    idempotent: true

  convert:
    needs: [rates]
    call: ./steps/convert.mjs#convert
    idempotent: true
