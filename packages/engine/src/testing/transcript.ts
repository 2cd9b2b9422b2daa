// A run's events as lines that a person can read.

const diagnosisOf = ({ system, cognitive, decomposition, temporal, signature }) =>
  [system, cognitive, decomposition, temporal, signature].filter(Boolean).join(', ');

const LINES = {
  NodeCompleted: ({ nodeId, output, suppliedBy }) =>
    `${nodeId} ${suppliedBy ? `is answered by ${suppliedBy}` : 'succeeds'}${output === undefined ? '' : `: ${JSON.stringify(output)}`}`,
  NodeSkipped: ({ nodeId }) => `${nodeId} is skipped`,
  NodeFailed: ({ nodeId, failure, diagnosis, knockOnOf }) =>
    `${nodeId} fails: ${failure.kind} ${failure.message}\n  ${knockOnOf ? `knock-on of ${knockOnOf}` : `diagnosis: ${diagnosisOf(diagnosis)}`}`,
  FaultTraced: ({ to, awaited }) =>
    `  traced to ${to}${awaited.length > 0 ? `, once ${awaited.join(', ')} has ended` : ''}`,
  NodeBlamed: ({ nodeId, diagnosis }) => `${nodeId} is blamed\n  diagnosis: ${diagnosisOf(diagnosis)}`,
  OutputReviewed: ({ verdicts }) =>
    `  review: ${verdicts.map(({ model, correct }) => `${model} says ${correct ? 'right' : 'wrong'}`).join(', ')}`,
  OutputUpheld: ({ nodeId }) => `  the output of ${nodeId} stands`,
  PlanReceived: ({ refusal }) => `  planner: ${refusal ? `refused. ${refusal.message}` : 'a patch'}`,
  LevelPassed: ({ level, summary }) => `  level ${level} passes: ${summary}`,
  MutationApplied: ({ mutation: { level, type, strategy, summary } }) =>
    `  level ${level} ${type} (${strategy}): ${summary}`,
  NodeInvalidated: ({ nodeId, kept }) => `  ${nodeId} will be ${kept ? 'looked at again' : 'redone'}`,
  ChildrenRemoved: ({ ids }) => `  ${ids.join(', ')} no longer applies`,
  UndoFinished: ({ nodeId }) => `${nodeId} is undone`,
  UndoFailed: ({ nodeId, stuck }) => `the undo of ${nodeId} fails${stuck ? ' for good' : ''}`,
  WarningRaised: ({ warning }) => `  warning: ${warning.kind}`,
  EscalationOpened: ({ escalation: { kind, audience, summary } }) => `  ${kind} escalation for ${audience}: ${summary}`,
  EscalationClosed: ({ resolution: { by, action, note } }) =>
    action ? `${by} decides: ${action}` : `  the escalation closes: ${note}`,
  DeadLettered: ({ letter }) =>
    `dead letter: ${letter.category}, ${letter.mode}${letter.recovered ? ', recovered' : ''}`,
  RunStatusChanged: ({ status }) => (status === 'PAUSED' ? 'the run is PAUSED' : undefined),
  RunFinished: ({ status }) => `the run is ${status}`,
};

export function transcriptOf(events) {
  return `\n${events.flatMap(({ type, data }) => LINES[type]?.(data) ?? []).join('\n')}\n`;
}
