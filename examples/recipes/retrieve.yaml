input: { type: object, required: [question] }
vars: { api: "https://api.example.com" }
output: "{{ needs.answer }}"

nodes:
  passages:
    http: { url: "{{ vars.api }}/search?limit=5&q={{ input.question }}" }
  answer:
    needs: passages
    llm:
      prompt: |
        Answer from these passages only, and list the ids of those that you used.
        {% for passage in needs.passages %}[{{ passage.id }}] {{ passage.text }}
        {% endfor %}
        Question: {{ input.question }}
    schema:
      type: object
      required: [text, sources]
      properties: { text: { type: string }, sources: { type: array, items: { type: string } } }
    check: { call: ./retrieve.mjs#citesPassages }
