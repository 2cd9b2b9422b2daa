import { isPerformed } from '../model/action.ts';
import type { Job, Rendered } from '../model/job.ts';
import type { Json } from '../model/json.ts';
import { quoteMessage } from '../model/words.ts';
import type { NodeSpec, Workflow } from '../model/workflow.ts';
import { hasRoomFor, spentLimit } from './budget.ts';
import { nodeOf, spendsMoney } from './graph.ts';
import type { Instance } from './instance.ts';
import { withNeeds } from './job.ts';
import { canHaveTurn, hasPlace, laneOf, type ReadyLane } from './lanes.ts';
import { resumeOf, waitOf } from './phase.ts';
import { isFinished, type RunState, type RunStatus } from './state.ts';
import { watchTime } from './time-limit.ts';
import type { Turn } from './turn.ts';

function firstReady(state: RunState, lane: ReadyLane): Instance | undefined {
  const { ready } = state.index;
  for (let id = ready.first(lane); id !== undefined; id = ready.first(lane)) {
    const node = nodeOf(state, id);
    if (canHaveTurn(state, node) && laneOf(state, node).name === lane.name) return node;
    ready.dropFirst(lane);
  }
  return undefined;
}

/** Whether the instance may have its turn now. If the budget is spent a person is asked, once for the whole run. */
function mayStart(turn: Turn, node: Instance): boolean {
  const { state, rules } = turn;
  const { spec } = node;
  if (spec.dropped) return true;
  if (!hasPlace(state, node)) return false;
  if (spec.method.snapshot && state.index.busyTrees.has(spec.method.snapshot)) return false;
  if (rules.holdsBack(state, node)) return false;
  // What the engine does by itself costs nothing, and one that waits for its children cannot wait for a person too.
  if (!isPerformed(spec.method.action) && resumeOf(node) !== 'gate' && resumeOf(node) !== 'ladder') return true;
  const limit = spentLimit(state.head, turn.now, node);
  if (!limit) return !spendsMoney(spec) || hasRoomFor(state, spec);
  // A parked node that was let out as a probe now waits for money, and no longer for its route.
  rules.stopAsking(turn, node, 'The budget is spent.');
  if (!state.index.budgetEscalationId) rules.askPerson(turn, node, { type: 'budget', limit });
  return false;
}

function nextToStart(turn: Turn): Instance | undefined {
  const { state } = turn;
  const { counts, doomed, ready } = state.index;
  // Work is redone only once all that it replaces has been undone.
  if (state.head.ending || doomed.length > 0 || counts.flights >= state.workflow.concurrency) return undefined;
  for (const lane of ready.lanes()) {
    for (let node = firstReady(state, lane); node; node = firstReady(state, lane)) {
      if (mayStart(turn, node)) return node;
      if (canHaveTurn(state, node)) break;
    }
  }
  return undefined;
}

/** The output of a graph whose nodes have all settled: its template's, or else those of the nodes that nothing needs. */
export function outputOfGraph(
  turn: Turn,
  graph: Pick<Workflow, 'nodes' | 'output'>,
  job: Job,
  prefix = '',
): Rendered<Json> {
  const idsOf = (nodes: NodeSpec[]): string[] => nodes.map(({ id }) => prefix + id);
  if (graph.output !== undefined)
    return turn.render.value(graph.output, withNeeds(turn.state, job, idsOf(graph.nodes)));
  const needed = new Set(graph.nodes.flatMap(({ needs }) => needs));
  return { value: withNeeds(turn.state, { needs: {} }, idsOf(graph.nodes.filter(({ id }) => !needed.has(id)))).needs };
}

function conclude(turn: Turn): void {
  const node: NodeSpec = { id: 'output', needs: [], method: { action: { type: 'value', value: null } } };
  const result = outputOfGraph(turn, turn.state.workflow, {
    node,
    needs: {},
    addedNeeds: [],
    attempt: 1,
    key: '',
    draft: false,
    shownOnly: true,
  });
  if ('value' in result) turn.emit('RunFinished', { status: 'COMPLETED', output: result.value });
  else if (turn.rules.blameForOutput(turn, result.failure)) goOn(turn);
  else
    turn.rules.abort(
      turn,
      `The workflow's \`output\` could not be built: ${quoteMessage(result.failure.message)}`,
      result.failure,
    );
}

function statusOf({ index: { counts, doomed } }: RunState, hasWorkLeft: boolean): RunStatus {
  const isActing = counts.flights > counts.gateFlights + counts.tasks;
  if (hasWorkLeft || isActing || doomed.length > 0 || counts.backOffs > 0) return 'EXECUTING';
  if (counts.gateFlights > 0) return 'VERIFYING';
  return counts.sleeping > 0 && counts.waiting === 0 ? 'WAITING' : 'PAUSED';
}

function goOn(turn: Turn): void {
  const { head, index } = turn.state;
  let node = nextToStart(turn);
  for (; node && !turn.draining; node = nextToStart(turn)) turn.rules.start(turn, node);
  if (head.ending) return;
  turn.rules.compensate(turn);
  const status = statusOf(turn.state, node !== undefined);
  // Being queued matters only to a time budget, whose clock it stops, so it gets an event only under one.
  const queued =
    head.budget.timeMs !== undefined && status === 'EXECUTING' && turn.draining && index.counts.flights === 0;
  const clockChanges = status === 'EXECUTING' && queued !== (head.pausedAt !== undefined);
  if (status === 'PAUSED' && index.counts.done === index.counts.nodes) conclude(turn);
  else if (status !== head.status || clockChanges)
    turn.emit('RunStatusChanged', { status, queued: queued || undefined });
  watchTime(turn);
}

/** Starts whatever is due, and brings the run's status up to date. */
export function advance(turn: Turn): void {
  const { head, index } = turn.state;
  if (isFinished(head.status)) return;
  if (head.heldBy || head.awaitsTurn) {
    const status = head.heldBy ? 'PAUSED' : 'WAITING';
    if (head.status !== status) turn.emit('RunStatusChanged', { status });
    return;
  }
  if (!head.ending) goOn(turn);
  if (!head.ending || index.counts.flights > 0) return;
  turn.rules.compensate(turn);
  if (index.doomed.length === 0) turn.emit('RunFinished', { status: head.ending });
}

/** When a run that has no owner next needs one, if no decision, event or worker's answer comes before then. */
export function nextWakeAt({ head, nodes, escalations }: RunState): number | undefined {
  let next = Infinity;
  for (const { status, deadlineAt = Infinity } of escalations.values())
    if (status === 'OPEN') next = Math.min(next, deadlineAt);
  const isWaiting = !head.heldBy && !isFinished(head.status);
  for (const node of isWaiting ? nodes.values() : [])
    if (!node.removed) next = Math.min(next, waitOf(node)?.until ?? Infinity);
  return next === Infinity ? undefined : next;
}
