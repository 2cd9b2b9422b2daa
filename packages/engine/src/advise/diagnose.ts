import { isDone, needsOf, nodeOf } from '../core/graph.ts';
import type { Moment } from '../core/inputs.ts';
import type { Instance } from '../core/instance.ts';
import { retryAtOf } from '../core/phase.ts';
import { Turn } from '../core/turn.ts';
import { begin, RULES } from '../decide.ts';
import { fail } from '../healing/ladder/fail.ts';
import type { Diagnosis } from '../model/diagnosis.ts';
import { ReweaveError } from '../model/errors.ts';
import type { Failure, FailureKind } from '../model/failure.ts';
import type { Renderer } from '../model/job.ts';
import { leavesEffect } from '../model/method.ts';
import type { LadderStep } from '../model/records/escalation.ts';
import type { Level, MutationType, SagaType } from '../model/records/mutation.ts';
import { inOrder, reach } from '../model/traverse.ts';
import type { NodeSpec } from '../model/workflow.ts';
import { rejectionOf } from '../steps/gate.ts';
import { type ParsedQuestion, parseQuestion, type Question, workflowOf } from './question.ts';

/** A node as a mutation finds or leaves it. */
export interface NodeSketch {
  id: string;
  needs: string[];
  skill?: string;
  models?: string[];
  /** What a repair added it for, such as `part`, `draft` or `specialist`. */
  role?: string;
  dropped?: boolean;
}

export interface ProposedMutation {
  type: MutationType;
  saga?: SagaType;
  summary: string;
  before: NodeSketch[];
  after: NodeSketch[];
}

export interface ProposedRepair {
  /** 5 if nothing is left but to ask a person. */
  level: Level;
  strategy: string;
  /** As a multiple of one run of the nodes that it repairs. */
  expectedCost: number;
  delayMs?: number;
  /** In order. Those that undo an earlier repair come first. */
  mutations: ProposedMutation[];
}

export interface Prescription {
  /** The node at fault, which is not the one that failed if that blames another. */
  nodeId: string;
  diagnosis: Diagnosis;
  repair: ProposedRepair;
  ladder: LadderStep[];
}

/** Nothing is started, so no template is ever rendered. */
const MOMENT: Moment = { now: 0, random: 0.5, draining: true, render: {} as Renderer };
const WITHOUT_EFFECT: ReadonlySet<FailureKind> = new Set([
  'RATE_LIMIT',
  'OVERLOADED',
  'CONTEXT_OVERFLOW',
  'BLOCKED',
  'CIRCUIT_OPEN',
]);

function sketch({ id, needs, method: { skill, action }, role, dropped }: NodeSpec): NodeSketch {
  return { id, needs, skill, models: 'models' in action ? action.models : undefined, role: role?.type, dropped };
}

/** Plays the run up to one more failure of the node, in which all that it needs has succeeded. */
function play(turn: Turn, node: Instance, reported: Failure, { nodes, history }: ParsedQuestion): void {
  const { state } = turn;
  const confidences = new Map(nodes.map(({ id, confidence }) => [id, confidence]));
  const outputOf = (id: string): { confidence: number | null } => ({ confidence: confidences.get(id) ?? null });
  const upstream = [...reach(node.spec.needs, (id) => needsOf(state, id))].map((id) => nodeOf(state, id).spec);
  for (const { id: nodeId } of inOrder(upstream)) {
    if (isDone(state.nodes.get(nodeId))) continue;
    turn.emit('NodeStarted', { nodeId, hasEffect: leavesEffect(nodeOf(state, nodeId).spec.method) });
    turn.emit('NodeCompleted', { nodeId, output: outputOf(nodeId) });
  }
  const kind = reported.blockedOn ? 'BLOCKED' : reported.kind;
  const output = kind === 'CHECK_FAILED' || kind === 'INVALID_OUTPUT' ? outputOf(node.spec.id) : undefined;
  turn.emit('NodeQueued', { nodeId: node.spec.id });
  turn.emit('NodeStarted', { nodeId: node.spec.id, hasEffect: leavesEffect(node.spec.method) });
  fail(turn, node, {
    failure: { ...reported, kind, didNothing: WITHOUT_EFFECT.has(kind) },
    circumstances: { history },
    output,
  });
}

/** Diagnoses a failure and proposes the repair that Reweave would apply, by the rules that its own runs follow. It is pure. */
export function diagnose(question: Question): Prescription {
  const parsed = parseQuestion(question);
  const { state } = begin({ id: 'question', workflow: workflowOf(parsed), input: null }, MOMENT);
  const node = nodeOf(state, parsed.nodeId);
  const failure = rejectionOf(node.spec, { rejection: parsed.failure, scores: parsed.scores });
  if (!failure)
    throw new ReweaveError(
      'BAD_USER_INPUT',
      "Give a `failure`, or `scores` that fall short of the node's `minScores`.",
    );
  for (const earlier of parsed.earlierFailures) play(new Turn(state, MOMENT, RULES), node, earlier, parsed);
  const logged = state.mutations.size;
  play(new Turn(state, MOMENT, RULES), node, failure, parsed);

  const mutations = [...state.mutations.values()];
  const last = mutations.at(-1);
  if (!last) throw new Error('The ladder ended without a move.');
  const { nodeId, diagnosis, level, strategy, expectedCost } = last;
  const atFault = nodeOf(state, nodeId);
  const proposed = mutations.slice(logged).map(({ type, saga, summary, before, after }) => ({
    type,
    saga,
    summary,
    before: before.map(sketch),
    after: after.map(sketch),
  }));
  return {
    nodeId,
    diagnosis,
    repair: { level, strategy, expectedCost, delayMs: retryAtOf(atFault), mutations: proposed },
    ladder: atFault.climb?.steps ?? [],
  };
}
