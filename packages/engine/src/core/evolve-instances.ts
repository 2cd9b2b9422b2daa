import { callsModels } from '../model/method.ts';
import type { Attempt } from '../model/records/attempt.ts';
import type { Footprint } from '../model/records/prior.ts';
import { addAttempt, attemptCount, lastAction } from './attempts.ts';
import type { Evolvers } from './events.ts';
import { type Instance, isFlagged } from './instance.ts';
import { type Flight, flightOf, moveTo, RESUME_AFTER, resumeOf } from './phase.ts';
import { changeNode } from './run-index.ts';
import { charge } from './spend.ts';
import type { RunState } from './state.ts';

function newFlight(node: Instance, type: Flight['type']): Flight {
  return { type, after: attemptCount(node) };
}

/** A flight that ran the action leaves an attempt, though it may have called no model. */
function finishAttempt(node: Instance, flight: Flight | undefined, at: number): void {
  if (flight?.type !== 'perform') return;
  if (attemptCount(node) === flight.after) addAttempt(node, { purpose: 'ACTION', startedAt: at });
  const attempt = lastAction(node);
  if (attempt) attempt.finishedAt ??= at;
}

function noteFootprint(node: Instance, { reads, bytes, code }: Footprint): void {
  if (code) node.code = code;
  if (reads) node.reads = reads;
  if (bytes !== undefined) node.bytes = bytes;
}

function clearResult(node: Instance): void {
  node.output = node.bytes = node.kept = undefined;
  if (node.overruled) node.overruled = undefined;
}

/** Makes each evolver's change to the instance that its event is about. */
export function ofInstance<Data extends { nodeId: string }>(
  change: (node: Instance, data: Data, at: number, state: RunState) => void,
): (state: RunState, data: Data, at: number) => void {
  return (state, data, at) => changeNode(state, data.nodeId, (node) => change(node, data, at, state));
}

