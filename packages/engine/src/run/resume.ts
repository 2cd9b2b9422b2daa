import { deadLetter, type LetterDraft } from '../dead-letters/write.ts';
import type { Failure } from '../diagnosis/failure.ts';
import { watchDeadline } from '../escalations/timeout.ts';
import { isRepeatable } from '../graph/method.ts';
import { inPlace, mutate } from '../mutations/log.ts';
import { abort } from '../saga/abort.ts';
import { named } from '../words.ts';
import type { InputOf } from './inputs.ts';
import { discard, putBack } from './outcomes.ts';
import { performCommand } from './start.ts';
import { isFinished, type NodeState, type RunState } from './state.ts';
import type { Turn } from './turn.ts';

/** A step that keeps killing its process would otherwise be resumed for ever. */
const MAX_CRASHES = 10;

const CUT_OFF: Failure = { kind: 'OUTCOME_UNKNOWN', message: 'The process died while this was in flight.' };

/** A worker's task outlives the process that queued it. One that is no longer wanted may be under an earlier key. */
function isStillOut({ flight, spec }: NodeState): boolean {
  return flight?.type === 'perform' && !flight.stale && spec.method.action.type === 'worker';
}

function whyAbort(
  { workflow }: RunState,
  cutOff: NodeState[],
  { crashed, strategy }: InputOf<'resumed'>,
): [string, NodeState?] | undefined {
  if (strategy === 'ABORT') return ['Neither its log nor its checkpoint can be trusted.'];
  const unsafe = cutOff.find(({ flight, spec }) => flight?.type === 'perform' && !isRepeatable(spec.method));
  if (unsafe)
    return [`The outcome of ${named(unsafe.spec.id)} is unknown, and it is not declared \`idempotent\`.`, unsafe];
  if (crashed && workflow.onCrash === 'abort') return ['The workflow has `onCrash: abort`.'];
  const deadly = cutOff.find(({ crashes = 0 }) => crashes >= MAX_CRASHES);
  return deadly && [`That has happened ${MAX_CRASHES} times with ${named(deadly.spec.id)} in flight.`, deadly];
}

function logNearMiss(turn: Turn, node: NodeState): void {
  const evidence = [CUT_OFF.message, 'It is safe to repeat, so this is a near miss.'];
  const diagnosis = { system: 'CRASH_RECOVERY', decomposition: 'NODE', temporal: 'TRANSIENT', evidence } as const;
  const change = inPlace(
    'LOOP_BACK',
    node,
    `Ran ${named(node.spec.id)} again, under the same key, after its process died.`,
  );
  mutate(turn, node, change, { failure: CUT_OFF, diagnosis }, { level: 1, strategy: 'RESUME', expectedCost: 1 });
}

/** Puts the recovery on record, and aborts the run unless all that was in flight can be repeated. */
function recover(turn: Turn, cutOff: NodeState[], input: InputOf<'resumed'>): void {
  const { state } = turn;
  const { crashed, strategy, damage } = input;
  const interrupted = cutOff.map(({ spec }) => spec.id);
  turn.emit('RunRecovered', { strategy, interrupted, damage });
  const isOver = state.head.ending !== undefined || isFinished(state.head.status);
  const [reason, node] = (isOver ? undefined : whyAbort(state, cutOff, input)) ?? [];
  const message = [
    crashed && 'The process that ran it died.',
    damage && `Its record is damaged: ${damage}`,
    reason ?? 'It went on.',
  ];
  const letter: LetterDraft = {
    category: 'EXECUTION',
    mode: 'UNKNOWN',
    message: message.filter(Boolean).join(' '),
    nodeId: node?.spec.id,
    context: { strategy, interrupted, damage: damage ?? null },
  };
  if (reason) abort(turn, letter);
  else deadLetter(turn, { ...letter, retryable: false, recovered: true });
}

/** Takes a run up where its last owner left it: what was in flight is gone, and so are its timers. */
export function resume(turn: Turn, input: InputOf<'resumed'>): void {
  const { state } = turn;
  const nodes = [...state.nodes.values()];
  const flying = nodes.filter(({ flight }) => flight);
  const lost = flying.filter((node) => !isStillOut(node));
  const cutOff = lost.filter(({ flight }) => !flight?.stale);
  const isNewDamage =
    input.damage && ![...state.deadLetters.values()].some(({ context }) => context.damage === input.damage);
  // Ordered before an abort can interrupt them, so that their tasks are withdrawn.
  for (const node of flying.filter(isStillOut)) turn.order({ ...performCommand(state, node), breakers: [] });
  if (input.crashed || isNewDamage || cutOff.length > 0) recover(turn, cutOff, input);
  for (const node of lost) {
    if (node.flight?.type === 'perform' && !node.flight.stale) logNearMiss(turn, node);
    if (node.flight?.stale) discard(turn, node, { failure: CUT_OFF });
    else putBack(turn, node, CUT_OFF);
  }
  for (const node of nodes) {
    if (node.retryAt !== undefined) turn.order({ type: 'wake', nodeId: node.spec.id, at: node.retryAt });
    watchDeadline(turn, node);
  }
}

/** When a run at rest next needs an owner, if nobody decides before then. */
export function nextDeadline({ escalations }: RunState): number | undefined {
  const deadlines = [...escalations.values()].flatMap(({ status, deadlineAt }) =>
    status === 'OPEN' ? (deadlineAt ?? []) : [],
  );
  return deadlines.length > 0 ? deadlines.reduce((a, b) => Math.min(a, b)) : undefined;
}
