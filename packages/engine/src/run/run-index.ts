import { ReweaveError } from '../errors.ts';
import { callsModels } from '../graph/method.ts';
import type { NodeSpec } from '../graph/workflow.ts';
import type { Effect } from '../saga/effect.ts';
import { ReadyQueue } from './ready-queue.ts';
import type { NodeState, RunState } from './state.ts';

/** What follows from a run's records, kept current so that no step has to scan the graph. It is never stored. */
export interface RunIndex {
  /** The nodes as the author wrote them. */
  authored: Map<string, NodeSpec>;
  consumers: Map<string, Set<string>>;
  /** How many of each node's needs are not done. */
  unmet: Map<string, number>;
  /** It may hold nodes that are no longer ready. */
  ready: ReadyQueue;
  counts: Record<keyof typeof COUNTED, number>;
  flying: Set<string>;
  /** The size of all outputs together. */
  bytes: number;
  /** When it has asked to be woken for the end of its time budget. */
  timeEndsAt?: number;
  /** The work trees of the nodes in flight. */
  busyTrees: Set<string>;
  /** The effects whose undo is due, the next one last. */
  doomed: Effect[];
  undoing?: Effect;
  /** The open escalation about the budget. */
  budgetEscalationId?: string;
  touched: Record<'nodes' | 'mutations' | 'escalations' | 'deadLetters' | 'warnings', Set<string>>;
}

const COUNTED = {
  nodes: (node) => !node.removed,
  done: isDone,
  waiting: (node) => !node.removed && node.status === 'WAITING',
  retrying: (node) => !node.removed && (node.status === 'RETRYING' || (node.status === 'RUNNING' && !!node.climb)),
  timers: (node) => !node.removed && node.retryAt !== undefined,
  flights: (node) => node.flight !== undefined,
  staleFlights: (node) => node.flight?.stale === true,
  gateFlights: (node) => node.flight !== undefined && node.status === 'VERIFYING',
  modelFlights: (node) => node.flight !== undefined && spendsMoney(node.spec),
  smallPartFlights: (node) => node.flight !== undefined && isSmallPart(node.spec),
  doneParts: (node) => node.spec.role?.type === 'part' && isDone(node),
  failedParts: (node) =>
    node.next === 'climb' && node.status === 'PENDING' && !node.removed && node.spec.role?.type === 'part',
} satisfies Record<string, (node: NodeState) => boolean>;

const COUNTERS = Object.entries(COUNTED) as [keyof typeof COUNTED, (node: NodeState) => boolean][];

export function emptyIndex(authored: NodeSpec[]): RunIndex {
  return {
    authored: new Map(authored.map((spec) => [spec.id, spec])),
    consumers: new Map(),
    unmet: new Map(),
    ready: new ReadyQueue(),
    counts: Object.fromEntries(COUNTERS.map(([name]) => [name, 0])) as RunIndex['counts'],
    flying: new Set(),
    bytes: 0,
    busyTrees: new Set(),
    doomed: [],
    touched: {
      nodes: new Set(),
      mutations: new Set(),
      escalations: new Set(),
      deadLetters: new Set(),
      warnings: new Set(),
    },
  };
}

export function nodeOf(state: RunState, id: string): NodeState {
  const node = state.nodes.get(id);
  if (!node) throw new ReweaveError('NOT_FOUND', `Run ${state.head.id} has no node \`${id}\`.`);
  return node;
}

export function consumersOf(state: RunState, id: string): Iterable<string> {
  return state.index.consumers.get(id) ?? [];
}

export function needsOf(state: RunState, id: string): string[] {
  return state.nodes.get(id)?.spec.needs ?? [];
}

export function isDone(node: NodeState | undefined): boolean {
  return !node?.removed && (node?.status === 'COMPLETED' || node?.status === 'SKIPPED');
}

export function isReady(state: RunState, node: NodeState): boolean {
  return node.status === 'PENDING' && !node.removed && !node.flight && state.index.unmet.get(node.spec.id) === 0;
}

export function spendsMoney(spec: NodeSpec): boolean {
  return !spec.dropped && (callsModels(spec.method.action) || callsModels(spec.check));
}

/** Less than a quarter of the node that was split. */
export function isSmallPart({ role }: NodeSpec): boolean {
  return role?.type === 'part' && role.cuts.length > 2;
}

export function laneOf({ spec, next }: NodeState): string {
  return `${spendsMoney(spec)} ${isSmallPart(spec)} ${next === 'climb'} ${spec.method.snapshot ?? ''}`;
}

/** Queues the node if it is ready. Helpers go first and deepest first, so that a hopeless split is soon found out. */
function offer(state: RunState, node: NodeState): void {
  if (isReady(state, node)) state.index.ready.add(laneOf(node), node.spec.id, node.spec.role !== undefined);
}

function tally({ index }: RunState, node: NodeState, sign: 1 | -1): void {
  for (const [name, counts] of COUNTERS) if (counts(node)) index.counts[name] += sign;
  if (node.flight) index.flying[sign > 0 ? 'add' : 'delete'](node.spec.id);
  index.bytes += sign * (node.bytes ?? 0);
  const tree = node.flight && node.spec.method.snapshot;
  if (tree) index.busyTrees[sign > 0 ? 'add' : 'delete'](tree);
}

function link(state: RunState, { spec, removed }: NodeState): void {
  if (removed) return;
  const { consumers, unmet } = state.index;
  for (const need of spec.needs) consumers.set(need, (consumers.get(need) ?? new Set<string>()).add(spec.id));
  unmet.set(spec.id, spec.needs.filter((need) => !isDone(state.nodes.get(need))).length);
}

/** Enters a node that is already in `state.nodes`, as are all done nodes that it needs. */
export function indexNode(state: RunState, node: NodeState): void {
  link(state, node);
  tally(state, node, 1);
  offer(state, node);
}

/** The one way to alter a node, as it keeps the index true. */
export function changeNode(state: RunState, id: string, change: (node: NodeState) => void): void {
  const node = nodeOf(state, id);
  const { spec, removed } = node;
  const wasDone = isDone(node);
  tally(state, node, -1);
  change(node);
  tally(state, node, 1);
  if (node.spec !== spec || node.removed !== removed) {
    for (const need of spec.needs) state.index.consumers.get(need)?.delete(id);
    link(state, node);
  }
  if (isDone(node) !== wasDone) {
    for (const consumer of consumersOf(state, id)) {
      state.index.unmet.set(consumer, (state.index.unmet.get(consumer) ?? 0) + (wasDone ? 1 : -1));
      offer(state, nodeOf(state, consumer));
    }
  }
  offer(state, node);
  state.index.touched.nodes.add(id);
}
