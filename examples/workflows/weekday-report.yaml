description: At seven on each weekday, sums up the commits since the last working day.
title: "Report of {{ input.day }}"
vars: { repository: . }
input:
  type: object
  required: [day, weekday]
  properties:
    day: { type: string, description: The day that it is for. }
    weekday: { type: string, description: On a Monday it looks back over the weekend. }
  examples: [{ day: "2027-01-04", weekday: Monday }]
output: "{{ needs.summary | default: 'Nothing was committed.' }}"
budget: { usd: 0.1 }

triggers:
  - schedule: "0 7 * * 1-5"
    timezone: Europe/Berlin
    input:
      day: "{{ scheduledAt | date: '%Y-%m-%d' }}"
      weekday: "{{ scheduledAt | date: '%A' }}"

nodes:
  commits:
    run:
      [
        git,
        -C,
        "{{ vars.repository }}",
        log,
        "--format=- %s",
        "--since={% if input.weekday == 'Monday' %}3{% else %}1{% endif %} days ago",
      ]
    idempotent: true

  summary:
    needs: commits
    if: needs.commits != blank
    llm:
      models: [anthropic/claude-haiku-5-5, openai/gpt-6-luna]
      prompt: "Sum up these commits for a team's morning report.\n\n{{ needs.commits }}"
