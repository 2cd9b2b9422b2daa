// The one file that knows all the layers. It hands each input to its rule, and each event to its evolvers.

import type { EventData, EventOf, EventType, Evolvers, RunEvent } from './core/events.ts';
import { CHILD_EVOLVERS } from './core/evolve-children.ts';
import { INSTANCE_EVOLVERS } from './core/evolve-instances.ts';
import { RUN_EVOLVERS } from './core/evolve-run.ts';
import { nodeOf } from './core/graph.ts';
import type { Input, InputOf, Moment } from './core/inputs.ts';
import type { Instance } from './core/instance.ts';
import { flightOf } from './core/phase.ts';
import { initialState, takeTouched } from './core/records.ts';
import { advance } from './core/scheduler.ts';
import type { RunState } from './core/state.ts';
import { stopAtTimeLimit } from './core/time-limit.ts';
import { type Decided, type PersonQuestion, type Rules, Turn } from './core/turn.ts';
import { abort, cancel, compensate } from './healing/abort.ts';
import { admittingBreakers, countSuccess } from './healing/breakers/path.ts';
import { awaitsOutcomes, blameForOutput, resumeRepair } from './healing/culprit/infer.ts';
import { weighCheck, weighRefusal } from './healing/culprit/refusal.ts';
import { fileStuckUndo } from './healing/dead-letters.ts';
import { closeEscalation } from './healing/escalations/close.ts';
import { ESCALATION_EVOLVERS } from './healing/escalations/evolve.ts';
import { escalateRepetition } from './healing/escalations/failure-package.ts';
import { requestBudget } from './healing/escalations/open.ts';
import { requestAnswer, requestApproval } from './healing/escalations/questions.ts';
import { redo } from './healing/escalations/redo.ts';
import { resolveEscalation } from './healing/escalations/resolve.ts';
import { watchDeadline } from './healing/escalations/timeout.ts';
import { logFailover } from './healing/failover.ts';
import { planned, reviewed } from './healing/ladder/answers.ts';
import { askReviewers } from './healing/ladder/ask.ts';
import { LADDER_EVOLVERS } from './healing/ladder/evolve.ts';
import { fail } from './healing/ladder/fail.ts';
import { isHeldBySplit } from './healing/ladder/pass-up.ts';
import { splitAhead } from './healing/mutations/split-ahead.ts';
import { takeBackDrop } from './healing/mutations/take-back-drop.ts';
import { holdRun } from './healing/recovery/restored.ts';
import { resume } from './healing/recovery/resume.ts';
import { flagOutput, probe, retryNow } from './healing/requests.ts';
import { doubtOf, noteSettled } from './healing/success.ts';
import { ReweaveError } from './model/errors.ts';
import type { Renderer } from './model/job.ts';
import { standingEffects } from './model/records/effect.ts';
import { clearWay, orderUndos } from './saga/compensation.ts';
import { startUndo, undoEnded } from './saga/coordinator.ts';
import { SAGA_EVOLVERS } from './saga/evolve.ts';
import { afterAction, afterCheck, discard, HANDED_OVER, markRepeatable, putBack } from './steps/action.ts';
import { called, calling } from './steps/model-calls.ts';
import { afterPace, start } from './steps/start.ts';
import { watchWait } from './steps/timers.ts';
import { signalled } from './steps/wait.ts';

/** The saga's go first, as they read what the core's then clear. Healing's add to what the core has done. */
const EVOLVERS = [SAGA_EVOLVERS, RUN_EVOLVERS, INSTANCE_EVOLVERS, CHILD_EVOLVERS, LADDER_EVOLVERS, ESCALATION_EVOLVERS];

/** Applies an event, in place: a copy of the state at each step would cost time in proportion to the graph. */
export function evolve<T extends EventType>(state: RunState, { type, data, at }: EventOf<T>): void {
  for (const evolvers of EVOLVERS) (evolvers[type] as Evolvers<EventData>[T])?.(state, data, at);
}

function askPerson(turn: Turn, node: Instance, question: PersonQuestion): void {
  if (question.type === 'approval') requestApproval(turn, node, question.approval, question.title);
  else if (question.type === 'answer') requestAnswer(turn, node, question.question);
  else if (question.type === 'budget') requestBudget(turn, node, question.limit);
  else escalateRepetition(turn, node);
}

export const RULES: Rules = {
  evolve,
  start,
  undo: (turn, nodes) => orderUndos(turn, nodes.flatMap(standingEffects)),
  clearWay,
  compensate: startUndo,
  failed: fail,
  passing: countSuccess,
  settled: noteSettled,
  released: (turn, { spec }) => turn.order({ type: 'count', nodeId: spec.id, results: [] }),
  splitAhead,
  takeBackDrop,
  repair: resumeRepair,
  holdsBack: (state, node) => isHeldBySplit(state, node) || awaitsOutcomes(state, node),
  blameForOutput,
  doubt: doubtOf,
  audit: (turn, node, doubt) => askReviewers(turn, node, 'audit', doubt),
  failover: logFailover,
  breakers: admittingBreakers,
  askPerson,
  stopAsking: (turn, node, note) => closeEscalation(turn, node, { note }),
  abort: (turn, message, failure) => abort(turn, { category: 'EXECUTION', mode: 'COMPILATION', message, failure }),
};

