// What a run would take from its workflow's current file, were some of its nodes redone on that.

import { definitionOf, isDone, lineOf, nodeOf } from '../../core/graph.ts';
import { type Instance, isWritten } from '../../core/instance.ts';
import { builtOn } from '../../core/invalidate.ts';
import type { RunState } from '../../core/state.ts';
import { hasChildren } from '../../model/action.ts';
import { isDeepEqual } from '../../model/equal.ts';
import { definitionIdOf, ownerIdOf } from '../../model/ids.ts';
import { stringifyJson } from '../../model/json.ts';
import { named } from '../../model/words.ts';
import { innerNodesOf, type NodeSpec, type Workflow } from '../../model/workflow.ts';

export interface Revision {
  /** The run's workflow with the new definitions of what is redone, and the file's vars, skills and models. */
  workflow: Workflow;
  /** The instances that are redone and would do something else than before. */
  changed: Instance[];
  /** Why the run's graph cannot take the new definitions, in a sentence. */
  obstacle?: string;
}

function fileIn(workflow: Workflow, file: string | undefined): Workflow | undefined {
  return file === undefined ? workflow : workflow.files?.[file];
}

function counterpartOf(state: RunState, current: Workflow, { spec }: Instance): NodeSpec | undefined {
  let graph = current.nodes;
  let found: NodeSpec | undefined;
  for (const node of [...lineOf(state, spec.id)].reverse()) {
    const { id } = definitionOf(state, node.spec.id).written;
    found = graph.find((other) => other.id === id);
    graph = found ? innerNodesOf(current, found) : [];
  }
  return found;
}

/** What must stay for the instances inside a node to be its own still. */
function shapeOf({ method: { action }, inner = [] }: NodeSpec): unknown {
  if (!hasChildren(action)) return null;
  return [action.type, action.type === 'workflow' && action.name, inner.map(({ id }) => id).sort()];
}

function obstacleAt(
  state: RunState,
  node: Instance,
  fresh: NodeSpec | undefined,
  redone: Set<Instance>,
): string | undefined {
  const { written } = definitionOf(state, node.spec.id);
  const id = named(definitionIdOf(node.spec.id));
  if (!fresh) return `${id} is no longer in the file.`;
  if (!isDeepEqual(shapeOf(written), shapeOf(fresh))) return `The steps inside ${id} are no longer the same ones.`;
  const isThere = (name: string): boolean => {
    const need = state.nodes.get(node.origin === 'child' ? `${node.parent}/${name}` : name);
    return need !== undefined && isDone(need) && !redone.has(need);
  };
  const lacking = fresh.needs.filter((name) => !written.needs.includes(name) && !isThere(name));
  return lacking.length > 0 ? `${id} now needs ${named(lacking)}, which this run cannot give it.` : undefined;
}

/** Whether the instance would do something else, with the vars and skills that it refers to. */
function differs(state: RunState, current: Workflow, node: Instance, fresh: NodeSpec): boolean {
  const { written, file } = definitionOf(state, node.spec.id);
  const meaningOf = (spec: NodeSpec, workflow: Workflow): unknown => {
    const text = stringifyJson({ ...spec, inner: undefined });
    const { vars = {}, skills = [] } = fileIn(workflow, file) ?? {};
    const read = text.includes('vars') ? Object.entries(vars).filter(([name]) => text.includes(name)) : [];
    const { action } = spec.method;
    const used = [...(spec.alternatives ?? []), ...(action.type === 'agent' ? action.tools : [])];
    return [text, read, skills.filter(({ name }) => used.includes(name))];
  };
  return node.outdated === true || !isDeepEqual(meaningOf(written, state.workflow), meaningOf(fresh, current));
}

function merged(old: Workflow, current: Workflow | undefined, fresh: Map<NodeSpec, NodeSpec>): Workflow {
  const among = (nodes: NodeSpec[]): NodeSpec[] =>
    nodes.map((node) => ({ ...(fresh.get(node) ?? node), ...(node.inner && { inner: among(node.inner) }) }));
  const united = <T>(before: T[], now: T[] = [], keyOf: (one: T) => string): T[] => [
    ...new Map([...before, ...now].map((one) => [keyOf(one), one])).values(),
  ];
  const files =
    old.files && Object.entries(old.files).map(([name, file]) => [name, merged(file, current?.files?.[name], fresh)]);
  const [oldIds, currentIds] = [old, current].map((file) => file?.nodes.map(({ id }) => id).sort());
  return {
    ...old,
    nodes: among(old.nodes),
    ...(current?.vars && { vars: { ...old.vars, ...current.vars } }),
    ...(isDeepEqual(oldIds, currentIds) && { output: current?.output }),
    skills: united(old.skills, current?.skills, ({ name }) => name),
    policy: { ...old.policy, models: united(old.policy.models, current?.policy.models, ({ id }) => id) },
    ...(files && { files: Object.fromEntries(files) }),
  };
}

export function revisionOf(state: RunState, current: Workflow, nodeIds: string[]): Revision {
  const nodes = nodeIds.map((id) => nodeOf(state, ownerIdOf(id)));
  const redone = new Set(nodes.flatMap((node) => [node, ...builtOn(state, node)]));
  const definitions = new Map<NodeSpec, NodeSpec>();
  const changed: Instance[] = [];
  for (const node of redone) {
    if (![node, ...lineOf(state, node.spec.id)].every(isWritten)) continue;
    const fresh = counterpartOf(state, current, node);
    const obstacle = obstacleAt(state, node, fresh, redone);
    if (obstacle || !fresh) return { workflow: state.workflow, changed: [], obstacle };
    definitions.set(definitionOf(state, node.spec.id).written, fresh);
    if (differs(state, current, node, fresh)) changed.push(node);
  }
  const workflow = changed.length > 0 ? merged(state.workflow, current, definitions) : state.workflow;
  const unpriced = workflow.policy.models.find(({ usdPerMillion }) => !usdPerMillion);
  if (!unpriced || state.head.budget.usd === undefined) return { workflow, changed };
  const obstacle = `The run has a budget in dollars, and ${named(unpriced.id)} has no price.`;
  return { workflow: state.workflow, changed: [], obstacle };
}
