# Every setting is optional. A provider whose usual key is in the environment or in .env
# (OPENAI_API_KEY, ANTHROPIC_API_KEY and so on) needs none.

# The models that an `llm` node uses when it names none, in the order in which they are tried.
# fallback: [anthropic/claude-sonnet-4-5, openai/gpt-5]

breaker: { threshold: 5, cooldown: 30s }
