input: { type: object, required: [reviews] }
output: "{{ needs.report }}"

nodes:
  points:
    each: "{{ input.reviews }}"
    concurrency: 8
    llm: { prompt: "Give the main point of this review in one line: {{ item }}" }
  report:
    needs: points
    with: { points: "{{ needs.points }}" }
    split: points
    llm: { prompt: "Write a short report on these points: {{ with.points }}" }
