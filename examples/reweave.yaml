# The examples name real models. To run them on real providers, put OPENAI_API_KEY, ANTHROPIC_API_KEY and
# GOOGLE_GENERATIVE_AI_API_KEY in the environment or in .env. `reweave demo` runs them on the simulator.
fallback: [anthropic/claude-sonnet-4-5, openai/gpt-5, google/gemini-2.5-pro]
