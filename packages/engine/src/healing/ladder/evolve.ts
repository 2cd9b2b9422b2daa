import { lastAction } from '../../core/attempts.ts';
import type { Evolvers, FailureFinding } from '../../core/events.ts';
import { ofInstance } from '../../core/evolve-instances.ts';
import { nodeOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { flightOf, moveTo, resumeOf } from '../../core/phase.ts';
import { addMutation, changeNode } from '../../core/run-index.ts';
import type { RunState } from '../../core/state.ts';
import { ownerIdOf } from '../../model/ids.ts';
import { stringifyJson } from '../../model/json.ts';
import type { Climb } from '../../model/records/climb.ts';
import type { LadderStep } from '../../model/records/escalation.ts';
import type { NodeSpec } from '../../model/workflow.ts';
import { billCall, openBill } from '../mutations/costs.ts';
import { applyChange } from '../mutations/evolve.ts';
import { FIX_KEY } from './memory.ts';

const KEPT_SETBACKS = 30;
const KEPT_STEPS = 60;

function renewTries(climb: Climb): void {
  Object.assign(climb, {
    tries: 0,
    rejections: 0,
    waits: 0,
    skipModels: [],
    isSpent: undefined,
    outwaited: undefined,
  } satisfies Partial<Climb>);
}

function noteFailure(
  node: Instance,
  { failure, diagnosis, circumstances, setback, spends, skipModels = [] }: FailureFinding,
): Climb {
  const earlier = node.climb ?? newClimb();
  const climb: Climb = Object.assign(earlier, {
    failure,
    diagnosis,
    circumstances,
    helperFailure: undefined,
    isCurrent: true,
  });
  climb.setbacks = [...climb.setbacks, setback].slice(-KEPT_SETBACKS);
  climb.skipModels = [...climb.skipModels, ...skipModels];
  if (spends === 'wait') climb.waits += 1;
  else if (spends) climb.tries += 1;
  if (spends === 'rejection') climb.rejections += 1;
  node.climb = climb;
  return climb;
}

/** The share of a whole node's work that one try of this one is. */
function weightOf({ role, method: { action } }: NodeSpec): number {
  if (action.type === 'pick' || action.type === 'join') return 0;
  if (action.type === 'joint') return action.tasks.length;
  return role?.type === 'part' ? 2 ** -role.cuts.length : 1;
}

/** For a change that the index does not depend on, to an instance that the core's own evolver touches. */
function note<Data extends { nodeId: string }>(change: (node: Instance, data: Data, state: RunState) => void) {
  return (state: RunState, data: Data): void => change(nodeOf(state, data.nodeId), data, state);
}

function newClimb(): Omit<Climb, 'failure' | 'diagnosis' | 'circumstances'> {
  const counts = { level: 0, tries: 0, rejections: 0, waits: 0, undone: 0, blames: 0, plans: 0 };
  return { ...counts, setbacks: [], steps: [], tried: [], open: [], skipModels: [] };
}

function changeClimb(state: RunState, nodeId: string, change: (climb: Climb, node: Instance) => void): void {
  changeNode(state, nodeId, (node) => node.climb && change(node.climb, node));
}

function addStep(climb: Climb, step: LadderStep): void {
  climb.steps = [...climb.steps, step].slice(-KEPT_STEPS);
}

/** Ends the flight of a review or a plan, so that the ladder can go on. */
function backToLadder(node: Instance): void {
  if (flightOf(node)) moveTo(node, { type: 'Failed', resume: 'action' });
}

export const LADDER_EVOLVERS: Evolvers = {
  NodeStarted: note((node) => {
    node.runs = (node.runs ?? 0) + weightOf(node.spec);
  }),

  NodeHeld: note((node) => {
    node.runs = (node.runs ?? 0) - weightOf(node.spec);
  }),

  ModelAnswered: note((node, { attempt }, state) => billCall(state, node, attempt)),

  NodeCompleted: note((node, { suppliedBy }) => {
    node.rejected = node.repeatsItself = node.forced = undefined;
    if (suppliedBy) node.upheld = true;
  }),

  NodeFailed: note((node, finding) => {
    noteFailure(node, finding);
    node.forced = undefined;
    if (finding.spends !== 'wait') node.admitted = true;
    if (finding.failure.countedAgainst === 'NODE') node.counted = true;
  }),

  NodeQueued: note((node, { feedback, forced }) => {
    if (feedback && node.candidate !== undefined) {
      const isSame = node.rejected !== undefined && stringifyJson(node.rejected) === stringifyJson(node.candidate);
      node.repeatsItself = isSame || undefined;
      node.rejected = node.candidate;
    }
    node.feedback = feedback ?? node.feedback;
    node.forced = forced;
    node.upheld = undefined;
    if (node.climb && (forced || feedback || node.escalationId)) node.climb.skipModels = [];
  }),

  NodeInvalidated: note((node, { because }, state) => {
    node.feedback = node.rejected = node.repeatsItself = node.upheld = undefined;
    node.billedTo = nodeOf(state, because).billedTo;
    if (node.climb) node.climb.isCurrent = undefined;
    // One that has been blamed keeps its count, or a chain of accusers could renew each other's tries without end.
    // So does one whose own parts are asked again.
    const isOwnPart = node.spec.parts !== undefined && because !== node.spec.id && ownerIdOf(because) === node.spec.id;
    if (node.climb?.blames === 0 && !isOwnPart) renewTries(node.climb);
  }),

  RunRecovered(state, { interrupted }) {
    for (const id of interrupted) {
      changeNode(state, id, (node) => {
        node.crashes = (node.crashes ?? 0) + 1;
      });
    }
  },

  FaultTraced: (state, { nodeId, to, awaited }) =>
    changeClimb(state, nodeId, (climb, node) => {
      climb.awaited = awaited.length > 0 ? awaited : undefined;
      const resume = resumeOf(node) === 'gate' ? 'gate' : 'action';
      moveTo(node, climb.awaited ? { type: 'Blocked', resume: 'ladder' } : { type: 'Failed', resume, causedBy: to });
    }),

  NodeBlamed: ofInstance((node, { accuser, suspicion, ...finding }, _, { head }) => {
    if (suspicion?.isFurther && node.climb) Object.assign(node.climb, { setbacks: [], rejections: 0 });
    const climb = noteFailure(node, finding);
    climb.accuser = accuser;
    climb.blames += 1;
    if (suspicion) climb.suspicions = [...(climb.suspicions ?? []), suspicion];
    Object.assign(lastAction(node) ?? {}, { failure: finding.failure, diagnosis: finding.diagnosis });
    node.candidate = node.output;
    if (head.finishedAt === undefined) moveTo(node, { type: 'Failed', resume: 'action' });
  }),

  OutputReviewed: (state, { nodeId, verdicts }) =>
    changeClimb(state, nodeId, (climb, node) => {
      climb.verdicts = verdicts;
      backToLadder(node);
    }),

  OutputUpheld: (state, { nodeId, against }) =>
    changeClimb(state, nodeId, (climb, node) => {
      climb.accuser = climb.verdicts = undefined;
      Object.assign(lastAction(node) ?? {}, { failure: undefined });
      moveTo(node, { type: 'Done' });
      if (against === undefined) node.upheld = true;
      else climb.cleared = [...(climb.cleared ?? []), against];
      node.candidate = undefined;
    }),

  PlanReceived: (state, { nodeId, refusal }) =>
    changeClimb(state, nodeId, (climb, node) => {
      const attempt = node.attempts.at(-1);
      if (attempt?.purpose === 'PLAN') attempt.failure ??= refusal;
      if (refusal) addStep(climb, { level: 3, summary: `The planner did not help. ${refusal.message}` });
      climb.plans += 1;
      backToLadder(node);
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
      if (level === 5) {
        renewTries(climb);
        // Without its split it would only be too big again.
        climb.tried = climb.tried.filter((tried) => tried !== 'split');
      }
      // A remembered fix comes before the node's own tries, and takes none of them.
      if (key?.startsWith(FIX_KEY)) renewTries(climb);
      climb.level = level === 5 ? 0 : Math.max(climb.level, level);
    });
    changeNode(state, repair.provedBy, (prover) => {
      prover.proves = [...new Set([...(prover.proves ?? []), nodeId])];
    });
  },

  NodeSplit: (state, { change }) => applyChange(state, change),

  MutationApplied(state, { nodeId, mutation }) {
    const { id, type, level, undoes, graphVersion } = mutation;
    addMutation(state, { ...mutation });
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
      if (undoes) climb.isSpent = true;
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
