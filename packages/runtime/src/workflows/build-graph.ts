import { findCycle, type NodeSpec } from '@reweave/engine';
import type { FieldPath } from '../files/problems.ts';
import { isMapping } from '../files/spelled.ts';
import { quote, suggest } from '../files/wording.ts';
import { withoutAbsent } from '../values/json-values.ts';
import { inLoops } from './build-flow.ts';
import { buildBody } from './build-node.ts';
import { checkControl } from './check-conditions.ts';
import { checkTemplates } from './check-templates.ts';
import { type Readable, readableWithNeeds, withinLoops } from './readable.ts';
import type { Reading } from './reading.ts';
import { type NodeFile, nodeFile } from './workflow-file.ts';

const NAME = /^[\p{L}\p{M}\p{N}_.-]{1,200}$/u;
const LONGEST_CYCLE_SHOWN = 30;
const DEEPEST_GRAPH = 20;

/** A file's nodes, or those inside one node, and what forms their output. */
type GraphFile = Pick<NodeFile, 'output'> & { nodes?: unknown };

export function entriesOf(value: unknown): [string, unknown][] {
  return isMapping(value) ? Object.entries(value) : [];
}

export function checkName(name: string, at: FieldPath, { problems }: Reading): void {
  if (!NAME.test(name))
    problems.add(at, `${quote(name)} cannot be a name. Use up to 200 letters, digits, _, - and dots.`);
}

/** `owner` leads to what has the `nodes`, and `around` is what they can read from there. */
export function buildGraph(graph: GraphFile, owner: FieldPath, around: Readable, reading: Reading): NodeSpec[] {
  const at = [...owner, 'nodes'];
  const entries = entriesOf(graph.nodes);
  checkSize(entries.length, at, reading);
  const parsed = new Map(
    entries.map(([id, value]) => {
      checkName(id, [...at, id], reading);
      return [id, reading.problems.parse(nodeFile, value ?? {}, [...at, id])];
    }),
  );
  const inside: Readable = { ...around, graphs: [parsed, ...around.graphs] };
  const nodes = [...parsed].flatMap(
    ([id, written]) => (written && buildNode(id, written, [...at, id], inside, reading)) ?? [],
  );
  const cycle = findCycle(nodes);
  if (cycle) reading.problems.add([...at, cycle[0] ?? '', 'needs'], describeCycle(cycle));
  checkTemplates(graph.output, [...owner, 'output'], readableWithNeeds(inside, [...parsed.keys()]), reading);
  return nodes;
}

function checkSize(added: number, at: FieldPath, reading: Reading): void {
  const { problems, settings } = reading;
  reading.nodeCount += added;
  if (added === 0 && !problems.any) problems.add(at, 'A workflow needs at least one node under "nodes:".');
  const excess =
    reading.nodeCount > settings.limits.nodes
      ? `${reading.nodeCount} nodes are over the limit of ${settings.limits.nodes} (the setting limits.nodes).`
      : at.length > 2 * DEEPEST_GRAPH && `Graphs are nested past the limit of ${DEEPEST_GRAPH}.`;
  if (!excess) return;
  problems.add(at, excess);
  throw problems.toError('LIMIT_EXCEEDED');
}

function buildNode(
  id: string,
  written: NodeFile,
  at: FieldPath,
  graph: Readable,
  reading: Reading,
): NodeSpec | undefined {
  const needs = [...new Set([...(written.needs ?? []), ...(written.needsAny ?? [])])];
  checkNeeds(written, at, graph, reading);
  if (written.concurrency !== undefined && written.each === undefined)
    reading.problems.add([...at, 'concurrency'], 'concurrency limits the items of each. Add each, or remove this.');
  if (written.output !== undefined && !written.nodes)
    reading.problems.add([...at, 'output'], 'output forms the output of inner nodes. Add nodes, or remove this.');

  const outside = readableWithNeeds(graph, needs);
  const inside = withinLoops(outside, written);
  checkControl(written, at, { outside, inside }, reading);
  const body = buildBody(id, written, at, inside, reading);
  const inner = written.nodes && buildGraph(written, at, inside, reading);
  if (!body) return undefined;
  const needsAny = written.needsAny?.length ? [...new Set(written.needsAny)] : undefined;
  return withoutAbsent({ ...inLoops(inner ? { ...body, inner } : body, written), needs, needsAny, if: written.if });
}

function checkNeeds(written: NodeFile, at: FieldPath, graph: Readable, { problems }: Reading): void {
  const [beside] = graph.graphs;
  for (const field of ['needs', 'needsAny'] as const) {
    for (const [index, need] of (written[field] ?? []).entries()) {
      if (!beside?.has(need)) problems.add([...at, field, index], () => unknownNeed(need, graph));
    }
  }
  const any = new Set(written.needsAny);
  const twice = written.needs?.find((need) => any.has(need));
  if (twice) problems.add([...at, 'needsAny'], `${quote(twice)} is in both needs and needsAny. Keep it in one.`);
}

function unknownNeed(need: string, { graphs }: Readable): string {
  if (graphs.some((graph) => graph.has(need)))
    return `${quote(need)} is outside this graph. Put it in the needs of the node around, which inner nodes see too.`;
  const hint = need.includes(',')
    ? ' Put several needs in brackets, as in [a, b].'
    : suggest(need, graphs[0]?.keys() ?? []);
  return `Unknown node ${quote(need)}.${hint}`;
}

function describeCycle(cycle: string[]): string {
  const ids = [...new Set(cycle)];
  const shown = ids.length > LONGEST_CYCLE_SHOWN ? [...ids.slice(0, LONGEST_CYCLE_SHOWN), '…'] : ids;
  return `The needs form a cycle: ${[...shown, ids[0]].join(' → ')}. Remove one of them.`;
}
