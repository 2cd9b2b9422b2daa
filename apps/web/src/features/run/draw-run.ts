import { type Definition, methodOf } from '../graph/definition.ts';
import type { DrawnNode } from '../graph/drawn-node.ts';
import { graphAt, makerOf } from '../graph/versions.ts';
import { stateIn } from './node-state.ts';
import type { Run } from './use-run.ts';

type Drawable = Pick<Run, 'nodes' | 'mutations' | 'escalations' | 'finishedAt' | 'standing'>;

function marker(written: Definition[], mutations: Run['mutations']): (node: Definition) => DrawnNode {
  const original = new Map(written.map((node) => [node.id, node]));
  const repaired = new Set(
    mutations
      .filter(({ type, helped, undoes }) => type !== 'ESCALATE_HUMAN' && helped && !undoes)
      .flatMap(({ nodeId, diff }) => (diff.after.length > 0 ? diff.after.map(({ id }) => id) : [nodeId])),
  );
  return (node) => {
    const was = original.get(node.id);
    const oldNeeds = new Set(was?.needs);
    return {
      id: node.id,
      needs: node.needs,
      caption: methodOf(node),
      repair: was ? (repaired.has(node.id) ? 'Repaired' : undefined) : 'Added',
      addedNeeds: node.needs.filter((need) => !oldNeeds.has(need)),
    };
  };
}

/** The nodes whose own failure the run suffers from: those that others blame, and those that fail with nobody to blame. */
function rootCauses({ nodes, escalations }: Drawable): Set<string | null> {
  const failed = nodes.filter(({ status, interrupted }) => status === 'FAILED' && !interrupted).map(({ id }) => id);
  const escalated = escalations
    .filter(({ kind, status }) => kind === 'FAILURE' && status === 'OPEN')
    .map(({ nodeId }) => nodeId);
  return new Set([...failed, ...escalated, ...nodes.map(({ knockOnOf }) => knockOnOf)]);
}

/** The graph as it is now, or as it was at an earlier version. */
export function drawRun(run: Drawable, version?: number): DrawnNode[] {
  const current = run.nodes.map(({ definition }) => definition);
  const written = graphAt(current, run.mutations, 0);
  if (version !== undefined) {
    const maker = makerOf(run.mutations, version);
    const soFar = run.mutations.slice(0, maker ? run.mutations.indexOf(maker) + 1 : 0);
    return graphAt(current, run.mutations, version).map(marker(written, soFar));
  }
  const mark = marker(written, run.mutations);
  const roots = rootCauses(run);
  const stateOf = stateIn(run);
  return run.nodes.map((node) => {
    const { id, definition, model, knockOnOf } = node;
    const drawn = mark(definition);
    const isDone = node.status === 'COMPLETED' || node.status === 'SKIPPED';
    return {
      ...drawn,
      caption: methodOf(definition, model),
      // A repair that helped once says nothing of a node that has failed again, or is being redone.
      repair: drawn.repair === 'Repaired' && !isDone ? undefined : drawn.repair,
      status: stateOf(node),
      cause: knockOnOf ? 'Knock-on' : roots.has(id) ? 'Root cause' : undefined,
    };
  });
}
