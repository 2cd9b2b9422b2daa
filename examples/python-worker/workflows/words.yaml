description: Counts words in a step that is written in Python.
input:
  type: object
  required: [text]
nodes:
  count:
    worker: words
    with: { text: "{{ input.text }}" }
    idempotent: true
    schema: { type: object, required: [words, commonest] }
