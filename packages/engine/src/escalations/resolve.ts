import { letterFor } from '../dead-letters/write.ts';
import { ReweaveError } from '../errors.ts';
import type { Budget } from '../graph/workflow.ts';
import { repairFromPatch } from '../ladder/answers.ts';
import { uphold } from '../ladder/blame.ts';
import { refusalOf } from '../ladder/guards.ts';
import { complaintOf, drop, loopBack } from '../ladder/remedies.ts';
import type { Repair } from '../ladder/repair.ts';
import { applyRepair, upsetBy } from '../mutations/apply.ts';
import { altersGraph } from '../mutations/log.ts';
import { definitionOf } from '../run/breaker-path.ts';
import { spentLimit } from '../run/budget.ts';
import { complete } from '../run/gate.ts';
import type { InputOf } from '../run/inputs.ts';
import { builtOn, interrupt, invalidate, requeue } from '../run/requeue.ts';
import { release } from '../run/restored.ts';
import { nodeOf } from '../run/run-index.ts';
import type { NodeState, RunState } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import { abort } from '../saga/abort.ts';
import { waiveEffects } from '../saga/compensation.ts';
import { named, quote } from '../words.ts';
import { type Choice, causeOfEscalation, choose } from './choose.ts';
import { closeEscalation } from './close.ts';
import type { Decision, RememberedFix, ResolutionAction } from './escalation.ts';

interface Case extends Choice {
  turn: Turn;
  node: NodeState;
  decision: Decision;
}

/** A decision that has been found sound. Nothing has changed until it is carried out. */
interface Plan {
  /** What could be remembered of it. */
  repair?: Repair;
  budget?: Budget;
  carryOut(): void;
}

function refuse(message: string): never {
  throw new ReweaveError('BAD_USER_INPUT', message);
}

function reopen({ turn, decision }: Case): void {
  if (turn.state.head.status === 'COMPLETED') turn.emit('RunReopened', { by: decision.by });
}

function repairing(decided: Case, proposal: Repair): Plan {
  const { turn, node, escalation, decision } = decided;
  const { state } = turn;
  const repair = { ...proposal, decisionId: escalation.id, ...(proposal.level === 5 && { proposedBy: decision.by }) };
  const refusal = refusalOf(state, node, repair);
  if (refusal) refuse(refusal);
  const carryOut = (): void => {
    const rerunsAction = node.next !== 'check' || repair.changes.some(altersGraph);
    const redone = [...builtOn(state, node), ...repair.changes.flatMap((change) => upsetBy(state, node, change))];
    reopen(decided);
    waiveEffects(turn, rerunsAction ? [node, ...redone] : redone);
    applyRepair(turn, node, repair, causeOfEscalation(node, escalation));
  };
  return { repair, carryOut };
}

function checkBudget({ head, workflow }: RunState, node: NodeState, budget: Budget, now: number): void {
  const limit = spentLimit({ ...head, budget }, now, node);
  if (limit) refuse(`That budget would be spent already: ${limit}.`);
  const unpriced = workflow.policy.models.find(({ usdPerMillion }) => !usdPerMillion);
  if (budget.usd !== undefined && head.budget.usd === undefined && unpriced)
    refuse(`A budget in dollars needs a price for ${named(unpriced.id)}.`);
}

const PLANS: Record<ResolutionAction, (decided: Case) => Plan> = {
  APPROVE(decided) {
    const { turn, node, escalation, recommendation } = decided;
    if (recommendation?.repair) return repairing(decided, recommendation.repair);
    const { digest: approved, code: approvedCode } = escalation.approval ?? {};
    return { carryOut: () => (approved ? requeue(turn, node, { approved, approvedCode }) : uphold(turn, node)) };
  },

  RETRY(decided) {
    const { node } = decided;
    const feedback = node.climb && complaintOf(node.climb);
    return repairing(
      decided,
      loopBack(decided, `Ran ${named(node.spec.id)} again.`, { level: 5, strategy: 'DECISION', feedback }),
    );
  },

  APPLY_PATCH(decided) {
    const { turn, node, escalation, decision, recommendation } = decided;
    const patch = decision.patch ?? recommendation?.repair?.patch ?? refuse('APPLY_PATCH needs a `patch`.');
    return repairing(decided, {
      ...previewPatch(turn.state, node.spec.id, patch),
      key: recommendation?.repair?.key,
      decisionId: escalation.id,
    });
  },

  PROVIDE_OUTPUT(decided) {
    const { turn, node, decision } = decided;
    const { output, scores, by } = decision;
    if (output === undefined) refuse('PROVIDE_OUTPUT needs an `output`.');
    const carryOut = (): void => {
      const redone = builtOn(turn.state, node);
      reopen(decided);
      waiveEffects(turn, redone);
      invalidate(turn, redone, node);
      interrupt(turn, node);
      complete(turn, node, { output, scores, suppliedBy: by });
    };
    return { carryOut };
  },

  SKIP(decided) {
    const [repair] = drop({ state: decided.turn.state, node: decided.node }, 5, 'DECISION');
    return repairing(
      decided,
      repair ?? refuse(`${named(decided.node.spec.id)} is not optional, so it cannot be skipped.`),
    );
  },

  RAISE_BUDGET({ turn, node, decision, recommendation }) {
    const raised = Object.entries(decision.budget ?? recommendation?.budget ?? {}).filter(
      ([, limit]) => limit !== undefined,
    );
    const budget: Budget = { ...turn.state.head.budget, ...Object.fromEntries(raised) };
    checkBudget(turn.state, node, budget, turn.now);
    const carryOut = (): void => {
      turn.emit('BudgetRaised', { budget });
      turn.emit('NodeDeferred', { nodeId: node.spec.id });
    };
    return { budget, carryOut };
  },

  ABORT({ turn, escalation, decision: { by, note } }) {
    const reason = `Aborted by ${by}${note ? ` (${quote(note)})` : ''}. ${escalation.summary}`;
    return { carryOut: () => abort(turn, letterFor(turn.state, escalation, reason), by) };
  },
};

/** The repair that a person's patch for this node would be. Throws the reason if a guard refuses it. */
export function previewPatch(state: RunState, nodeId: string, patch: unknown): Repair {
  return repairFromPatch(state, nodeOf(state, nodeId), patch, {
    level: 5,
    strategy: 'DECISION',
    decisionId: 'preview',
  });
}

function memoryOf({ summary, patch, key }: Repair): Pick<RememberedFix, 'summary' | 'patch' | 'repairKey'> {
  return patch ? { summary, patch } : { summary, repairKey: key };
}

/** The first decision wins. A supplied output has been through its gate before it gets here. */
export function resolve(turn: Turn, { escalationId, decision }: InputOf<'resolve'>): void {
  const choice = choose(turn.state, escalationId, decision);
  const { escalation, action } = choice;
  if (escalation.ofRun) {
    release(turn, action, decision);
    return;
  }
  const { id, nodeId, fingerprint, failure } = escalation;
  const node = nodeOf(turn.state, nodeId);
  const { repair, budget, carryOut } = PLANS[action]({ ...choice, turn, node, decision });
  const { by, note, remember } = decision;
  const definition = definitionOf(turn.state.index.authored.get(nodeId));
  const fix =
    remember && failure && repair ? { id, nodeId, fingerprint, definition, by, ...memoryOf(repair) } : undefined;
  const output = action === 'PROVIDE_OUTPUT' ? decision.output : undefined;
  closeEscalation(turn, node, { by, action, note, fix, output, patch: repair?.patch, budget });
  carryOut();
}
