input: { type: object, required: [text] }
output: "{{ needs.translate }}"

nodes:
  translate:
    llm:
      models: [anthropic/claude-haiku-5-5, openai/gpt-6-luna]
      prompt: "Translate into German: {{ input.text }}"
    retry: { for: 10m }
