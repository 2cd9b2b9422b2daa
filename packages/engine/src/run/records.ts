import { inOrder } from '../graph/traverse.ts';
import type { NodeSpec } from '../graph/workflow.ts';
import { byOrder } from '../saga/effect.ts';
import type { EventOf } from './events.ts';
import { emptyIndex, indexNode, nodeOf } from './run-index.ts';
import type { NodeState, RunRecords, RunState, Touched } from './state.ts';

const byId = <T extends { id: string }>(records: T[]): Map<string, T> =>
  new Map(records.map((record) => [record.id, record]));

/** Rebuilds a run from its records, which it takes over. */
export function restore(records: RunRecords): RunState {
  const state: RunState = {
    workflow: records.workflow,
    input: records.input,
    head: records.head,
    nodes: new Map(records.nodes.map((node) => [node.spec.id, node])),
    mutations: byId(records.mutations),
    escalations: byId(records.escalations),
    deadLetters: byId(records.deadLetters),
    warnings: byId(records.warnings),
    index: emptyIndex(records.workflow.nodes),
  };
  for (const node of records.nodes) indexNode(state, node);
  state.index.doomed = records.nodes
    .flatMap(({ effects = [] }) => effects.filter(({ doomed }) => doomed))
    .sort(byOrder);
  state.index.budgetEscalationId = records.escalations.find(
    ({ kind, status }) => kind === 'BUDGET' && status === 'OPEN',
  )?.id;
  return state;
}

export function recordsOf(state: RunState): RunRecords {
  return {
    workflow: state.workflow,
    input: state.input,
    head: state.head,
    nodes: [...state.nodes.values()],
    mutations: [...state.mutations.values()],
    escalations: [...state.escalations.values()],
    deadLetters: [...state.deadLetters.values()],
    warnings: [...state.warnings.values()],
  };
}

export function takeTouched(state: RunState): Touched {
  const { touched, counts } = state.index;
  const take = <T>(ids: Set<string>, records: Map<string, T>): T[] => {
    if (ids.size === 0) return [];
    const taken = [...ids].flatMap((id) => records.get(id) ?? []);
    ids.clear();
    return taken;
  };
  return {
    nodes: take(touched.nodes, state.nodes),
    mutations: take(touched.mutations, state.mutations),
    escalations: take(touched.escalations, state.escalations),
    deadLetters: take(touched.deadLetters, state.deadLetters),
    warnings: take(touched.warnings, state.warnings),
    counts: { nodes: counts.nodes, done: counts.done, retrying: counts.retrying, waiting: counts.waiting },
  };
}

export function newNode(spec: NodeSpec, position: number): NodeState {
  return { spec, position, wave: 0, status: 'PENDING', attempts: [], tries: 0, runs: 0, generation: 0 };
}

export function waveOf(state: RunState, spec: NodeSpec): number {
  return spec.needs.reduce((wave, need) => Math.max(wave, (state.nodes.get(need)?.wave ?? -1) + 1), 0);
}

export function initialState({ at, data }: EventOf<'RunStarted'>): RunState {
  const { id, workflow, input, title, startedBy, replayOf, prior = [] } = data;
  const state = restore({
    workflow,
    input,
    head: {
      id,
      status: 'EXECUTING',
      startedAt: at,
      title,
      startedBy,
      replayOf,
      budget: workflow.budget,
      spent: { usd: 0, tokens: 0 },
      spentOnRepairs: { usd: 0, tokens: 0 },
      pausedMs: 0,
      graphVersion: 0,
      effectCount: 0,
    },
    nodes: workflow.nodes.map(newNode),
    mutations: [],
    escalations: [],
    deadLetters: [],
    warnings: [],
  });
  for (const spec of inOrder(workflow.nodes)) nodeOf(state, spec.id).wave = waveOf(state, spec);
  for (const earlier of prior) nodeOf(state, earlier.nodeId).prior = earlier;
  state.index.touched.nodes = new Set(state.nodes.keys());
  return state;
}
