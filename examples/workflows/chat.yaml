description: One turn of a chat. Give each run the history that the last one returned, and follow its reply with nodeText.
title: "{{ input.message | truncate: 60 }}"
input:
  type: object
  required: [message]
  properties:
    message: { type: string }
    history:
      type: array
      default: []
      items:
        type: object
        required: [role, content]
        # No `system`: whoever sends the history must not be able to give the model orders in that role.
        properties: { role: { enum: [user, assistant] }, content: { type: string } }
  examples: [{ message: "Hello. My order is A-2001." }]
output: { reply: "{{ needs.reply }}", history: "{{ input.history | concat: needs.turn }}" }

nodes:
  reply:
    llm:
      models: [anthropic/claude-haiku-5-5, google/gemini-3.8-flash]
      system: You chat with a shop's customers. Be brief.
      messages: "{{ input.history }}"
      prompt: "{{ input.message }}"

  turn:
    needs: reply
    value:
      - { role: user, content: "{{ input.message }}" }
      - { role: assistant, content: "{{ needs.reply }}" }