export const INSTANCE_EVOLVERS: Evolvers = {
  // The split stands for its first try, so that a replay or a correction knows that its work has begun.
  NodeSplit: ofInstance((node) => {
    node.tries ||= 1;
  }),

  NodeStarted: ofInstance((node, { task }, at) => {
    const { action, skill } = node.spec.method;
    const flight = newFlight(node, 'perform');
    moveTo(
      node,
      task ? { type: 'Waiting', on: { type: 'task', flight, ...task }, resume: 'action' } : { type: 'Running', flight },
    );
    node.tries += 1;
    node.entered = true;
    node.scores = node.candidate = node.answeredBy = node.unaffordable = node.reads = node.code = node.kept = undefined;
    if (!callsModels(action)) addAttempt(node, { purpose: 'ACTION', skill, startedAt: at });
  }),

  NodePaced: ofInstance((node) => moveTo(node, { type: 'Running', flight: newFlight(node, 'pace') })),

  NodeHeld: ofInstance((node, { failure }, at) => {
    const attempt = lastAction(node);
    if (attempt && failure) Object.assign(attempt, { failure, finishedAt: at } satisfies Partial<Attempt>);
    else node.attempts.pop();
    node.tries -= 1;
    moveTo(node, { type: 'Running', flight: newFlight(node, 'pace') });
  }),

  NodeExamined: ofInstance((node, { by }) =>
    moveTo(node, { type: by === 'plan' ? 'Running' : 'Gating', flight: newFlight(node, by) }),
  ),

  WaitBegan: ofInstance((node, { on }) => {
    moveTo(node, { type: 'Waiting', on, resume: 'continue' });
    node.entered = true;
  }),

  EventTaken: ofInstance((node, { eventId }) => {
    node.eventIds = [...(node.eventIds ?? []), eventId];
  }),

  ModelCalled: ofInstance((node, { nodeId, ...call }, at) => {
    const isAction = call.purpose === 'ACTION';
    addAttempt(node, { ...call, skill: isAction ? node.spec.method.skill : undefined, startedAt: at });
    node.unaffordable = undefined;
    if (isAction) node.answeredBy = undefined;
  }),

  MarkedRepeatable: ofInstance((node) => {
    node.spec = { ...node.spec, method: { ...node.spec.method, idempotent: true } };
  }),

  CallRefused: ofInstance((node, { cost }) => {
    node.unaffordable = cost;
  }),

  ModelAnswered: ofInstance((node, { nodeId, attempt: number, ...answer }, at, { head }) => {
    const attempt = node.attempts.findLast((candidate) => candidate.number === number);
    if (answer.usage) charge(head, answer.usage);
    if (!attempt) return;
    Object.assign(attempt, answer, { finishedAt: at, reserved: undefined } satisfies Partial<Attempt>);
    if (attempt.purpose === 'ACTION' && !answer.failure && !answer.abandoned) node.answeredBy = number;
  }),

  OutputProduced: ofInstance((node, { output, scores, ...footprint }, at) => {
    finishAttempt(node, flightOf(node), at);
    moveTo(node, { type: 'Blocked', resume: 'gate' });
    node.candidate = output;
    node.scores = scores;
    noteFootprint(node, footprint);
  }),

  NodeCompleted: ofInstance((node, { output, scores, suppliedBy, ...footprint }, at) => {
    finishAttempt(node, flightOf(node), at);
    if (suppliedBy && isFlagged(node)) node.overruled = true;
    moveTo(node, { type: 'Done' });
    node.output = output === undefined ? node.candidate : output;
    node.scores = scores ?? node.scores;
    node.candidate = undefined;
    if (suppliedBy) node.code = undefined;
    noteFootprint(node, footprint);
  }),

  NodeSkipped: ofInstance((node, { why, error }) => {
    moveTo(node, { type: 'Skipped', why, error });
    node.output = node.spec.default ?? null;
    node.candidate = undefined;
  }),

  WorkCompared: ofInstance((node, { keeps, edits }) => {
    const { key, output, scores, reads, code, isOwn } = node.prior ?? {};
    node.compared = true;
    if (edits) node.grant = { edits };
    if (keeps === 'output') {
      node.candidate = output;
      node.scores = scores;
      node.reads = reads;
      node.code = code;
      node.kept = true;
    } else if (keeps === 'key' && key) {
      node.keySource = { runId: key.runId, nodeId: key.nodeId };
      node.generation = key.generation;
    } else if (isOwn) {
      node.generation += 1;
      node.grant = node.eventIds = undefined;
    }
    if (node.prior && keeps === 'output') node.prior = { ...node.prior, output: undefined };
  }),

  NodeFailed: ofInstance((node, { failure, diagnosis, resume, output, scores, reads, knockOnOf }, at) => {
    const flight = flightOf(node);
    finishAttempt(node, flight, at);
    // One that failed before any try, as on its condition, shows why in an attempt of its own.
    if (!flight && node.phase.type !== 'Failed') addAttempt(node, { purpose: 'ACTION', startedAt: at, finishedAt: at });
    if (!flight) node.answeredBy = undefined;
    moveTo(node, { type: 'Failed', resume, causedBy: knockOnOf });
    const attempt = lastAction(node);
    if (attempt) Object.assign(attempt, { failure: attempt.failure ?? failure, diagnosis } satisfies Partial<Attempt>);
    if (output !== undefined) node.candidate = output;
    node.scores = scores ?? node.scores;
    noteFootprint(node, { reads });
  }),

  NodeQueued: ofInstance((node, { retryAt, grant }, at) => {
    const resume = resumeOf(node) === 'gate' ? 'gate' : 'action';
    if (resume === 'gate') node.tries += 1;
    else clearResult(node);
    node.output = undefined;
    node.grant = grant ?? node.grant;
    moveTo(
      node,
      retryAt === undefined
        ? { type: 'Blocked', resume }
        : { type: 'Waiting', on: { type: 'timer', since: at, until: retryAt }, resume },
    );
  }),

  NodeDeferred: ofInstance((node, { resume, extraRounds }) => {
    moveTo(node, { type: 'Blocked', resume: resume ?? resumeOf(node) });
    if (extraRounds) node.extraRounds = (node.extraRounds ?? 0) + extraRounds;
  }),

  NodeInvalidated: ofInstance((node, { dormant, reopened, kept, sent }) => {
    const { output, scores, reads, code, prior } = node;
    if (kept?.digest) {
      node.prior = {
        name: '',
        digest: kept.digest,
        output,
        scores,
        reads,
        code,
        key: sent?.key,
        standsIn: prior?.standsIn,
        isOwn: true,
      };
    } else if (sent) node.prior = { name: '', ...sent, standsIn: prior?.standsIn };
    if (kept?.digest || sent) node.compared = undefined;
    clearResult(node);
    node.candidate = undefined;
    if (reopened) {
      moveTo(node, { type: 'Waiting', on: { type: 'children' }, resume: 'action' });
      return;
    }
    moveTo(node, { type: 'Blocked', resume: 'action', dormant });
    node.entered = node.extraRounds = undefined;
    if (kept) return;
    node.generation += 1;
    // A wait that is redone may take its event again, unlike one that rejected it.
    node.grant = node.eventIds = undefined;
    if (node.prior?.isOwn) node.compared = true;
  }),

  NodeInterrupted: ofInstance((node) => {
    const flight = flightOf(node);
    if (!flight) return;
    node.unwanted = flight;
    moveTo(node, { type: 'Blocked', resume: RESUME_AFTER[flight.type] });
  }),

  WorkDiscarded: ofInstance((node, { failure }, at) => {
    const flight = node.unwanted ?? flightOf(node);
    const isCutOff = node.phase.type === 'Failed' && node.phase.interrupted;
    finishAttempt(node, flight, at);
    if (flight && !node.unwanted) moveTo(node, { type: 'Blocked', resume: RESUME_AFTER[flight.type] });
    node.unwanted = undefined;
    for (const attempt of node.attempts) {
      if (attempt.number <= (flight?.after ?? 0)) continue;
      attempt.finishedAt ??= at;
      attempt.reserved = undefined;
      if (attempt.purpose === 'ACTION' && failure && !isCutOff) attempt.failure ??= failure;
      if (!attempt.failure) attempt.abandoned = true;
    }
  }),
};
