// What a step reads of its context. The renderer says what each template reads, and the rest follows from the graph.
import { consumersOf, definitionOf, fileOf, parentOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { jobOf } from '../../core/job.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import { localNameOf } from '../../model/ids.ts';
import type { Path, Renderer } from '../../model/job.ts';
import type { Json, JsonObject } from '../../model/json.ts';
import { allNodes, type NodeSpec } from '../../model/workflow.ts';

export type Reader = Pick<Turn, 'state' | 'render'>;

export function valueAt(value: unknown, path: Path): Json | undefined {
  const step = (holder: unknown, key: string): unknown =>
    typeof holder === 'object' && holder !== null && Object.hasOwn(holder, key)
      ? (holder as JsonObject)[key]
      : undefined;
  return path.reduce(step, value) as Json | undefined;
}

/** Each value that holds no other, with the path to it. */
export function* leavesOf(value: unknown, path: Path = []): Generator<[Path, Json | undefined]> {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  if (entries.length === 0) yield [path, value as Json | undefined];
  for (const [key, inner] of entries) yield* leavesOf(inner, [...path, key]);
}

/** A path as a template writes it. */
export function formatPath(path: Path): string {
  return path.map((key, at) => (/^\d*$/.test(key) ? `[${key}]` : at > 0 ? `.${key}` : key)).join('');
}

export function pathsReadBy(render: Renderer, templates: unknown): Path[] {
  return [...leavesOf(templates)].flatMap(([, leaf]) =>
    typeof leaf === 'string' ? render.reads(leaf).map(({ path }) => path) : [],
  );
}

/** The templates of its `with`. */
export function argumentTemplatesOf({ method, with: own }: NodeSpec): JsonObject {
  return { ...method.with, ...own };
}

/** What its templates can read, in the form in which it is stored. */
export function storedContextOf({ state, render }: Reader, node: Instance): JsonObject {
  const job = jobOf(state, node);
  const { input = state.input, needs, item = null, previous = null, edits } = job;
  const rendered = render.value(argumentTemplatesOf(node.spec), job);
  const given = { ...('value' in rendered && (rendered.value as JsonObject)), ...edits };
  return { input, needs, item, previous, with: given, vars: fileOf(state, node.spec.id).vars ?? {} };
}

/** What code is handed beside its arguments. Of that, a function is known to have looked only at its `reads`. */
export function pathsGivenTo({ spec, reads }: Instance): Path[] {
  const { type } = spec.method.action;
  if (type !== 'call' && type !== 'run' && type !== 'worker') return [];
  const ofTheRun = (name: 'input' | 'needs'): Path[] =>
    reads ? (reads[name] ?? []).map((key) => [name, key]) : [[name]];
  return [...ofTheRun('needs'), ...ofTheRun('input'), ['item'], ['previous']];
}

function pathsInNode(render: Renderer, node: NodeSpec): Path[] {
  const { method, if: condition, approve } = node;
  const { action } = method;
  const conditions = [condition, approve?.if].flatMap((one) => (one ? render.conditionReads(one) : []));
  const own = [...conditions, ...pathsReadBy(render, [method, node.with, node.env, node.check, approve?.title])];
  const [list] = action.type === 'each' && typeof action.items === 'string' ? render.reads(action.items) : [];
  if (!list?.isCopy) return own;
  const ofItems = (node.inner ?? []).flatMap((inner) => pathsInNode(render, inner)).filter(([name]) => name === 'item');
  return [...own, ...[['item'], ...ofItems].map(([, ...rest]) => [...list.path, '', ...rest])];
}

function outputTemplateAround(state: RunState, node: Instance): Json | undefined {
  const action = parentOf(state, node)?.spec.method.action;
  if (!action || action.type === 'workflow') return fileOf(state, node.spec.id).output;
  return action.type === 'group' ? action.output : undefined;
}

/** The fields of the node's output that templates read. `lines[].sku` is a field of each element of a list. */
export function fieldsReadFrom({ state, render }: Reader, node: Instance): string[] {
  const { id } = node.spec;
  const consumers = [...consumersOf(state, id)].map((consumer) => definitionOf(state, consumer).written);
  const paths = [
    ...[...allNodes(consumers)].flatMap((consumer) => pathsInNode(render, consumer)),
    ...pathsReadBy(render, outputTemplateAround(state, node)),
  ];
  const own = paths.filter(([name, key, field]) => name === 'needs' && key === localNameOf(id) && field !== undefined);
  return [...new Set(own.map((path) => formatPath(path.slice(2))))];
}
