import { closeEscalation } from '../escalations/close.ts';
import { requestBudget } from '../escalations/open.ts';
import type { Json, JsonObject } from '../json.ts';
import { awaitsFellows } from '../mutations/apply.ts';
import { orderFinalUndos } from '../saga/compensation.ts';
import { startUndo } from '../saga/coordinator.ts';
import { hasRoomFor, spentLimit } from './budget.ts';
import { isToCompare } from './prior.ts';
import { isReady, isSmallPart, laneOf, nodeOf, spendsMoney } from './run-index.ts';
import { start } from './start.ts';
import { isFinished, type NodeState, type RunState, type RunStatus } from './state.ts';
import { watchTime } from './time-limit.ts';
import type { Turn } from './turn.ts';

/** How many small parts go ahead, and how many more for each part that fits. A split that cannot work stays narrow. */
const SCOUTS = 3;

function firstReady(state: RunState, lane: string): NodeState | undefined {
  const { ready } = state.index;
  for (let id = ready.first(lane); id !== undefined; id = ready.first(lane)) {
    const node = nodeOf(state, id);
    if (isReady(state, node) && laneOf(node) === lane) return node;
    ready.dropFirst(lane);
  }
  return undefined;
}

/** A failed helper lets those in flight land before it climbs, and no small part starts until a failed one has. */
function isHeldBySplit(state: RunState, node: NodeState): boolean {
  if (node.next === 'climb') return awaitsFellows(state, node);
  const { failedParts, smallPartFlights, doneParts } = state.index.counts;
  return isSmallPart(node.spec) && (failedParts > 0 || smallPartFlights >= SCOUTS * (1 + doneParts));
}

/** Whether the node may have its turn now. If the budget is spent a person is asked, once for the whole run. */
function mayStart(turn: Turn, node: NodeState): boolean {
  const { head, index } = turn.state;
  const { spec } = node;
  if (spec.dropped || isToCompare(node)) return true;
  if (spec.method.snapshot && index.busyTrees.has(spec.method.snapshot)) return false;
  if (isHeldBySplit(turn.state, node)) return false;
  const limit = spentLimit(head, turn.now, node);
  if (!limit) return !spendsMoney(spec) || hasRoomFor(turn.state, spec);
  // A parked node that was let out as a probe now waits for money, and no longer for its route.
  closeEscalation(turn, node, { note: 'The budget is spent.' });
  if (!index.budgetEscalationId) requestBudget(turn, node, limit);
  return false;
}

function nextToStart(turn: Turn): NodeState | undefined {
  const { state } = turn;
  const { counts, doomed, ready } = state.index;
  // Work is redone only once all that it replaces has been undone.
  if (doomed.length > 0 || counts.flights >= state.workflow.concurrency) return undefined;
  for (const lane of ready.lanes()) {
    for (let node = firstReady(state, lane); node; node = firstReady(state, lane)) {
      if (mayStart(turn, node)) return node;
      if (isReady(state, node)) break;
    }
  }
  return undefined;
}

function outputsOf(state: RunState, ids: Iterable<string>): JsonObject {
  return Object.fromEntries([...ids].map((id): [string, Json] => [id, nodeOf(state, id).output ?? null]));
}

function conclude(turn: Turn): void {
  const { workflow, index } = turn.state;
  if (workflow.output !== undefined) {
    turn.order({ type: 'conclude', needs: outputsOf(turn.state, index.authored.keys()) });
    return;
  }
  const sinks = new Set(index.authored.keys());
  for (const { needs } of workflow.nodes) for (const need of needs) sinks.delete(need);
  turn.emit('RunFinished', { status: 'COMPLETED', output: outputsOf(turn.state, sinks) });
}

function statusOf({ index: { counts, doomed } }: RunState, hasWorkLeft: boolean): RunStatus {
  if (hasWorkLeft || doomed.length > 0 || counts.timers > 0 || counts.flights > counts.gateFlights) return 'EXECUTING';
  return counts.flights > 0 ? 'VERIFYING' : 'PAUSED';
}

function advanceAbort(turn: Turn, status: RunStatus): void {
  const { head, index } = turn.state;
  if (index.counts.flights > 0) return;
  if (!head.undosOrdered) orderFinalUndos(turn);
  startUndo(turn);
  if (index.doomed.length === 0) turn.emit('RunFinished', { status });
}

/** Starts whatever is due, and brings the run's status up to date. */
export function advance(turn: Turn): void {
  const { head, index } = turn.state;
  if (isFinished(head.status)) return;
  if (head.heldBy) {
    if (head.status !== 'PAUSED') turn.emit('RunStatusChanged', { status: 'PAUSED' });
    return;
  }
  if (head.ending) {
    advanceAbort(turn, head.ending);
    return;
  }
  let node = nextToStart(turn);
  for (; node && !turn.draining; node = nextToStart(turn)) start(turn, node);
  startUndo(turn);
  watchTime(turn);
  const status = statusOf(turn.state, node !== undefined);
  if (status === 'PAUSED' && index.counts.done === index.counts.nodes) conclude(turn);
  else if (status !== head.status) turn.emit('RunStatusChanged', { status });
}
