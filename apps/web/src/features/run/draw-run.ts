import { groupBy } from '../../lib/collections.ts';
import { SKIP_REASONS } from '../../words/labels.ts';
import { type GraphNodeData, methodOf } from '../graph/definition.ts';
import { type DrawnNode, drawDefinition } from '../graph/drawn-node.ts';
import { graphAt, makerOf } from '../graph/versions.ts';
import { stateIn } from './node-state.ts';
import type { Outline } from './use-outline.ts';
import type { Run } from './use-run.ts';

type Drawable = Pick<Run, 'nodes' | 'mutations' | 'escalations' | 'finishedAt' | 'standing'>;

function marker(written: GraphNodeData[], mutations: Run['mutations']): (node: GraphNodeData) => DrawnNode {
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
      ...drawDefinition(node),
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

function captionOf({ definition, model, skipReason, index, round }: Run['nodes'][number]): string {
  if (skipReason) return SKIP_REASONS[skipReason];
  const place = round ? `Round ${round} · ` : typeof index === 'number' ? `Item ${index} · ` : '';
  return place + methodOf(definition, model);
}

/** Each round follows the one before it, which it does not name as a need. */
function roundsBefore(nodes: Run['nodes']): Map<string, string> {
  const rounds = nodes.filter(({ round }) => round);
  return new Map(
    [...groupBy(rounds, ({ definition }) => definition.parent).values()].flatMap((loop) =>
      loop.slice(1).map(({ id }, place) => [id, loop[place]?.id ?? id] as const),
    ),
  );
}

/** The API calls a node running for as long as it has nodes inside it. If all of those wait, so does it. */
function restContainers(nodes: DrawnNode[]): DrawnNode[] {
  // A turn is over once its model has replied. It is the agent that waits for the calls.
  const agents = new Map(nodes.flatMap(({ id, action, parent }) => (action === 'turn' ? [[id, parent]] : [])));
  const inside = groupBy(nodes, ({ parent }) => agents.get(parent ?? '') ?? parent);
  // Inner nodes come after the one that holds them.
  for (const node of nodes.toReversed()) {
    const states = new Set(inside.get(node.id)?.map(({ status }) => status));
    const isBusy = node.progress?.running || states.has('RUNNING') || states.has('VERIFYING') || states.has('RETRYING');
    if (node.status !== 'RUNNING' || isBusy) continue;
    if (states.has('WAITING') || states.has('FAILED')) node.status = 'WAITING';
    else if (states.has('ASLEEP')) node.status = 'ASLEEP';
  }
  return nodes;
}

/** The graph as it is now, or as it was at an earlier version. */
export function drawRun(run: Drawable, version?: number, outline?: Outline): DrawnNode[] {
  const nodes = [...run.nodes, ...(outline?.nodes ?? [])];
  const current = nodes.map(({ definition }) => definition);
  const written = graphAt(current, run.mutations, 0);
  if (version !== undefined) {
    const maker = makerOf(run.mutations, version);
    const soFar = run.mutations.slice(0, maker ? run.mutations.indexOf(maker) + 1 : 0);
    return graphAt(current, run.mutations, version).map(marker(written, soFar));
  }
  const mark = marker(written, run.mutations);
  const roots = rootCauses({ ...run, nodes });
  const stateOf = stateIn(run);
  const before = roundsBefore(nodes);
  const progress = new Map(outline?.loops.map((loop) => [loop.nodeId, loop]));
  return restContainers(
    nodes.map((node): DrawnNode => {
      const { id, definition, knockOnOf, skipReason } = node;
      const drawn = mark(definition);
      const isMended = node.status === 'COMPLETED' || skipReason === 'DROPPED';
      return {
        ...drawn,
        needs: drawn.needs.concat(before.get(id) ?? []),
        caption: captionOf(node),
        // A repair that helped once says nothing of a node that has failed again, is being redone, or no longer applies.
        repair: drawn.repair === 'Repaired' && !isMended ? undefined : drawn.repair,
        status: stateOf(node),
        cause: knockOnOf ? 'Knock-on' : roots.has(id) ? 'Root cause' : undefined,
        progress: progress.get(id),
      };
    }),
  );
}
