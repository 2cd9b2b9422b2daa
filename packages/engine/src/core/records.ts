import { copyValue } from '../model/lazy-fields.ts';
import { byOrder } from '../model/records/effect.ts';
import { inOrder } from '../model/traverse.ts';
import type { EventOf } from './events.ts';
import { nodeOf, waveOf } from './graph.ts';
import { newInstance, specOf } from './instance.ts';
import { addInstances, addMutation, emptyIndex } from './run-index.ts';
import type { RunRecords, RunState, Touched } from './state.ts';

const byId = <T extends { id: string }>(records: T[]): Map<string, T> =>
  new Map(records.map((record) => [record.id, record]));

/** Rebuilds a run from its records, which it takes over. */
export function restore(records: RunRecords): RunState {
  const state: RunState = {
    workflow: records.workflow,
    input: null,
    head: records.head,
    nodes: new Map(),
    mutations: new Map(),
    escalations: byId(records.escalations),
    deadLetters: byId(records.deadLetters),
    warnings: byId(records.warnings),
    index: emptyIndex(records.workflow.nodes),
  };
  copyValue(records, 'input', state);
  addInstances(state, records.nodes);
  for (const mutation of records.mutations) addMutation(state, mutation);
  state.index.doomed = records.nodes
    .flatMap(({ effects = [] }) => effects.filter(({ doomed }) => doomed))
    .sort(byOrder);
  state.index.budgetEscalationId = records.escalations.find(
    ({ kind, status }) => kind === 'BUDGET' && status === 'OPEN',
  )?.id;
  return state;
}

export function recordsOf(state: RunState): RunRecords {
  return copyValue(state, 'input', {
    workflow: state.workflow,
    input: null,
    head: state.head,
    nodes: [...state.nodes.values()],
    mutations: [...state.mutations.values()],
    escalations: [...state.escalations.values()],
    deadLetters: [...state.deadLetters.values()],
    warnings: [...state.warnings.values()],
  });
}

export function takeTouched(state: RunState): Touched {
  const { touched, counts } = state.index;
  const take = <T>(ids: Set<string>, records: Map<string, T>): T[] => {
    if (ids.size === 0) return [];
    const taken = [...ids].map((id) => records.get(id)).filter((record) => record !== undefined);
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

export function initialState({ at, data }: EventOf<'RunStarted'>): RunState {
  const { id, workflow, input, title, startedBy, formerStarters, replayOf, prior = [] } = data;
  const state = restore({
    workflow,
    input,
    head: {
      id,
      status: 'EXECUTING',
      startedAt: at,
      title,
      startedBy,
      formerStarters,
      replayOf,
      ...(data.limit && { limit: data.limit, awaitsTurn: true }),
      rerun: data.rerun,
      budget: workflow.budget,
      spent: { usd: 0, tokens: 0 },
      spentOnRepairs: { usd: 0, tokens: 0 },
      pausedMs: 0,
      graphVersion: 0,
      effectCount: 0,
    },
    nodes: workflow.nodes.map((written, position) => newInstance(specOf(written, written.id), 'authored', position)),
    mutations: [],
    escalations: [],
    deadLetters: [],
    warnings: [],
  });
  for (const { id } of inOrder(workflow.nodes)) nodeOf(state, id).wave = waveOf(state, nodeOf(state, id));
  for (const earlier of prior) nodeOf(state, earlier.name).prior = earlier;
  state.index.touched.nodes = new Set(state.nodes.keys());
  return state;
}
