import { spentLimit } from '../../core/budget.ts';
import { definitionOf, nodeOf } from '../../core/graph.ts';
import type { InputOf } from '../../core/inputs.ts';
import type { Instance } from '../../core/instance.ts';
import { builtOn, interrupt, invalidateAfter, requeue } from '../../core/invalidate.ts';
import { resumeOf } from '../../core/phase.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import { suppliedReply } from '../../model/agent.ts';
import { refuseInput } from '../../model/errors.ts';
import { definitionIdOf, localNameOf } from '../../model/ids.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Decision, RememberedFix, ResolutionAction } from '../../model/records/escalation.ts';
import type { PatchStep } from '../../model/records/patch.ts';
import type { Repair } from '../../model/records/repair.ts';
import { named, quoteMessage } from '../../model/words.ts';
import type { Budget } from '../../model/workflow.ts';
import { waiveEffects } from '../../saga/compensation.ts';
import { skip } from '../../steps/conditions.ts';
import { complete } from '../../steps/gate.ts';
import { outputOfRounds } from '../../steps/repeat.ts';
import { abort, endRun } from '../abort.ts';
import { versionOf } from '../breakers/path.ts';
import { letterFor } from '../dead-letters.ts';
import { repairFromPatch } from '../ladder/answers.ts';
import { uphold } from '../ladder/blame.ts';
import { objectionTo } from '../ladder/guards.ts';
import { drop, feedbackOf, loopBack } from '../ladder/remedies.ts';
import { applyRepair, upsetBy } from '../mutations/apply.ts';
import { altersGraph } from '../mutations/log.ts';
import { releaseRun } from '../recovery/restored.ts';
import { type Choice, causeOfEscalation, choose } from './choose.ts';
import { closeEscalation } from './close.ts';
import { editsOf, rejectionEndsRun } from './questions.ts';

interface Case extends Choice {
  turn: Turn;
  node: Instance;
  decision: Decision;
}

/** A decision that has been found sound. Nothing has changed until it is carried out. */
interface Plan {
  /** What could be remembered of it. */
  repair?: Repair;
  budget?: Budget;
  with?: JsonObject;
  carryOut(): void;
}

function reopen({ turn, decision }: Case): void {
  if (turn.state.head.status === 'COMPLETED') turn.emit('RunReopened', { by: decision.by });
}

function repairing(decided: Case, proposal: Repair): Plan {
  const { turn, node, escalation, decision } = decided;
  const { state } = turn;
  const repair = { ...proposal, decisionId: escalation.id, ...(proposal.level === 5 && { proposedBy: decision.by }) };
  const refusal = objectionTo(state, node, repair);
  if (refusal) refuseInput(refusal);
  const carryOut = (): void => {
    const rerunsAction = resumeOf(node) !== 'gate' || repair.changes.some(altersGraph);
    const redone = [...builtOn(state, node), ...repair.changes.flatMap((change) => upsetBy(state, node, change))];
    reopen(decided);
    waiveEffects(turn, rerunsAction ? [node, ...redone] : redone);
    applyRepair(turn, node, repair, causeOfEscalation(node, escalation));
  };
  return { repair, carryOut };
}

function checkBudget({ head, workflow }: RunState, node: Instance, budget: Budget, now: number): void {
  const limit = spentLimit({ ...head, budget }, now, node);
  if (limit) refuseInput(`That budget would be spent already: ${limit}.`);
  const unpriced = workflow.policy.models.find(({ usdPerMillion }) => !usdPerMillion);
  if (budget.usd !== undefined && head.budget.usd === undefined && unpriced)
    refuseInput(`A budget in dollars needs a price for ${named(unpriced.id)}.`);
}

