import { isPerformed } from '../model/action.ts';
import { stringifyJson } from '../model/json.ts';
import type { Effect } from '../model/records/effect.ts';
import type { Mutation } from '../model/records/mutation.ts';
import type { NodeSpec } from '../model/workflow.ts';
import { consumersOf, findDefinition, isDone, isSmallPart, nodeOf, parentOf, spendsMoney } from './graph.ts';
import type { Instance } from './instance.ts';
import { canHaveTurn, countBusy, laneOf } from './lanes.ts';
import { flightOf, isDormant, moveTo, retryAtOf, type Wait, waitOf } from './phase.ts';
import { ReadyQueue } from './ready-queue.ts';
import type { RunState } from './state.ts';

/** Where an instance comes from in the workflow. Helpers have their owner's. */
export interface Definition {
  written: NodeSpec;
  /** The key in the workflow's `files` that it is written in, if not in the workflow itself. */
  file?: string;
  /** How many parents it has. */
  depth: number;
}

export interface Children {
  /** All that are in the graph, dormant ones and helpers too. */
  ids: Set<string>;
  /** Those that have left it. What they did may still stand. */
  removed: Set<string>;
  /** Those that its parent has opened, less helpers. */
  open: number;
  /** Those that are neither dormant nor settled. */
  unsettled: number;
  /** The actions inside it, at any depth, that have a fresh result. */
  fresh: number;
  /** The items that have something under way, and how much each has. Kept only under a `concurrency`. */
  busy: Map<string, number>;
}

/** What follows from a run's records, kept current so that no step has to scan the graph. It is never stored. */
export interface RunIndex {
  /** The workflow's own nodes, as written. */
  authored: Map<string, NodeSpec>;
  definitions: Map<string, Definition>;
  consumers: Map<string, Set<string>>;
  children: Map<string, Children>;
  /** The instances that are done or skipped, with all inside them. */
  settled: Set<string>;
  /** How many of each instance's needs are not settled. */
  unmet: Map<string, number>;
  /** It may hold instances that are no longer ready. */
  ready: ReadyQueue;
  counts: Record<keyof typeof COUNTED, number>;
  /** The instances that have a command out. */
  flying: Set<string>;
  /** The instances that wait for an event, by `listenerKey`, oldest first. */
  listeners: Map<string, Set<string>>;
  takenEvents: Set<string>;
  /** The size of all outputs together. */
  bytes: number;
  /** When it has asked to be woken for the end of its time budget. */
  timeEndsAt?: number;
  /** The work trees of the instances in flight. */
  busyTrees: Set<string>;
  /** The effects whose undo is due, the next one last. */
  doomed: Effect[];
  undoing?: Effect;
  /** The id of the latest mutation that dropped each instance. */
  drops: Map<string, string>;
  /** The open escalation about the budget. */
  budgetEscalationId?: string;
  touched: Record<'nodes' | 'mutations' | 'escalations' | 'deadLetters' | 'warnings', Set<string>>;
}

/** A run that sits out a back-off of up to this long still counts as executing. */
const BRIEF_MS = 5000;

const isOut = (node: Instance): boolean => node.unwanted !== undefined || flightOf(node) !== undefined;
const waitsOn = (node: Instance, ...types: Wait['type'][]): boolean =>
  !node.removed && node.phase.type === 'Waiting' && types.includes(node.phase.on.type);

function isBrieflyAway(node: Instance): boolean {
  const wait = waitOf(node);
  return (
    !node.removed && wait?.type === 'timer' && retryAtOf(node) !== undefined && wait.until - wait.since <= BRIEF_MS
  );
}

function isFreshAction({ spec, phase, kept }: Instance): boolean {
  return isPerformed(spec.method.action) && phase.type === 'Done' && !kept;
}

/** Whether it, or an action inside it, has a result that was not kept from before. */
export function hasFreshResult({ index }: RunState, node: Instance): boolean {
  return isFreshAction(node) || (index.children.get(node.spec.id)?.fresh ?? 0) > 0;
}

