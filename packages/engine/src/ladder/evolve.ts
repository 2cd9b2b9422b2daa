import type { Diagnosis } from '../diagnosis/diagnosis.ts';
import { canResend, type Failure, isRejection } from '../diagnosis/failure.ts';
import { setbackOf } from '../diagnosis/setback.ts';
import type { LadderStep } from '../escalations/escalation.ts';
import { applyChange } from '../mutations/evolve.ts';
import type { Mutation } from '../mutations/mutation.ts';
import { lastAction } from '../run/attempts.ts';
import type { AboutNode, Evolvers, LadderEvents } from '../run/events.ts';
import type { Circumstances } from '../run/inputs.ts';
import { changeNode } from '../run/run-index.ts';
import { bill, NO_SPEND } from '../run/spend.ts';
import type { NodeState, RunState } from '../run/state.ts';
import { type Climb, MAX_TRIES } from './climb.ts';

const KEPT_SETBACKS = 30;
const KEPT_STEPS = 60;

interface Finding {
  failure: Failure;
  diagnosis: Diagnosis;
  circumstances: Circumstances;
}

export function renewTries(climb: Climb): void {
  Object.assign(climb, { tries: 0, rejections: 0, waits: 0, skipModels: [] });
}

export function noteFailure(state: RunState, node: NodeState, finding: Finding): Climb {
  const { failure } = finding;
  const climb: Climb = Object.assign(node.climb ?? newClimb(), finding, { helperFailure: undefined });
  node.climb = climb;
  climb.setbacks = [...climb.setbacks, setbackOf(state, node, failure)].slice(-KEPT_SETBACKS);
  if (failure.kind === 'CIRCUIT_OPEN') climb.waits += 1;
  else if (failure.kind !== 'BLOCKED') climb.tries += 1;
  if (isRejection(failure)) climb.rejections += 1;
  for (const cause of node.next === 'check' ? [] : (failure.causes ?? [])) {
    if (!canResend(cause.failure) && cause.failure.kind !== 'CIRCUIT_OPEN') climb.skipModels.push(cause.model);
  }
  return climb;
}

function newClimb(): Omit<Climb, keyof Finding> {
  const counts = { level: 0, tries: 0, rejections: 0, waits: 0, undone: 0, blames: 0, plans: 0 };
  return { ...counts, setbacks: [], steps: [], tried: [], open: [], skipModels: [] };
}

function changeClimb(state: RunState, nodeId: string, change: (climb: Climb, node: NodeState) => void): void {
  changeNode(state, nodeId, (node) => node.climb && change(node.climb, node));
}

function addStep(climb: Climb, step: LadderStep): void {
  climb.steps = [...climb.steps, step].slice(-KEPT_STEPS);
}

/** A repair pays for the reviews and plans that led to it, and for the calls that the nodes it touched make next. */
function openBill(state: RunState, { repairId, nodeId, nodeIds, type, strategy }: Mutation): void {
  if (strategy === 'MODEL_FAILOVER') return;
  changeNode(state, nodeId, (node) => {
    if (node.unbilled || state.mutations.get(repairId)?.actualUsd) bill(state, repairId, node.unbilled ?? NO_SPEND);
    node.unbilled = undefined;
  });
  for (const id of type === 'ESCALATE_HUMAN' ? [] : nodeIds)
    changeNode(state, id, (node) => Object.assign(node, { billedTo: repairId }));
}

