/** The tabs that the explorer opens with. */
export const EXAMPLES = [
  `# You are signed in. Ctrl+Enter runs this.
# A program sends a header instead:
#   Authorization: Bearer <token>
query LatestRuns {
  runs(first: 5) {
    totalCount
    nodes {
      id
      workflow
      status
      costUsd
      mutations {
        level
        summary
      }
    }
  }
}
`,
  `# Shows each run as it changes.
subscription WatchRuns {
  runChanged {
    id
    workflow
    status
  }
}
`,
  `query OpenEscalations {
  escalations(filter: { status: [OPEN] }) {
    nodes {
      id
      summary
      recommendations {
        id
        title
      }
    }
  }
}
`,
  `# Name one of your workflows.
# The same key twice gives one run.
mutation StartRun {
  startRun(
    input: {
      workflow: "my-workflow"
      input: {}
      idempotencyKey: "first-try"
    }
  ) {
    id
    status
  }
}
`,
];
