description: A text analysis with a single model. When that model is rate-limited, the stated wait is sat out and nobody is asked.
input:
  type: object
  required: [text]
  properties:
    text: { type: string }
  examples: [{ text: "Setup took five minutes and it has not failed once. The invoices could be clearer." }]
output: "{{ needs.analyse }}"

nodes:
  analyse:
    llm:
      models: [google/gemini-3.7-flash]
      prompt: "Give the sentiment and the topics of this text.\n\n{{ input.text }}"
    schema:
      type: object
      required: [sentiment, topics]
      properties:
        sentiment: { enum: [positive, mixed, negative] }
        topics: { type: array, items: { type: string } }