const COUNTED = {
  nodes: (node) => !node.removed,
  done: isDone,
  waiting: (node) => waitsOn(node, 'person', 'breaker'),
  retrying: (node) =>
    !node.removed && (retryAtOf(node) !== undefined || (!!node.climb && node.phase.type === 'Running')),
  /** Those that something other than a person will wake. */
  sleeping: (node) =>
    waitsOn(node, 'timer', 'event', 'task') || (waitsOn(node, 'children') && waitOf(node)?.until !== undefined),
  backOffs: isBrieflyAway,
  flights: isOut,
  tasks: (node) => waitsOn(node, 'task'),
  listening: (node) => waitsOn(node, 'event'),
  unwantedFlights: (node) => node.unwanted !== undefined,
  gateFlights: (node) => node.phase.type === 'Gating',
  modelFlights: (node) => isOut(node) && spendsMoney(node.spec),
  smallPartFlights: (node) => isSmallPart(node.spec) && isOut(node),
  doneParts: (node) => node.spec.role?.type === 'part' && isDone(node),
  failedParts: (node) =>
    node.spec.role?.type === 'part' && !node.removed && node.phase.type === 'Ready' && node.phase.resume === 'ladder',
} satisfies Record<string, (node: Instance) => boolean>;

const COUNTERS = Object.entries(COUNTED) as [keyof typeof COUNTED, (node: Instance) => boolean][];

export function emptyIndex(authored: NodeSpec[]): RunIndex {
  return {
    authored: new Map(authored.map((spec) => [spec.id, spec])),
    definitions: new Map(),
    consumers: new Map(),
    children: new Map(),
    settled: new Set(),
    unmet: new Map(),
    ready: new ReadyQueue(),
    counts: Object.fromEntries(COUNTERS.map(([name]) => [name, 0])) as RunIndex['counts'],
    flying: new Set(),
    listeners: new Map(),
    takenEvents: new Set(),
    bytes: 0,
    busyTrees: new Set(),
    doomed: [],
    drops: new Map(),
    touched: {
      nodes: new Set(),
      mutations: new Set(),
      escalations: new Set(),
      deadLetters: new Set(),
      warnings: new Set(),
    },
  };
}

export function listenerKey(name: string, key?: string): string {
  return stringifyJson([name, key]);
}

export function childrenIn({ index }: RunState, parent: string): Children {
  const children = index.children.get(parent) ?? {
    ids: new Set(),
    removed: new Set(),
    open: 0,
    unsettled: 0,
    fresh: 0,
    busy: new Map(),
  };
  index.children.set(parent, children);
  return children;
}

function toggle(set: Set<string>, id: string, sign: 1 | -1): void {
  if (sign > 0) set.add(id);
  else set.delete(id);
}

/** Adds what the instance counts for as it is now, or takes that out. */
function tally(state: RunState, node: Instance, sign: 1 | -1): void {
  const { index } = state;
  const { id, method } = node.spec;
  for (const [name, counts] of COUNTERS) if (counts(node)) index.counts[name] += sign;
  index.bytes += sign * (node.bytes ?? 0);
  if (node.eventIds) for (const eventId of node.eventIds) toggle(index.takenEvents, eventId, sign);
  if (isOut(node)) toggle(index.flying, id, sign);
  if (isOut(node) && method.snapshot) toggle(index.busyTrees, method.snapshot, sign);
  const wait = node.removed ? undefined : waitOf(node);
  if (wait?.type === 'event') {
    const key = listenerKey(wait.name, wait.key);
    const listeners = index.listeners.get(key) ?? new Set();
    toggle(listeners, id, sign);
    index.listeners.set(key, listeners);
  }
  if (node.parent === undefined) return;
  if (isOut(node) || waitsOn(node, 'timer', 'event')) countBusy(state, node, sign);
  if (node.removed || isDormant(node)) return;
  const children = childrenIn(state, node.parent);
  if (node.origin !== 'repair') children.open += sign;
  if (!index.settled.has(id)) children.unsettled += sign;
  if (!isFreshAction(node)) return;
  for (let outer = parentOf(state, node); outer; outer = parentOf(state, outer))
    childrenIn(state, outer.spec.id).fresh += sign;
}

