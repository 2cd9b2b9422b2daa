# In the repository's settings, add a webhook for pull requests that goes to /hooks/default/pull-request, with the
# secret that GITHUB_WEBHOOK_SECRET holds. A private repository also needs an authorization header on `diff`.
description: Reviews a pull request when GitHub says that it was opened or pushed to. Reviews of one pull request take turns.
title: "{{ input.repository }}#{{ input.number }}"
vars: { github: "https://api.github.com" }
input:
  type: object
  required: [repository, number]
  properties:
    repository: { type: string, pattern: "^[\\w.-]+/[\\w.-]+$" }
    number: { type: integer }
  examples: [{ repository: octocat/Hello-World, number: 1 }]
output: "{{ needs.review }}"
budget: { usd: 0.5 }

triggers:
  - webhook: github
    secretEnv: GITHUB_WEBHOOK_SECRET
    if: headers["x-github-event"] == "pull_request" and (body.action == "opened" or body.action == "synchronize")
    input: { repository: "{{ body.repository.full_name }}", number: "{{ body.number }}" }
limit: { runs: 1, key: "{{ input.repository }}#{{ input.number }}" }

nodes:
  diff:
    http:
      method: GET
      url: "{{ vars.github }}/repos/{{ input.repository | split: '/' | first }}/{{ input.repository | split: '/' | last }}/pulls/{{ input.number }}"
      headers: { accept: application/vnd.github.diff }

  review:
    needs: diff
    llm:
      models: [anthropic/claude-sonnet-5-5, openai/gpt-6.1-sol]
      prompt: "Read this pull request's diff, and list what its author should change.\n\n{{ needs.diff }}"
    schema:
      type: object
      required: [verdict, findings]
      properties:
        verdict: { enum: [approve, request_changes] }
        findings: { type: array, items: { type: string } }
