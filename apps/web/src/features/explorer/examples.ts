/** The tabs that the explorer opens with. */
export const EXAMPLES = [
  `# You are signed in: press Ctrl+Enter to run this.
# A program sends the header "Authorization: Bearer <token>" to /graphql.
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
  `# Stays open, and shows each run as it changes.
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
  `# Name one of your workflows. Sending the same key twice gives one run.
mutation StartRun {
  startRun(input: { workflow: "my-workflow", input: {}, idempotencyKey: "first-try" }) {
    id
    status
  }
}
`,
];
