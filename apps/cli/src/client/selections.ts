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
type Selection<View> = {
  [Field in keyof View]-?: Json extends View[Field] ? true : true | Selection<Item<View[Field]>>;
};

export function selectionText(selection: object): string {
  const fields = Object.entries(selection).map(([name, inner]) =>
    inner === true ? name : name + selectionText(inner),
  );
  return `{ ${fields.join(' ')} }`;
}

export function selectAll<Name extends string>(...names: Name[]): Record<Name, true> {
  return Object.fromEntries(names.map((name) => [name, true])) as Record<Name, true>;
}

const budget: Selection<BudgetView> = selectAll('usd', 'tokens', 'timeMs');

const failure: Selection<FailureView> = {
  ...selectAll('kind', 'message', 'retryAfterMs', 'countedAgainst'),
  ...selectAll('blockedOn', 'blame', 'topic'),
};

const diagnosis: Selection<DiagnosisView> = {
  ...selectAll('system', 'cognitive', 'decomposition', 'temporal'),
  ...selectAll('signature', 'evidence'),
};

const graphNode: Selection<GraphNodeView> = {
  ...selectAll('id', 'needs', 'needsAny', 'parent', 'if', 'each', 'until', 'maxRounds', 'workflow', 'event', 'action'),
  ...selectAll('skill', 'models', 'prompt', 'tools', 'maxTurns', 'restatement', 'role', 'helperOf', 'dropped'),
};

const diff: Selection<GraphDiffView> = { before: graphNode, after: graphNode };

const repair: Selection<RepairView> = {
  ...selectAll('level', 'strategy', 'summary', 'expectedCost', 'patch'),
  diff,
  changes: { ...selectAll('type', 'summary'), diff },
};

const attempt: Selection<AttemptView> = {
  ...selectAll(
    'number',
    'purpose',
    'model',
    'skill',
    'prompt',
    'startedAt',
    'finishedAt',
    'inputTokens',
    'outputTokens',
  ),
  ...selectAll('costUsd', 'costKnown', 'estimated', 'abandoned'),
  failure,
  diagnosis,
};

const node: Selection<RunNodeView> = {
  ...selectAll(
    'id',
    'needs',
    'parent',
    'origin',
    'definitionId',
    'kind',
    'index',
    'round',
    'status',
    'skipReason',
    'wave',
  ),
  ...selectAll('output', 'rejectedOutput', 'scores', 'reused', 'interrupted', 'retryAt', 'knockOnOf', 'escalationId'),
  ...selectAll(
    'model',
    'costUsd',
    'costKnown',
    'tokens',
    'startedAt',
    'finishedAt',
    'turn',
    'remark',
    'toolError',
    'edits',
  ),
  waitsFor: selectAll('nodeId', 'kind', 'event', 'key', 'queue', 'until'),
  attempts: attempt,
};

const mutation: Selection<GraphMutationView> = {
  ...selectAll('id', 'runId', 'workflow', 'repairId', 'at', 'type', 'summary', 'trigger', 'level', 'strategy', 'saga'),
  ...selectAll('nodeId', 'model', 'nodeIds', 'wave', 'graphVersion', 'before', 'after', 'proposedBy', 'decisionId'),
  ...selectAll('expectedCost', 'actualCost', 'actualCostUsd', 'helped', 'compensation', 'compensationLimits', 'undoes'),
  diagnosis,
  breakers: selectAll('node', 'skill', 'model'),
};

export const ESCALATION: Selection<EscalationView> = {
  ...selectAll('id', 'runId', 'workflow', 'nodeId', 'kind', 'ofRun', 'incidentId', 'status', 'audience', 'summary'),
  ...selectAll('openedAt', 'deadlineAt', 'actions', 'rememberable', 'costUsd', 'tokens', 'title', 'question'),
  ...selectAll('pendingAction', 'parkedOn', 'affectedNodeIds', 'resolvedBy', 'resolvedAt', 'resolvedWith', 'note'),
  ...selectAll('suppliedOutput', 'edits', 'appliedPatch', 'parked', 'quietUntil'),
  failure,
  diagnosis,
  ladder: selectAll('level', 'summary'),
  recommendations: { ...selectAll('id', 'title', 'detail', 'action', 'expectedCost'), repair, budget },
  editable: selectAll('key', 'value'),
  restriction: { rules: selectAll('names', 'groups', 'notStarter'), starters: true },
  newBudget: budget,
};

export const RUN_HEAD: Selection<RunHeadView> = {
  ...selectAll('id', 'workflow', 'status', 'output', 'failureReason', 'costUsd', 'costKnown', 'degraded', 'title'),
  ...selectAll('standing', 'repairCostUsd', 'tokens', 'startedAt', 'finishedAt', 'startedBy', 'replayOf', 'level'),
  ...selectAll('rerunOf', 'rerunFrom'),
  ...selectAll('graphVersion', 'awaitsTurn'),
  budget,
};

export const RUN_LISTS = {
  nodes: node,
  mutations: mutation,
  escalations: ESCALATION,
  warnings: selectAll('id', 'runId', 'workflow', 'nodeId', 'at', 'kind', 'message'),
};

export const RUN: Selection<RunView> = { ...RUN_HEAD, input: true, ...RUN_LISTS };
