import { type Action, type GraphChange, modelsOf, type NodeSpec, stringifyJson, type Workflow } from '@reweave/engine';
import { parentIdOf } from './paths.ts';

export interface GraphNodeView {
  id: string;
  needs: string[];
  needsAny: string[];
  parent: string | null;
  if: string | null;
  each: string | null;
  until: string | null;
  maxRounds: number | null;
  workflow: string | null;
  event: string | null;
  action: string;
  skill: string | null;
  models: string[];
  prompt: string | null;
  tools: string[];
  maxTurns: number | null;
  restatement: string | null;
  role: string | null;
  helperOf: string | null;
  dropped: boolean;
}

export interface GraphDiffView {
  before: GraphNodeView[];
  after: GraphNodeView[];
}

type Diff = Pick<GraphChange, 'before' | 'after'>;

/** A node as written, and then the one that it runs for each item or round, down to the one that does the work. */
function layersOf(spec: NodeSpec): NodeSpec[] {
  const { type } = spec.method.action;
  const [body] = type === 'each' || type === 'repeat' ? (spec.inner ?? []) : [];
  return body ? [spec, ...layersOf(body)] : [spec];
}

export function graphNodeView(spec: NodeSpec): GraphNodeView {
  const layers = layersOf(spec);
  const { action, skill } = (layers.at(-1) ?? spec).method;
  const actions: Action[] = layers.map(({ method }) => method.action);
  const items = actions.find((one) => one.type === 'each')?.items ?? null;
  const repeat = actions.find((one) => one.type === 'repeat');
  return {
    id: spec.id,
    needs: spec.needs,
    needsAny: spec.needsAny ?? [],
    parent: parentIdOf(spec.id) ?? null,
    if: spec.if ?? null,
    each: items === null || typeof items === 'string' ? items : stringifyJson(items),
    until: repeat?.until ?? null,
    maxRounds: repeat?.max ?? null,
    workflow: action.type === 'workflow' ? action.name : null,
    event: action.type === 'wait' ? action.event : null,
    action: action.type,
    skill: skill ?? null,
    models: modelsOf(action),
    prompt: 'prompt' in action ? action.prompt : null,
    tools: action.type === 'agent' ? action.tools : [],
    maxTurns: action.type === 'agent' ? action.maxTurns : null,
    restatement: spec.restatement ?? null,
    role: spec.role?.type ?? null,
    helperOf: spec.role?.of ?? null,
    dropped: spec.dropped ?? false,
  };
}

/** Every node as written under its definition id, each followed by those inside it or in the file that it runs. */
export function* writtenGraph(workflow: Workflow, nodes = workflow.nodes, prefix = ''): Generator<GraphNodeView> {
  const beside = (names: string[] = []): string[] => names.map((name) => prefix + name);
  for (const node of nodes) {
    const id = prefix + node.id;
    const view = graphNodeView({ ...node, id, needs: beside(node.needs), needsAny: beside(node.needsAny) });
    yield view;
    const inner = view.workflow === null ? layersOf(node).at(-1)?.inner : workflow.files?.[view.workflow]?.nodes;
    yield* writtenGraph(workflow, inner ?? [], `${id}/`);
  }
}

/** The nodes once these changes are made, in turn. A node that is replaced keeps its place. */
export function applyDiffs(nodes: NodeSpec[], changes: Diff[]): NodeSpec[] {
  const graph = new Map(nodes.map((node) => [node.id, node]));
  for (const { before, after } of changes) {
    const kept = new Set(after.map(({ id }) => id));
    for (const { id } of before) if (!kept.has(id)) graph.delete(id);
    for (const node of after) graph.set(node.id, node);
  }
  return [...graph.values()];
}

/** Several changes as one: each node as the first change found it, and as the last left it. */
export function graphDiffView(changes: Diff[]): GraphDiffView {
  const found = new Map<string, NodeSpec | undefined>();
  for (const { before, after } of changes) {
    for (const node of before) if (!found.has(node.id)) found.set(node.id, node);
    for (const { id } of after) if (!found.has(id)) found.set(id, undefined);
  }
  const before = [...found.values()].filter((node) => node !== undefined);
  return { before: before.map(graphNodeView), after: applyDiffs(before, changes).map(graphNodeView) };
}
