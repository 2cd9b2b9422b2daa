import { modelsOf } from '../model/action.ts';
import type { CallSize, Reservation, Spend } from '../model/records/attempt.ts';
import { formatDuration } from '../model/words.ts';
import type { NodeSpec } from '../model/workflow.ts';
import { nodeOf, spendsMoney } from './graph.ts';
import type { Instance } from './instance.ts';
import { flightOf } from './phase.ts';
import { NO_SPEND, sumOf } from './spend.ts';
import type { RunHead, RunState } from './state.ts';

/** What a model call is expected to cost until the run has made one. */
const TYPICAL_CALL: Spend = { tokens: 2000, usd: 0.01 };
/** The most tokens that a model writes in one answer, and so what a call with no `maxTokens` may come to. */
const LONGEST_ANSWER = 128_000;

export function activeMs(head: RunHead, now: number): number {
  return (head.pausedAt ?? now) - head.startedAt - head.pausedMs;
}

export function timeLeftMs(head: RunHead, now: number): number {
  return (head.budget.timeMs ?? Infinity) - activeMs(head, now);
}

function covers({ budget: { usd = Infinity, tokens = Infinity }, spent }: RunHead, cost: Spend): boolean {
  return spent.usd + cost.usd <= usd && spent.tokens + cost.tokens <= tokens;
}

/** Whether any money is left once that many further model calls are paid for. */
export function hasMoney(head: RunHead, afterCalls: number): boolean {
  const { usd = Infinity, tokens = Infinity } = head.budget;
  const call = head.largestCall ?? TYPICAL_CALL;
  return head.spent.usd + afterCalls * call.usd < usd && head.spent.tokens + afterCalls * call.tokens < tokens;
}

const dollars = (usd: number): string => `$${Number(usd.toPrecision(3))}`;

/** The spent limit that keeps the node from going on, as a clause. Dollars and tokens stop only nodes that call models. */
export function spentLimit(head: RunHead, now: number, { spec, unaffordable, climb }: Instance): string | undefined {
  const { usd = Infinity, tokens = Infinity, timeMs = Infinity } = head.budget;
  const { spent } = head;
  if (activeMs(head, now) >= timeMs)
    return `it has run for ${formatDuration(activeMs(head, now))} of ${formatDuration(timeMs)}`;
  // A function is known to spend money only once it has been refused a call.
  if (!spendsMoney(spec) && climb?.failure.kind !== 'BUDGET_EXCEEDED') return undefined;
  if (spent.usd >= usd) return `it has spent ${dollars(spent.usd)} of $${usd}`;
  if (spent.tokens >= tokens) return `it has used ${spent.tokens} of ${tokens} tokens`;
  if (!unaffordable || covers(head, unaffordable)) return undefined;
  return spent.usd + unaffordable.usd > usd
    ? `it has spent ${dollars(spent.usd)} of $${usd}, and its next call may cost ${dollars(unaffordable.usd)}`
    : `it has used ${spent.tokens} of ${tokens} tokens, and its next call may take ${unaffordable.tokens}`;
}

/** Nothing is reserved where the budget sets no limit on money. */
export function reservationOf({ budget }: RunHead, size: CallSize = { inputTokens: 0 }): Reservation | undefined {
  if (budget.usd === undefined && budget.tokens === undefined) return undefined;
  const { inputTokens, outputTokens, usdPerMillion: { input, output } = { input: 0, output: 0 } } = size;
  const costWith = (answer: number): Spend => ({
    tokens: inputTokens + answer,
    usd: (inputTokens * input + answer * output) / 1e6,
  });
  return { least: costWith(outputTokens ?? 0), most: costWith(outputTokens ?? LONGEST_ANSWER) };
}

function reservationsOf(node: Instance): Reservation[] {
  const flight = node.unwanted ?? flightOf(node);
  return node.attempts.flatMap(({ number, reserved }) =>
    reserved && number > (flight?.after ?? Infinity) ? reserved : [],
  );
}

/**
 * Whether the budget lets a call start. Calls run together only if it covers the most that all of them may cost. A call
 * that is alone needs only its least, so the budget is passed by one answer of unknown length at most. A hedge counts
 * as alone beside its node's silent call, as only one of the two will answer.
 */
export function admissionOf(
  state: RunState,
  nodeId: string,
  { size, isHedge }: { size?: CallSize; isHedge: boolean },
): 'start' | 'wait' | 'refuse' {
  const { head, index } = state;
  const wanted = reservationOf(head, size);
  if (!wanted) return 'start';
  if (!covers(head, wanted.least)) return 'refuse';
  const hedged = isHedge ? reservationsOf(nodeOf(state, nodeId)).map(({ least }) => least) : [];
  const others = [...index.flying]
    .filter((id) => !isHedge || id !== nodeId)
    .flatMap((id) => reservationsOf(nodeOf(state, id)).map(({ most }) => most));
  return covers(head, sumOf(...hedged, ...others, others.length > 0 ? wanted.most : wanted.least)) ? 'start' : 'wait';
}

/**
 * Whether a node's answer would fit beside those of the nodes in flight. If not, it is better off not started, as its
 * `timeout` would run while its call waited. Its prompt is not known until then.
 */
export function hasRoomFor({ head, index, workflow }: RunState, { method, check }: NodeSpec): boolean {
  const { modelFlights } = index.counts;
  const action = modelsOf(method.action).length > 0 ? method.action : (check ?? method.action);
  const size: CallSize = {
    inputTokens: 0,
    outputTokens: 'maxTokens' in action ? action.maxTokens : undefined,
    usdPerMillion: workflow.policy.models.find(({ id }) => id === modelsOf(action)[0])?.usdPerMillion,
  };
  const { usd, tokens } = reservationOf(head, size)?.most ?? NO_SPEND;
  return modelFlights === 0 || covers(head, { usd: usd * (modelFlights + 1), tokens: tokens * (modelFlights + 1) });
}
