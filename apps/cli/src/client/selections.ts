import type { Json } from '@reweave/engine';
import type {
  AttemptView,
  BudgetView,
  DiagnosisView,
  EscalationView,
  FailureView,
  GraphDiffView,
  GraphMutationView,
  GraphNodeView,
  RepairView,
  RunHeadView,
  RunNodeView,
  RunView,
} from '@reweave/runtime';

type Item<T> = NonNullable<T> extends (infer Each)[] ? Each : NonNullable<T>;

/** Every field of a view, so that one which is added to it cannot be missing from a server's answer. */
export type Selection<View> = {
  [Field in keyof View]-?: Json extends View[Field] ? true : true | Selection<Item<View[Field]>>;
};

export function selectionText(selection: object): string {
  const fields = Object.entries(selection).map(([name, inner]) =>
    inner === true ? name : name + selectionText(inner),
  );
  return `{ ${fields.join(' ')} }`;
}

export function all<Name extends string>(...names: Name[]): Record<Name, true> {
  return Object.fromEntries(names.map((name) => [name, true])) as Record<Name, true>;
}

const budget: Selection<BudgetView> = all('usd', 'tokens', 'timeMs');

const failure: Selection<FailureView> = {
  ...all('kind', 'message', 'retryAfterMs', 'countedAgainst'),
  ...all('blockedOn', 'blame', 'topic'),
};

const diagnosis: Selection<DiagnosisView> = {
  ...all('system', 'cognitive', 'decomposition', 'temporal'),
  ...all('signature', 'evidence'),
};

const graphNode: Selection<GraphNodeView> = {
  ...all('id', 'needs', 'needsAny', 'parent', 'if', 'each', 'until', 'maxRounds', 'workflow', 'event', 'action'),
  ...all('skill', 'models', 'prompt', 'tools', 'maxTurns', 'restatement', 'role', 'helperOf', 'dropped'),
};

const diff: Selection<GraphDiffView> = { before: graphNode, after: graphNode };

const repair: Selection<RepairView> = {
  ...all('level', 'strategy', 'summary', 'expectedCost', 'patch'),
  diff,
  changes: { ...all('type', 'summary'), diff },
};

const attempt: Selection<AttemptView> = {
  ...all('number', 'purpose', 'model', 'skill', 'prompt', 'startedAt', 'finishedAt', 'inputTokens', 'outputTokens'),
  ...all('costUsd', 'costKnown', 'estimated', 'abandoned'),
  failure,
  diagnosis,
};

const node: Selection<RunNodeView> = {
  ...all('id', 'needs', 'parent', 'origin', 'definitionId', 'kind', 'index', 'round', 'status', 'skipReason', 'wave'),
  ...all('output', 'rejectedOutput', 'scores', 'reused', 'interrupted', 'retryAt', 'knockOnOf', 'escalationId'),
  ...all('model', 'costUsd', 'costKnown', 'tokens', 'startedAt', 'finishedAt', 'turn', 'remark', 'toolError', 'edits'),
  waitsFor: all('nodeId', 'kind', 'event', 'key', 'queue', 'until'),
  attempts: attempt,
};

const mutation: Selection<GraphMutationView> = {
  ...all('id', 'runId', 'workflow', 'repairId', 'at', 'type', 'summary', 'trigger', 'level', 'strategy', 'saga'),
  ...all('nodeId', 'model', 'nodeIds', 'wave', 'graphVersion', 'before', 'after', 'proposedBy', 'decisionId'),
  ...all('expectedCost', 'actualCost', 'actualCostUsd', 'helped', 'compensation', 'compensationLimits', 'undoes'),
  diagnosis,
  breakers: all('node', 'skill', 'model'),
};

export const ESCALATION: Selection<EscalationView> = {
  ...all('id', 'runId', 'workflow', 'nodeId', 'kind', 'ofRun', 'incidentId', 'status', 'audience', 'summary'),
  ...all('openedAt', 'deadlineAt', 'actions', 'rememberable', 'costUsd', 'tokens', 'title', 'question'),
  ...all('pendingAction', 'parkedOn', 'affectedNodeIds', 'resolvedBy', 'resolvedAt', 'resolvedWith', 'note'),
  ...all('suppliedOutput', 'edits', 'appliedPatch', 'parked', 'quietUntil'),
  failure,
  diagnosis,
  ladder: all('level', 'summary'),
  recommendations: { ...all('id', 'title', 'detail', 'action', 'expectedCost'), repair, budget },
  editable: all('key', 'value'),
  restriction: { rules: all('names', 'groups', 'notStarter'), starters: true },
  newBudget: budget,
};

export const RUN_HEAD: Selection<RunHeadView> = {
  ...all('id', 'workflow', 'status', 'output', 'failureReason', 'costUsd', 'costKnown', 'degraded', 'title'),
  ...all('standing', 'repairCostUsd', 'tokens', 'startedAt', 'finishedAt', 'startedBy', 'replayOf', 'level'),
  ...all('rerunOf', 'rerunFrom'),
  ...all('graphVersion', 'awaitsTurn'),
  budget,
};

export const RUN: Selection<RunView> = {
  ...RUN_HEAD,
  input: true,
  nodes: node,
  mutations: mutation,
  escalations: ESCALATION,
  warnings: all('id', 'runId', 'workflow', 'nodeId', 'at', 'kind', 'message'),
};
