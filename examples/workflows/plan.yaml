description: One model breaks a goal into tasks, another does each of them, and the first puts the results together.
title: "{{ input.goal }}"
input:
  type: object
  required: [goal]
  properties:
    goal: { type: string }
  examples: [{ goal: Decide whether to offer a yearly plan }]
output: { tasks: "{{ needs.plan.tasks }}", report: "{{ needs.report }}" }
budget: { usd: 1 }

nodes:
  plan:
    llm:
      models: [anthropic/claude-sonnet-5-5, google/gemini-3.8-flash]
      prompt: "Break this goal into tasks that can be done side by side, each for one role.\n\nGoal: {{ input.goal }}"
    schema:
      type: object
      required: [tasks]
      properties:
        tasks:
          type: array
          minItems: 1
          # The model decides how many steps there are, so the schema bounds it.
          maxItems: 8
          items:
            type: object
            required: [role, task]
            additionalProperties: false
            properties:
              role: { type: string }
              task: { type: string }

  work:
    needs: plan
    each: "{{ needs.plan.tasks }}"
    llm:
      models: [google/gemini-3.5-flash-lite, anthropic/claude-haiku-5-5]
      prompt: |
        Carry out this task in one paragraph.
        Role: {{ item.role }}
        Task: {{ item.task }}
        Goal: {{ input.goal }}

  report:
    needs: work
    llm:
      models: [anthropic/claude-sonnet-5-5, google/gemini-3.8-flash]
      prompt: |
        Put these findings together as a short report.
        Goal: {{ input.goal }}
        {% for finding in needs.work %}
        - {{ finding }}
        {% endfor %}
