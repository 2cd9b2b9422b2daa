# Every setting is optional. A provider whose usual key is in the environment or in .env
# (OPENAI_API_KEY, ANTHROPIC_API_KEY and so on) needs none, and neither does Ollama. `reweave doctor` tries them.

# The models that an `llm` node uses when it names none, in the order in which they are tried.
# fallback: [anthropic/claude-sonnet-5-5, openai/gpt-6.1-sol]

breaker: { threshold: 5, cooldown: 30s }