export const LADDER_EVOLVERS: Evolvers<AboutNode<LadderEvents>> = {
  NodeBlamed: (state, { nodeId, accuser, ...finding }) =>
    changeNode(state, nodeId, (node) => {
      const climb = noteFailure(state, node, finding);
      Object.assign(climb, { accuser, blames: climb.blames + 1 });
      Object.assign(lastAction(node) ?? {}, { failure: finding.failure, diagnosis: finding.diagnosis });
      node.candidate = node.output;
      if (state.head.finishedAt === undefined) node.status = 'FAILED';
    }),

  OutputReviewed: (state, { nodeId, verdicts }) =>
    changeClimb(state, nodeId, (climb, node) => {
      climb.verdicts = verdicts;
      if (node.flight) Object.assign(node, { flight: undefined, status: 'FAILED' });
    }),

  OutputUpheld: (state, { nodeId }) =>
    changeClimb(state, nodeId, (climb, node) => {
      Object.assign(climb, { accuser: undefined, verdicts: undefined });
      Object.assign(lastAction(node) ?? {}, { failure: undefined });
      Object.assign(node, { status: 'COMPLETED', upheld: true, candidate: undefined, next: undefined });
    }),

  PlanReceived: (state, { nodeId, refusal }) =>
    changeClimb(state, nodeId, (climb, node) => {
      const attempt = node.attempts.at(-1);
      if (attempt?.purpose === 'PLAN') attempt.failure ??= refusal;
      if (refusal) addStep(climb, { level: 3, summary: `The planner did not help. ${refusal.message}` });
      climb.plans += 1;
      Object.assign(node, { flight: undefined, status: 'FAILED' });
    }),

  LevelPassed: (state, { nodeId, level, summary, outgrown }) =>
    changeClimb(state, nodeId, (climb) => {
      addStep(climb, { level, summary });
      if (outgrown) climb.outgrown = true;
    }),

  RepairStarted(state, { nodeId, repair, level, summary, key }) {
    changeNode(state, nodeId, (node) => Object.assign(node, { billedTo: repair.id }));
    changeClimb(state, nodeId, (climb) => {
      addStep(climb, { level, summary });
      climb.open = [...climb.open, repair];
      if (key) climb.tried.push(key);
      // A person's decision begins the climb anew, though nothing that was tried is tried again.
      if (level === 5) renewTries(climb);
      climb.level = level === 5 ? 0 : Math.max(climb.level, level);
    });
    changeNode(state, repair.provedBy, (prover) => {
      prover.proves = [...new Set([...(prover.proves ?? []), nodeId])];
    });
  },

  MutationApplied(state, { nodeId, mutation }) {
    const { id, type, level, undoes, graphVersion } = mutation;
    state.mutations.set(id, { ...mutation });
    state.index.touched.mutations.add(id);
    if (level > (state.head.level ?? 0)) state.head.level = level;
    const isNewVersion = graphVersion !== state.head.graphVersion;
    state.head.graphVersion = graphVersion;
    if (isNewVersion) applyChange(state, mutation);
    if (!undoes) openBill(state, mutation);
    if (!isNewVersion) return;
    if (type !== 'REPLACE_NODE' && type !== 'SPLIT_PARALLEL') return;
    changeClimb(state, nodeId, (climb) => {
      renewTries(climb);
      // The action that an undo brings back has had its tries.
      if (undoes) climb.tries = MAX_TRIES;
    });
  },

  RepairJudged: (state, { nodeId, repairId, unrestored = [], helperFailure, helped, actualCost }) =>
    changeClimb(state, nodeId, (climb) => {
      const repair = climb.open.find(({ id }) => id === repairId);
      const mutations = repair?.mutationIds.flatMap((id) => state.mutations.get(id) ?? []) ?? [];
      for (const mutation of mutations) {
        Object.assign(mutation, { helped, actualCost, actualUsd: mutation.actualUsd ?? 0 });
        if (unrestored.includes(mutation.id)) {
          mutation.compensationLimits += ' It did not help, and stays: a change that cannot be undone came after it.';
        }
        state.index.touched.mutations.add(mutation.id);
      }
      climb.open = climb.open.filter((other) => other !== repair);
      climb.helperFailure = helperFailure ?? climb.helperFailure;
      if (helped && repair?.provedBy === climb.accuser) climb.accuser = undefined;
      if (helped && climb.blames === 0) climb.level = 0;
      if (!helped && mutations.some(({ saga }) => saga === 'COMPENSATABLE')) climb.undone += 1;
    }),
};
