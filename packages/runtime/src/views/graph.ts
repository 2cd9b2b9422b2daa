import { type GraphChange, modelsOf, type NodeSpec } from '@reweave/engine';

export interface GraphNodeView {
  id: string;
  needs: string[];
  action: string;
  skill: string | null;
  models: string[];
  prompt: string | null;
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

export function graphNodeView(spec: NodeSpec): GraphNodeView {
  const { action, skill } = spec.method;
  return {
    id: spec.id,
    needs: spec.needs,
    action: action.type,
    skill: skill ?? null,
    models: modelsOf(action),
    prompt: action.type === 'llm' ? action.prompt : null,
    restatement: spec.restatement ?? null,
    role: spec.role?.type ?? null,
    helperOf: spec.role?.of ?? null,
    dropped: spec.dropped ?? false,
  };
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
