import { ReweaveError } from '../errors.ts';
import { resolve } from '../escalations/resolve.ts';
import { watchDeadline } from '../escalations/timeout.ts';
import { planned, reviewed } from '../ladder/answers.ts';
import { abort, cancel, compensate } from '../saga/abort.ts';
import { undoEnded } from '../saga/coordinator.ts';
import { quote } from '../words.ts';
import { advance } from './advance.ts';
import type { EventData, EventOf } from './events.ts';
import type { Input, InputOf, Moment } from './inputs.ts';
import { calling } from './model-calls.ts';
import { checked, discard, HANDED_OVER, performed, putBack } from './outcomes.ts';
import { initialState } from './records.ts';
import { flag, probe, retryNow } from './requests.ts';
import { hold } from './restored.ts';
import { resume } from './resume.ts';
import { nodeOf } from './run-index.ts';
import type { NodeState, RunState } from './state.ts';
import { stopAtTimeLimit } from './time-limit.ts';
import { type Decided, Turn } from './turn.ts';

type Handler<T extends Input['type']> = (turn: Turn, input: InputOf<T>) => void;
type Answer = InputOf<'performed' | 'checked' | 'reviewed' | 'planned' | 'handedOver'>;

/** Each flight is answered once. If it is no longer wanted, all that counts is the side effect that it may have had. */
function landing<T extends Answer>(
  handle: (turn: Turn, node: NodeState, answer: T) => void,
): (turn: Turn, answer: T) => void {
  return (turn, answer) => {
    const node = nodeOf(turn.state, answer.nodeId);
    if (!node.flight) throw new Error(`Nothing is in flight for ${answer.nodeId}.`);
    if (!node.flight.stale) return handle(turn, node, answer);
    const outcome = answer.type === 'performed' ? answer.outcome : { type: answer.type };
    if (outcome.type === 'output') return discard(turn, node, { output: outcome.output });
    if (outcome.type === 'failure') return discard(turn, node, { failure: outcome.failure });
    return discard(turn, node, outcome.type === 'handedOver' ? { failure: HANDED_OVER } : {});
  };
}

function woke(turn: Turn, { nodeId }: InputOf<'woke'>): void {
  const node = nodeId === undefined ? undefined : nodeOf(turn.state, nodeId);
  if (!node) stopAtTimeLimit(turn);
  else if (node.retryAt === undefined) watchDeadline(turn, node);
  else if (node.retryAt <= turn.now) turn.emit('NodeDeferred', { nodeId: node.spec.id });
  else turn.order({ type: 'wake', nodeId, at: node.retryAt });
}

function concluded(turn: Turn, { output = null, failure }: InputOf<'concluded'>): void {
  const message = `The workflow's \`output\` could not be built: ${quote(failure?.message ?? '')}`;
  if (failure) abort(turn, { category: 'EXECUTION', mode: 'COMPILATION', message, failure });
  else turn.emit('RunFinished', { status: 'COMPLETED', output });
}

const HANDLERS: { [T in Input['type']]: Handler<T> } = {
  performed: landing(performed),
  checked: landing(checked),
  reviewed: landing(reviewed),
  planned: landing(planned),
  handedOver: landing<InputOf<'handedOver'>>((turn, node) => putBack(turn, node, HANDED_OVER)),
  undone: undoEnded,
  calling,
  called: (turn, { type: _, ...answer }) => turn.emit('ModelAnswered', answer),
  woke,
  concluded,
  resumed: resume,
  restored: hold,
  resolve,
  cancel,
  compensate,
  retryNow,
  flag,
  probe,
};

const REQUESTS = new Set<Input['type']>(['resolve', 'cancel', 'compensate', 'retryNow', 'flag', 'probe']);

function handle<T extends Input['type']>(turn: Turn, type: T, input: InputOf<T>): void {
  HANDLERS[type](turn, input);
}

/** Applies one input to the run, in place. A refused request throws a `ReweaveError`, and has changed nothing. */
export function decide(state: RunState, input: Input, moment: Moment): Decided {
  const turn = new Turn(state, moment);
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
  const turn = new Turn(initialState(event), moment);
  turn.events.push(event);
  advance(turn);
  return turn;
}
