import type { Enum } from '../api/graphql.ts';

/** The names that do not read well with only their case changed. */
const LABELS = new Map(
  Object.entries({
    LLM: 'LLM',
    AUTH: 'Authentication',
    NETWORK: 'Network error',
    QUOTA: 'Out of quota',
    CIRCUIT_OPEN: 'Breaker open',
    CIRCUIT_BREAKER: 'Breaker',
    SUBAGENT_LIMIT: 'Growth limit',
    CONFIDENT_INCORRECT: 'Confidently wrong',
    HUMAN: 'Workflow owner',
    SKILL_ACQUISITION: 'Skill authors',
    RESOURCE_MANAGEMENT: 'Budget holders',
    LOOP_BACK: 'Loop back',
    SPLIT_PARALLEL: 'Split',
    ESCALATE_HUMAN: 'Escalate',
    WAIT: 'Wait and retry',
    FEEDBACK: 'Retry with feedback',
    RESUME: 'Resume after a crash',
    CONDENSE: 'Condense tool results',
    HIGHER_TIER: 'Stronger model',
    OTHER_MODEL: 'Another model',
    OTHER_FAMILY: 'Another model family',
    ESCALATE_IMMEDIATELY: 'Escalate at once',
    MISSING_EDGE: 'Add a missing edge',
    FILL_GAP: 'Fill a gap',
    ANALOGIZE: 'Remembered fix',
    SPECIALIZE: 'Add a specialist',
    RESTATE: 'Restate the task',
    PLANNER: "Planner's patch",
    BUFFERS: 'Draft buffers',
    ASK: 'Ask a person',
    DECISION: "A person's decision",
  }),
);

/** Words for one of the API's names, such as `RATE_LIMIT` or `NodeStarted`, including those added after this was written. */
export function label(name: string): string {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replaceAll('_', ' ')
    .toLowerCase();
  return LABELS.get(name) ?? words.charAt(0).toUpperCase() + words.slice(1);
}

export const LEVELS = ['1', '2', '3', '4', '5'] as const;

const LEVEL_NAMES = ['Fix the node', 'Diagnose structure', 'Find an alternative', 'Fix the topology', 'Ask a person'];

export function levelName(level: number | string): string {
  return LEVEL_NAMES[Number(level) - 1] ?? '';
}

export function levelLabel(level: number | string): string {
  return `${level} · ${levelName(level)}`;
}

export const SYSTEM_FAULT_LABELS: Record<Enum<'SystemFault'>, string> = {
  OMISSION: 'No answer came',
  CRASH: 'An error came',
  CRASH_RECOVERY: 'It failed and came back',
  BYZANTINE: 'A wrong answer came',
};

export const DECOMPOSITION_LABELS: Record<Enum<'DecompositionFault'>, string> = {
  NODE: 'In the node',
  EDGE: 'An input is missing',
  TOPOLOGY: "In the graph's shape",
  META: 'In the whole plan',
};

export const SIGNATURE_LABELS: Record<Enum<'Signature'>, string> = {
  GRANULARITY_MISMATCH: 'The node is too big',
  SEMANTIC_GAP: 'The node lacks something',
  METHOD_EXPLOSION: 'Each approach fails differently',
};

export const SKIP_REASONS: Record<Enum<'SkipReason'>, string> = {
  CONDITION: 'Its condition was false',
  NEEDS: 'What it needs was skipped',
  REJECTED: 'A person rejected it',
  DROPPED: 'Dropped',
  FAILED: 'It failed, and the model was told',
};

const DECISIONS: Record<Enum<'ResolutionAction'>, { verb: string; done: string }> = {
  APPROVE: { verb: 'Approve', done: 'Approved' },
  REJECT: { verb: 'Reject', done: 'Rejected' },
  RETRY: { verb: 'Retry', done: 'Retried' },
  APPLY_PATCH: { verb: 'Apply patch', done: 'Patched' },
  PROVIDE_OUTPUT: { verb: 'Supply output', done: 'Output supplied' },
  SKIP: { verb: 'Skip node', done: 'Skipped' },
  RAISE_BUDGET: { verb: 'Raise budget', done: 'Budget raised' },
  ABORT: { verb: 'Abort run', done: 'Aborted' },
};

/** Where nothing waits for approval, to approve is to let a doubted output stand. */
export function decisionWords(
  action: Enum<'ResolutionAction'>,
  kind: Enum<'EscalationKind'>,
): { verb: string; done: string } {
  if (action === 'PROVIDE_OUTPUT' && kind === 'QUESTION') return { verb: 'Answer', done: 'Answered' };
  return action === 'APPROVE' && kind !== 'APPROVAL' ? { verb: 'Keep output', done: 'Output kept' } : DECISIONS[action];
}
