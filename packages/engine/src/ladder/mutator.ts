import type { Diagnosis } from '../diagnosis/diagnosis.ts';
import type { Failure, FailureKind } from '../diagnosis/failure.ts';
import { ReweaveError } from '../errors.ts';
import type { LadderStep } from '../escalations/escalation.ts';
import { inOrder, reach } from '../graph/traverse.ts';
import type { NodeSpec } from '../graph/workflow.ts';
import type { Level, MutationType, SagaType } from '../mutations/mutation.ts';
import { begin } from '../run/decide.ts';
import { rejectionOf } from '../run/gate.ts';
import { isDone, needsOf, nodeOf } from '../run/run-index.ts';
import type { NodeState } from '../run/state.ts';
import { Turn } from '../run/turn.ts';
import { fail } from './fail.ts';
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

const MOMENT = { now: 0, random: 0.5, draining: true };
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
function play(turn: Turn, node: NodeState, reported: Failure, { nodes, history }: ParsedQuestion): void {
  const { state } = turn;
  const confidences = new Map(nodes.map(({ id, confidence }) => [id, confidence]));
  const outputOf = (id: string): { confidence: number | null } => ({ confidence: confidences.get(id) ?? null });
  const upstream = [...reach(node.spec.needs, (id) => needsOf(state, id))].map((id) => nodeOf(state, id).spec);
  for (const { id: nodeId } of inOrder(upstream)) {
    if (isDone(state.nodes.get(nodeId))) continue;
    turn.emit('NodeStarted', { nodeId });
    turn.emit('NodeCompleted', { nodeId, output: outputOf(nodeId) });
  }
  const kind = reported.blockedOn ? 'BLOCKED' : reported.kind;
  const output = kind === 'CHECK_FAILED' || kind === 'INVALID_OUTPUT' ? outputOf(node.spec.id) : undefined;
  turn.emit('NodeQueued', { nodeId: node.spec.id });
  turn.emit('NodeStarted', { nodeId: node.spec.id });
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
  for (const earlier of parsed.earlierFailures) play(new Turn(state, MOMENT), node, earlier, parsed);
  const logged = state.mutations.size;
  play(new Turn(state, MOMENT), node, failure, parsed);

  const mutations = [...state.mutations.values()];
  const last = mutations.at(-1);
  if (!last) throw new Error('The ladder ended without a move.');
  const { nodeId, diagnosis, level, strategy, expectedCost } = last;
  const { retryAt, climb } = nodeOf(state, nodeId);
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
    repair: { level, strategy, expectedCost, delayMs: retryAt, mutations: proposed },
    ladder: climb?.steps ?? [],
  };
}
