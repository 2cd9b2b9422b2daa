description: One model drafts an announcement and another judges it, in rounds, until it passes. After four a person is asked.
title: "{{ input.news }}"
input:
  type: object
  required: [news]
  properties:
    news: { type: string }
  examples: [{ news: Reports can be scheduled }]
output: "{{ needs.write.draft }}"

nodes:
  write:
    repeat: { until: output.critique.pass, max: 4 }
    output: { draft: "{{ needs.draft }}", critique: "{{ needs.critique }}" }
    nodes:
      draft:
        llm:
          models: [anthropic/claude-haiku-5-5, google/gemini-3.5-flash-lite]
          prompt: |
            Announce this to our customers in a few sentences.
            News: {{ input.news }}
            {% if previous %}
            Your last draft: {{ previous.draft }}
            The editor's notes: {{ previous.critique.notes }}
            {% endif %}

      critique:
        needs: draft
        llm:
          models: [google/gemini-3.8-flash, anthropic/claude-sonnet-5-5]
          prompt: |
            Judge this announcement. It passes if it is free of hype and tells the reader what to do next.
            Draft: {{ needs.draft }}
        schema:
          type: object
          required: [pass, notes]
          properties:
            pass: { type: boolean }
            notes: { type: string }
