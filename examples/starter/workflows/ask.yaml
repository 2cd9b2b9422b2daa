description: Asks a model a question. It names none, so it gets those whose key is set, or else one from your Ollama.
output: "{{ needs.answer }}"

nodes:
  answer:
    llm:
      prompt: "{{ input.question | default: 'What is the capital of France?' }}"
