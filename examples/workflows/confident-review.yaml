description: A code review, and a security test that blames it when it approves unsafe code. A specialist is brought in.
output: "{{ needs.review }}"

skills:
  # No node uses it. A repair finds it by its topic.
  security-audit:
    topics: [security]
    llm:
      models: [anthropic/claude-sonnet-5-5]
      prompt: "You are a security specialist. List the vulnerabilities in this change.\n\n{{ needs.change }}"

nodes:
  change:
    call: ./steps/review.mjs#change
    idempotent: true

  review:
    needs: [change]
    llm:
      models: [anthropic/claude-sonnet-5-5]
      prompt: "Review this change, and approve or reject it.\n\n{{ needs.change }}"
    schema:
      type: object
      required: [verdict, confidence, findings]
      properties:
        verdict: { enum: [approve, reject] }
        confidence: { type: number, minimum: 0, maximum: 1 }
        findings: { type: array, items: { type: string } }

  security-test:
    needs: [change, review]
    call: ./steps/review.mjs#securityTest
    idempotent: true
