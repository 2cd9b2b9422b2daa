import type { InputOf } from '../../core/inputs.ts';
import type { Instance } from '../../core/instance.ts';
import { flightOf, waitOf } from '../../core/phase.ts';
import { isFinished, type RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import type { Failure } from '../../model/failure.ts';
import { isRepeatable } from '../../model/method.ts';
import { standingEffects } from '../../model/records/effect.ts';
import { named } from '../../model/words.ts';
import { canUndo, isFinishedPivot } from '../../saga/compensation.ts';
import { discard, performCommand, putBack } from '../../steps/action.ts';
import { watchWait } from '../../steps/timers.ts';
import { listen } from '../../steps/wait.ts';
import { abort } from '../abort.ts';
import { deadLetter, type LetterDraft } from '../dead-letters.ts';
import { watchDeadline } from '../escalations/timeout.ts';
import { fail } from '../ladder/fail.ts';
import { inPlace, mutate } from '../mutations/log.ts';

/** A step that keeps killing its process would otherwise be resumed for ever. */
const MAX_CRASHES = 10;

const CUT_OFF: Failure = { kind: 'OUTCOME_UNKNOWN', message: 'The process died while this was in flight.' };

/** The nodes that may not simply run again, each with the reason. */
function blockersOf(cutOff: Instance[]): Map<Instance, string> {
  const blockers = new Map<Instance, string>();
  for (const node of cutOff) {
    const { spec, crashes = 0 } = node;
    if (flightOf(node)?.type === 'perform' && !isRepeatable(spec.method))
      blockers.set(node, `The outcome of ${named(spec.id)} is unknown, and it is not declared \`idempotent\`.`);
    else if (crashes >= MAX_CRASHES)
      blockers.set(node, `That has happened ${MAX_CRASHES} times with ${named(spec.id)} in flight.`);
  }
  return blockers;
}

/** Whether an abort would take back all of the run's unsafe work. A finished pivot is meant to stay. */
function canBeTakenBack({ nodes }: RunState): boolean {
  return [...nodes.values()]
    .flatMap(standingEffects)
    .every(
      (effect) =>
        isFinishedPivot(effect) || isRepeatable(effect.method) || (canUndo(effect) && effect.status !== 'STUCK'),
    );
}

function whyAbort(
  state: RunState,
  blocker: string | undefined,
  { crashed, strategy }: InputOf<'resumed'>,
): string | undefined {
  if (strategy === 'ABORT') return 'Neither its log nor its checkpoint can be trusted.';
  if (state.workflow.onCrash === 'abort' && (crashed || blocker))
    return blocker ?? 'The workflow has `onCrash: abort`.';
  return canBeTakenBack(state) ? blocker : undefined;
}

function logNearMiss(turn: Turn, node: Instance): void {
  const evidence = [CUT_OFF.message, 'It is safe to repeat, so this is a near miss.'];
  const diagnosis = { system: 'CRASH_RECOVERY', decomposition: 'NODE', temporal: 'TRANSIENT', evidence } as const;
  const change = inPlace(
    'LOOP_BACK',
    node,
    `Ran ${named(node.spec.id)} again, under the same key, after its process died.`,
  );
  mutate(turn, node, change, { failure: CUT_OFF, diagnosis }, { level: 1, strategy: 'RESUME', expectedCost: 1 });
}

/** Puts the recovery on record. If work was cut off that may not run again, it aborts the run or else asks a person. */
function recover(turn: Turn, cutOff: Instance[], input: InputOf<'resumed'>): void {
  const { state } = turn;
  const { crashed, strategy, damage } = input;
  const interrupted = cutOff.map(({ spec }) => spec.id);
  turn.emit('RunRecovered', { strategy, interrupted, damage });
  const isOver = state.head.ending !== undefined || isFinished(state.head.status) || state.head.heldBy !== undefined;
  const blockers = blockersOf(isOver ? [] : cutOff);
  const [[node, blocker] = []] = blockers;
  const reason = isOver ? undefined : whyAbort(state, blocker, input);
  const message = [
    crashed && 'The process that ran it died.',
    damage && `Its record is damaged: ${damage}`,
    reason ??
      (blocker ? `${blocker} A person decides, as an abort could not undo all that the run did.` : 'It went on.'),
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
  for (const blocked of reason ? [] : blockers.keys())
    fail(turn, blocked, { failure: { ...CUT_OFF, needsPerson: true }, circumstances: {} });
}

/** Takes a run up where its last owner left it: what was in flight is gone, and so are its timers. */
export function resume(turn: Turn, input: InputOf<'resumed'>): void {
  const { state } = turn;
  const nodes = [...state.nodes.values()];
  // A worker's task outlives the process that queued it.
  const tasks = nodes.filter((node) => waitOf(node)?.type === 'task');
  const unwanted = nodes.filter((node) => node.unwanted);
  const cutOff = nodes.filter((node) => flightOf(node) && waitOf(node)?.type !== 'task');
  const isNewDamage =
    input.damage && ![...state.deadLetters.values()].some(({ context }) => context.damage === input.damage);
  // Ordered before an abort can interrupt them, so that their tasks are withdrawn.
  for (const node of tasks) turn.order({ ...performCommand(turn, node), breakers: [] });
  if (input.crashed || isNewDamage || cutOff.length > 0) recover(turn, cutOff, input);
  for (const node of [...unwanted, ...cutOff]) {
    if (flightOf(node)?.type === 'perform') logNearMiss(turn, node);
    if (node.unwanted) discard(turn, node, { failure: CUT_OFF });
    else if (flightOf(node)) putBack(turn, node, CUT_OFF);
  }
  watchAll(turn);
}

export function watchAll(turn: Turn): void {
  for (const node of [...turn.state.nodes.values()]) {
    const wait = waitOf(node);
    if (wait?.type === 'event') listen(turn, wait.name, wait.key);
    watchWait(turn, node);
    watchDeadline(turn, node);
  }
}
