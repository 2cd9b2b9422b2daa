import { activeMs } from '../../core/budget.ts';
import { isAgent } from '../../core/conversation.ts';
import type { Instance } from '../../core/instance.ts';
import { resumeOf } from '../../core/phase.ts';
import { NO_SPEND, sumOf } from '../../core/spend.ts';
import type { RunHead, RunState } from '../../core/state.ts';
import { answersItself, hasChildren } from '../../model/action.ts';
import { type Failure, isOutage } from '../../model/failure.ts';
import type { Spend } from '../../model/records/attempt.ts';
import type { Recommendation } from '../../model/records/escalation.ts';
import type { Repair } from '../../model/records/repair.ts';
import { named } from '../../model/words.ts';
import type { Budget } from '../../model/workflow.ts';
import { failedOnFormerInputs, objectionTo, ownObstacle } from '../ladder/guards.ts';
import { substituteModelsFor } from '../ladder/models.ts';
import { alternatives, switchModel } from '../ladder/remedies.ts';

export type Advice = Omit<Recommendation, 'id'>;

const MAX_MODELS = 2;

export const ABORT: Advice = {
  action: 'ABORT',
  title: 'Abort the run',
  detail: 'Its side effects are undone where they can be, and it leaves a dead letter that can be replayed.',
  expectedCost: 0,
};

export const KEEP_OUTPUT: Advice = {
  action: 'APPROVE',
  title: 'Keep the output',
  detail: 'Choose this if it is right after all. Nothing is redone, and it is not doubted again.',
  expectedCost: 0,
};

const KEEP_ROUND: Advice = {
  action: 'APPROVE',
  title: 'Go on with the last round',
  detail: 'The loop ends as if its condition held.',
  expectedCost: 0,
};

const MORE_ROUNDS: Advice = {
  action: 'RETRY',
  title: 'Allow more rounds',
  detail: 'It may run as many again as its `max`. The rounds so far stand.',
  expectedCost: 1,
};

const MORE_TURNS: Advice = {
  action: 'RETRY',
  title: 'Let it go on',
  detail: 'It is told if it goes in circles, and gets as many turns again if it has none left. The turns so far stand.',
  expectedCost: 1,
};

/** The ways to go on without running the node. */
export function bypasses({ spec }: Instance): Advice[] {
  const skip: Advice = {
    action: 'SKIP',
    title: `Skip ${named(spec.id)}`,
    detail: 'It is optional, and its consumers get its default.',
    expectedCost: 0,
  };
  const supply: Advice = {
    action: 'PROVIDE_OUTPUT',
    title: 'Supply the output yourself',
    detail: 'It must pass the same gate.',
    expectedCost: 0,
  };
  return spec.optional ? [skip, supply] : [supply];
}

function retry(node: Instance, failure: Failure): Advice {
  const advice = { action: 'RETRY', title: `Run ${named(node.spec.id)} again`, expectedCost: 1 } as const;
  if (resumeOf(node) === 'gate')
    return { ...advice, title: 'Run its check again', detail: 'The action itself is not repeated.' };
  if (isAgent(node))
    return { ...advice, detail: 'Its conversation goes on. No finished turn or tool call is repeated.' };
  if (hasChildren(node.spec.method.action))
    return { ...advice, detail: 'All that ran inside it is undone and redone.' };
  if (node.output !== undefined)
    return { ...advice, detail: 'It is told what was wrong, and all that was built on its output is redone.' };
  if (ownObstacle(node) && failedOnFormerInputs(node))
    return { ...advice, detail: 'It runs on its new inputs. Whatever the earlier try did is not undone.' };
  if (ownObstacle(node))
    return {
      ...advice,
      detail: 'First make sure that it did not take effect, or it may do so twice. It keeps its idempotency key.',
    };
  if (isOutage(failure))
    return { ...advice, detail: 'A server does this by itself as soon as a breaker lets a probe through.' };
  return { ...advice, detail: 'This helps once the cause has been mended outside the run.' };
}

/** Replacements that no level was free to make, such as a model outside the node's own chain. */
function untried(state: RunState, node: Instance): Repair[] {
  const { climb } = node;
  if (!climb || resumeOf(node) === 'gate' || !answersItself(node.spec.method.action)) return [];
  const situation = { state, node, climb, random: 0 };
  const failed = new Set([
    ...climb.setbacks.map(({ approach }) => approach),
    ...(climb.failure.causes ?? []).map(({ model }) => model),
  ]);
  const models =
    climb.failure.kind === 'CONTENT_FILTER' ? [] : substituteModelsFor(state, node).filter(({ id }) => !failed.has(id));
  return [
    ...alternatives(situation, 5, 'DECISION'),
    ...models
      .slice(0, MAX_MODELS)
      .flatMap(({ id }) => [...switchModel(situation, id, { level: 5, strategy: 'DECISION' })]),
  ].filter((repair) => !climb.tried.includes(repair.key ?? '') && !objectionTo(state, node, repair));
}

function titleOf({ patch: [step] = [] }: Repair): string {
  const replacement = step?.type === 'REPLACE_NODE' ? (step.skill ?? step.llm?.models?.[0]) : undefined;
  return `Use ${named(replacement ?? '')} instead`;
}

/** Best first: what has not been tried, then what has, then what needs work or ends the run. */
export function recommendationsFor(state: RunState, node: Instance, failure: Failure): Advice[] {
  if (failure.atMax) return [...(isAgent(node) ? [MORE_TURNS] : [KEEP_ROUND, MORE_ROUNDS]), ...bypasses(node), ABORT];
  const patches = untried(state, node).map(
    (repair): Advice => ({
      action: 'APPLY_PATCH',
      title: titleOf(repair),
      detail: 'It has not been tried in this run.',
      expectedCost: repair.expectedCost,
      repair,
    }),
  );
  return [
    ...patches,
    retry(node, failure),
    ...(node.output === undefined ? [] : [KEEP_OUTPUT]),
    ...bypasses(node),
    ABORT,
  ];
}

export function raiseBudget(head: RunHead, now: number, nextCall: Spend = NO_SPEND): Advice {
  const used = { ...sumOf(head.spent, nextCall), timeMs: activeMs(head, now) };
  const limits = Object.entries(head.budget) as [keyof Budget, number | undefined][];
  const budget = Object.fromEntries(
    limits.flatMap(([unit, limit]) =>
      limit !== undefined && used[unit] >= limit ? [[unit, 2 * used[unit] || 1]] : [],
    ),
  );
  return {
    action: 'RAISE_BUDGET',
    title: 'Double the budget',
    detail: 'The run may use as much again as it has so far.',
    expectedCost: 1,
    budget,
  };
}
