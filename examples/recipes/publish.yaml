input: { type: object, required: [news] }
vars: { blog: "https://blog.example.com" }
output: "{{ needs.post }}"

nodes:
  draft:
    llm: { prompt: "Announce this in two sentences: {{ input.news }}" }
  post:
    needs: draft
    with: { text: "{{ needs.draft }}" }
    http: { method: POST, url: "{{ vars.blog }}/posts", body: "{{ with }}" }
    undo: { http: { method: DELETE, url: "{{ vars.blog }}/posts/{{ output.id }}" } }
    approve: { title: "Publish: {{ input.news }}", edit: [text] }
