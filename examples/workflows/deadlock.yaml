description: Two stages that each need the other's output. The deadlock is broken with a draft of each.
input:
  type: object
  required: [product]
  properties:
    product: { type: string }
  examples: [{ product: a shop that lists each customer's recent orders }]
output: { tables: "{{ needs.tables }}", queries: "{{ needs.queries }}" }

nodes:
  tables:
    llm:
      models: [openai/gpt-6.1-sol]
      prompt: |
        Design the SQL tables and indexes for {{ input.product }}.
        {% if draft %}This is a rough draft: leave the indexes out.
        {% else %}Indexes depend on the queries. Unless those are given below, answer only
        {"failure": {"message": "The indexes cannot be chosen without the queries.", "blockedOn": "queries"}}
        {% endif %}
    schema: &statements
      type: object
      required: [sql]
      properties:
        sql: { type: array, items: { type: string } }

  queries:
    needs: [tables]
    llm:
      models: [openai/gpt-6.1-sol]
      prompt: "Write the SQL queries for {{ input.product }}, on these tables.\n\n{{ needs.tables }}"
    schema: *statements