type Handler<T extends Input['type']> = (turn: Turn, input: InputOf<T>) => void;
type Answer = InputOf<'paced' | 'performed' | 'checked' | 'reviewed' | 'planned' | 'handedOver'>;

/** Each flight is answered once. If it is no longer wanted, all that counts is the side effect that it may have had. */
function onAnswer<T extends Answer>(
  handle: (turn: Turn, node: Instance, answer: T) => void,
): (turn: Turn, answer: T) => void {
  return (turn, answer) => {
    const node = nodeOf(turn.state, answer.nodeId);
    if (flightOf(node)) return handle(turn, node, answer);
    if (!node.unwanted) throw new Error(`Nothing is in flight for ${answer.nodeId}.`);
    const outcome = answer.type === 'performed' ? answer.outcome : { type: answer.type };
    if (outcome.type === 'output') return discard(turn, node, { output: outcome.output });
    if (outcome.type === 'failure' || outcome.type === 'held') return discard(turn, node, { failure: outcome.failure });
    return discard(turn, node, outcome.type === 'handedOver' ? { failure: HANDED_OVER } : {});
  };
}

function woke(turn: Turn, { nodeId }: InputOf<'woke'>): void {
  if (nodeId === undefined) {
    stopAtTimeLimit(turn);
  } else {
    watchWait(turn, nodeOf(turn.state, nodeId), true);
    watchDeadline(turn, nodeOf(turn.state, nodeId));
  }
}

function undone(turn: Turn, input: InputOf<'undone'>): void {
  if (undoEnded(turn, input) && input.failure) fileStuckUndo(turn, input.nodeId, input.failure);
}

const HANDLERS: { [T in Input['type']]: Handler<T> } = {
  performed: (turn, input) => onAnswer(afterAction)(turn, weighRefusal(turn, input)),
  checked: (turn, input) => onAnswer(afterCheck)(turn, weighCheck(turn, input)),
  paced: onAnswer<InputOf<'paced'>>(afterPace),
  reviewed: onAnswer(reviewed),
  planned: onAnswer(planned),
  handedOver: onAnswer<InputOf<'handedOver'>>((turn, node) => putBack(turn, node, HANDED_OVER)),
  undone,
  calling,
  called,
  repeatable: markRepeatable,
  admitted: (turn) => turn.state.head.awaitsTurn && turn.emit('RunAdmitted', {}),
  woke,
  signalled,
  resumed: resume,
  restored: holdRun,
  resolve: resolveEscalation,
  redo,
  cancel,
  compensate,
  retryNow,
  flag: flagOutput,
  probe,
};

const REQUESTS = new Set<Input['type']>(['resolve', 'redo', 'cancel', 'compensate', 'retryNow', 'flag', 'probe']);

function handle<T extends Input['type']>(turn: Turn, type: T, input: InputOf<T>): void {
  HANDLERS[type](turn, input);
}

/** Applies one input to the run, in place. A refused request throws a `ReweaveError`, and has changed nothing. */
export function decide(state: RunState, input: Input, moment: Moment): Decided {
  const turn = new Turn(state, moment, RULES);
  let mayRefuse = REQUESTS.has(input.type);
  try {
    handle(turn, input.type, input);
    mayRefuse = false;
    advance(turn);
    return turn;
  } catch (error) {
    if (!(error instanceof ReweaveError) || (mayRefuse && turn.events.length === 0)) throw error;
    throw new Error(`The engine failed on ${input.type}, and its state is not to be trusted.`, { cause: error });
  }
}

export function begin(data: EventData['RunStarted'], moment: Moment): Decided & { state: RunState } {
  const event: EventOf<'RunStarted'> = { type: 'RunStarted', at: moment.now, data };
  const turn = new Turn(initialState(event), moment, RULES);
  turn.events.push(event);
  advance(turn);
  return turn;
}

/** Holds a run that was restored from a backup. That starts nothing, so it needs no renderer. */
export function holdRestoredRun(state: RunState, incidentId: string, now: number): Decided {
  return decide(state, { type: 'restored', incidentId }, { now, random: 0, render: {} as Renderer, draining: true });
}

/** The state that a whole log leads to, with nothing marked as touched. */
export function rebuild(events: Iterable<RunEvent>): RunState {
  let state: RunState | undefined;
  for (const event of events) {
    if (state) evolve(state, event);
    else if (event.type === 'RunStarted') state = initialState(event);
    else break;
  }
  if (!state) throw new Error('The log does not begin with the start of a run.');
  takeTouched(state);
  return state;
}