const PLANS: Record<ResolutionAction, (decided: Case) => Plan> = {
  APPROVE(decided) {
    const { turn, node, escalation, recommendation, decision } = decided;
    const { action } = node.spec.method;
    const edits = editsOf(escalation, decision.with);
    if (recommendation?.repair) return repairing(decided, recommendation.repair);
    if (escalation.approval) {
      const { digest, code, shownAt } = escalation.approval;
      return { with: edits, carryOut: () => requeue(turn, node, { grant: { digest, code, shownAt, edits } }) };
    }
    if (!escalation.failure?.atMax || action.type !== 'repeat') return { carryOut: () => uphold(turn, node) };
    return { carryOut: () => complete(turn, node, { output: outputOfRounds(turn.state, node, action) }) };
  },

  REJECT({ turn, node, decision: { by, note } }) {
    const told = `A person rejected this call, so it did not run.${note ? ` They said: ${note}` : ''}`;
    if (!rejectionEndsRun(node))
      return { carryOut: () => skip(turn, node, 'rejected', node.origin === 'toolCall' ? told : undefined) };
    return {
      carryOut: () => endRun(turn, 'CANCELLED', `${by} rejected ${named(node.spec.id)}${note ? `: ${note}` : '.'}`, by),
    };
  },

  RETRY(decided) {
    const { turn, node, escalation } = decided;
    const {
      id: nodeId,
      method: { action },
    } = node.spec;
    if (escalation.failure?.atMax && action.type === 'repeat')
      return { carryOut: () => turn.emit('NodeDeferred', { nodeId, resume: 'continue', extraRounds: action.max }) };
    const feedback = node.climb && feedbackOf(node.climb);
    return repairing(
      decided,
      loopBack(decided, `Ran ${named(node.spec.id)} again.`, { level: 5, strategy: 'DECISION', feedback }),
    );
  },

  APPLY_PATCH(decided) {
    const { turn, node, escalation, decision, recommendation } = decided;
    const patch = decision.patch ?? recommendation?.repair?.patch ?? refuseInput('APPLY_PATCH needs a `patch`.');
    return repairing(decided, {
      ...previewPatch(turn.state, node.spec.id, patch),
      key: recommendation?.repair?.key,
      decisionId: escalation.id,
    });
  },

  PROVIDE_OUTPUT(decided) {
    const { turn, node, decision } = decided;
    const { output, scores, by } = decision;
    if (output === undefined) refuseInput('PROVIDE_OUTPUT needs an `output`.');
    const carryOut = (): void => {
      reopen(decided);
      waiveEffects(turn, builtOn(turn.state, node, false));
      invalidateAfter(turn, node, node, false);
      interrupt(turn, node);
      complete(turn, node, { output: node.origin === 'turn' ? suppliedReply(output) : output, scores, suppliedBy: by });
    };
    return { carryOut };
  },

  SKIP(decided) {
    const [repair] = drop({ state: decided.turn.state, node: decided.node }, 5, 'DECISION');
    return repairing(
      decided,
      repair ?? refuseInput(`${named(decided.node.spec.id)} is not optional, so it cannot be skipped.`),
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
    const reason = `Aborted by ${by}${note ? ` (${quoteMessage(note)})` : ''}. ${escalation.summary}`;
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

/** A patch is kept under the names that the author wrote, so that it fits any item or round. */
function memoryOf({ summary, patch, key }: Repair): Pick<RememberedFix, 'summary' | 'patch' | 'repairKey'> {
  const written = (id: string): string => localNameOf(definitionIdOf(id));
  const general = (step: PatchStep): PatchStep => {
    if (step.type === 'ADD_EDGE') return { ...step, from: written(step.from), to: written(step.to) };
    return step.type === 'ADD_NODE' ? { ...step, needs: step.needs?.map(written) } : { ...step, id: written(step.id) };
  };
  return patch ? { summary, patch: patch.map(general) } : { summary, repairKey: key };
}

/** The first decision wins. A supplied output has been through its gate before it gets here. */
export function resolveEscalation(turn: Turn, { escalationId, decision }: InputOf<'resolve'>): void {
  const choice = choose(turn.state, escalationId, decision);
  const { escalation, action } = choice;
  if (escalation.ofRun) {
    releaseRun(turn, action, decision);
    return;
  }
  const { id, nodeId, fingerprint, failure } = escalation;
  const node = nodeOf(turn.state, nodeId);
  const { repair, carryOut, ...supplied } = PLANS[action]({ ...choice, turn, node, decision });
  const { by, note, remember } = decision;
  const definition = versionOf(definitionOf(turn.state, nodeId).written);
  const fix =
    remember && failure && repair
      ? { id, nodeId: definitionIdOf(nodeId), fingerprint, definition, by, ...memoryOf(repair) }
      : undefined;
  const output = action === 'PROVIDE_OUTPUT' ? decision.output : undefined;
  closeEscalation(turn, node, { by, action, note, fix, output, patch: repair?.patch, ...supplied });
  carryOut();
}