/** Keeps `Blocked` and `Ready` true to its needs, and queues it if it can have a turn. */
function offer(state: RunState, node: Instance): void {
  const { phase } = node;
  const isMet = state.index.unmet.get(node.spec.id) === 0;
  if ((phase.type === 'Blocked' && isMet && !phase.dormant) || (phase.type === 'Ready' && !isMet)) {
    const wasFailedPart = COUNTED.failedParts(node);
    moveTo(node, { type: isMet ? 'Ready' : 'Blocked', resume: phase.resume });
    state.index.counts.failedParts += Number(COUNTED.failedParts(node)) - Number(wasFailedPart);
    state.index.touched.nodes.add(node.spec.id);
  }
  if (canHaveTurn(state, node)) state.index.ready.add(laneOf(state, node), node.spec.id, node.origin === 'repair');
}

/** Passes a change in whether it is settled on to its consumers and its parent, and so on outwards. */
function propagate(state: RunState, node: Instance): void {
  const { settled, unmet, children } = state.index;
  const { id } = node.spec;
  const isSettled = isDone(node) && !children.get(id)?.unsettled;
  if (isSettled !== settled.has(id)) {
    const sign = isSettled ? 1 : -1;
    toggle(settled, id, sign);
    for (const consumer of consumersOf(state, id)) {
      unmet.set(consumer, (unmet.get(consumer) ?? 0) - sign);
      offer(state, nodeOf(state, consumer));
    }
    if (node.parent !== undefined && !node.removed && !isDormant(node))
      childrenIn(state, node.parent).unsettled -= sign;
  }
  offer(state, node);
  if (node.parent !== undefined) propagate(state, nodeOf(state, node.parent));
}

function link(state: RunState, { spec, parent, removed }: Instance): void {
  const { consumers, unmet, settled } = state.index;
  if (parent !== undefined) {
    const children = childrenIn(state, parent);
    toggle(children.ids, spec.id, removed ? -1 : 1);
    toggle(children.removed, spec.id, removed ? 1 : -1);
  }
  if (removed) return;
  for (const need of spec.needs) consumers.set(need, (consumers.get(need) ?? new Set<string>()).add(spec.id));
  unmet.set(spec.id, spec.needs.filter((need) => !settled.has(need)).length);
}

/** Enters instances into the run, each after its parent. */
export function addInstances(state: RunState, nodes: Instance[]): void {
  for (const node of nodes) {
    state.nodes.set(node.spec.id, node);
    if (node.origin !== 'repair') state.index.definitions.set(node.spec.id, findDefinition(state, node));
  }
  for (const node of nodes) {
    link(state, node);
    tally(state, node, 1);
  }
  // Children first, as a parent is settled only with them. Then all in their order, which is that of the queue.
  for (const node of nodes.toReversed()) if (isDone(node)) propagate(state, node);
  for (const node of nodes) propagate(state, node);
}

/** Enters a mutation into the run. They must come in the order in which they were made. */
export function addMutation({ mutations, index }: RunState, mutation: Mutation): void {
  mutations.set(mutation.id, mutation);
  if (mutation.type !== 'REMOVE_NODE') return;
  for (const { id, dropped } of mutation.after) if (dropped) index.drops.set(id, mutation.id);
}

/** The one way to alter an instance, as it keeps the index true. */
export function changeNode(state: RunState, id: string, change: (node: Instance) => void): void {
  const node = nodeOf(state, id);
  const { spec, removed } = node;
  tally(state, node, -1);
  change(node);
  tally(state, node, 1);
  if (node.spec !== spec || node.removed !== removed) {
    for (const need of spec.needs) state.index.consumers.get(need)?.delete(id);
    link(state, node);
  }
  propagate(state, node);
  state.index.touched.nodes.add(id);
}
