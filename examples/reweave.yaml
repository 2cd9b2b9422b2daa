# The examples name real models. To run them on real providers, put OPENAI_API_KEY, ANTHROPIC_API_KEY and
# GOOGLE_GENERATIVE_AI_API_KEY in the environment or in .env. `reweave demo` runs them on the simulator.
fallback: [anthropic/claude-sonnet-5-5, openai/gpt-6.1-sol, google/gemini-3.8-flash]
# A node's data goes only to its own models, and to these when its output is in doubt.
reviewers: [openai/gpt-6.1-sol, google/gemini-3.8-flash]
# For research.yaml. The first use downloads the server, unless it is installed.
mcp:
  notes:
    run: [npx, -y, "@modelcontextprotocol/server-filesystem", ./notes]
