import { consumersOf, isDone, needsOf, prerequisitesOf } from '../../core/graph.ts';
import type { RunState } from '../../core/state.ts';
import { isDeepEqual } from '../../model/equal.ts';
import type { GraphChange } from '../../model/records/mutation.ts';
import { reaches } from '../../model/traverse.ts';
import { named } from '../../model/words.ts';
import type { NodeSpec } from '../../model/workflow.ts';
import { GraphEdit } from './graph-edit.ts';

export function addedBy({ before, after }: GraphChange): NodeSpec[] {
  return after.filter(({ id }) => !before.some((spec) => spec.id === id));
}

export function removedBy({ before, after }: GraphChange): NodeSpec[] {
  return before.filter(({ id }) => !after.some((spec) => spec.id === id));
}

export function alteredBy({ before, after }: GraphChange): NodeSpec[] {
  return after.filter(({ id }) => before.some((spec) => spec.id === id));
}

/** The node's definition once the changes are made, if they alter it. */
export function specAfter(changes: GraphChange[], nodeId: string): NodeSpec | undefined {
  return changes.flatMap(alteredBy).findLast(({ id }) => id === nodeId);
}

export function outgrows(state: RunState, changes: GraphChange[]): boolean {
  const growth = changes.reduce((sum, { before, after }) => sum + after.length - before.length, 0);
  return growth > 0 && state.index.counts.nodes + growth > state.workflow.policy.maxNodes;
}

function edgeRefusal(edit: GraphEdit, change: GraphChange, upstream: (id: string) => string[]): string | undefined {
  for (const { id, needs } of change.after) {
    const had = new Set(change.before.find((spec) => spec.id === id)?.needs);
    if (new Set(needs).size < needs.length) return `${named(id)} already has that input.`;
    for (const need of needs.filter((other) => !had.has(other))) {
      if (!edit.find(need)) return `The graph has no node ${named(need)}.`;
      if (reaches(need, id, upstream)) return `An edge from ${named(need)} to ${named(id)} would close a cycle.`;
    }
  }
  return undefined;
}

/** Why these changes would not leave a sound graph, if they would not. */
export function graphRefusal(state: RunState, changes: GraphChange[]): string | undefined {
  const edit = new GraphEdit(state);
  const touched = changes.flatMap(({ after }) => after.map(({ id }) => id));
  // Nothing that is done lies downstream of a node with no output, so then a search for a cycle can stop at done nodes.
  const canStop = touched.every((id) => state.nodes.get(id)?.output === undefined);
  const implied = (id: string): string[] => prerequisitesOf(state, id).slice(needsOf(state, id).length);
  const upstream = (id: string): string[] =>
    canStop && isDone(state.nodes.get(id)) ? [] : [...(edit.find(id)?.needs ?? []), ...implied(id)];
  for (const change of changes) {
    const outdated =
      change.before.find((spec) => !isDeepEqual(edit.find(spec.id), spec)) ??
      addedBy(change).find(({ id }) => state.nodes.has(id));
    if (outdated) return `${named(outdated.id)} has changed since this was worked out.`;
    const agent = change.after.find(({ role, method }) => role && method.action.type === 'agent');
    if (agent) return `${named(agent.id)} is a helper, which cannot be a model with tools.`;
    edit.record(change.type, change.summary, change.before, change.after);
    const refusal = edgeRefusal(edit, change, upstream);
    if (refusal) return refusal;
    for (const { id } of removedBy(change)) {
      const consumer = [...consumersOf(state, id), ...touched].find((other) => edit.find(other)?.needs.includes(id));
      if (consumer) return `${named(consumer)} still needs ${named(id)}.`;
    }
  }
  if (outgrows(state, changes)) return `The graph may not grow past ${state.workflow.policy.maxNodes} nodes.`;
  return undefined;
}
