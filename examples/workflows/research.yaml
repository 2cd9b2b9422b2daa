# `notes` is an MCP server, which ../reweave.yaml names.
description: An agent answers a question from a folder of notes, which it reads through an MCP server.
title: "{{ input.question }}"
input:
  type: object
  required: [question]
  properties:
    question: { type: string }
  examples: [{ question: "Why do parcels arrive damaged?" }]
output: "{{ needs.agent }}"

nodes:
  agent:
    llm:
      models: [anthropic/claude-sonnet-5-5, google/gemini-3.8-flash]
      prompt: "Answer from the notes in the folder `.`, and name the files that you rely on. Question: {{ input.question }}"
      # Not `notes/*`: the server can also write and move files.
      tools: [notes/list_directory, notes/read_text_file, notes/read_media_file]
      maxTurns: 10
    schema:
      type: object
      required: [answer, sources]
      properties:
        answer: { type: string }
        sources: { type: array, items: { type: string } }
