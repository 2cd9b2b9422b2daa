description: Greets someone. One step fails on its first try, to show a repair.
output: "{{ needs.greet }}"

nodes:
  version:
    run: [node, --version]
    idempotent: true # safe to run again, so a failure may be retried

  greet:
    needs: [version]
    call: ./hello.mjs#greet
    with: { version: "{{ needs.version }}" }
    schema: { type: string }
    idempotent: true
