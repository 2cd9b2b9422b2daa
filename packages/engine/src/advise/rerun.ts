// What a run that is run again from one node takes over, beyond the rules of a replay.
import type { Prior } from '../model/records/prior.ts';
import { reach } from '../model/traverse.ts';
import { innerNodesOf, type NodeSpec, type Workflow } from '../model/workflow.ts';

function hasStandingEffect({ standsIn, children = [] }: Prior): boolean {
  return standsIn !== undefined || children.some(hasStandingEffect);
}

/** Where a later run of the same work has left a side effect, that is what new work is compared with. */
export function withLaterEffects(priors: Prior[], later: Prior[]): Prior[] {
  return [...new Map([...priors, ...later.filter(hasStandingEffect)].map((prior) => [prior.name, prior])).values()];
}

/**
 * Drops a prior's results, so that its step runs again. The result of a side effect that stands is kept, to be reused if
 * the work is the same. With `wholly` that goes too, and so does the idempotency key of finished work, under which a
 * service would only repeat its old answer.
 */
function withoutResults(prior: Prior, wholly: boolean): Prior {
  const children = prior.children?.map((child) => withoutResults(child, wholly));
  return {
    ...prior,
    children,
    error: undefined,
    remark: undefined,
    key: wholly && prior.output !== undefined ? undefined : prior.key,
    output: wholly || !prior.standsIn ? undefined : prior.output,
  };
}

function kept(prior: Prior): Prior {
  return { ...prior, keepsDespiteCode: prior.code ? true : undefined, children: prior.children?.map(kept) };
}

function rerunInGraph(workflow: Workflow, specs: NodeSpec[], priors: Prior[], [name, ...rest]: string[]): Prior[] {
  const consumers = new Map(specs.map(({ id }) => [id, [] as string[]]));
  for (const { id, needs } of specs) for (const need of needs) consumers.get(need)?.push(id);
  const downstream = new Set(reach(consumers.get(name ?? '') ?? [], (id) => consumers.get(id) ?? []));
  const spec = specs.find(({ id }) => id === name);
  return priors.map((prior) => {
    if (spec && prior.name === name) return rerunWithin(workflow, spec, prior, rest);
    return downstream.has(prior.name) ? withoutResults(prior, false) : prior;
  });
}

/** From a turn, `[2]`, or from one of its calls. */
function rerunInAgent(children: Prior[], [turn = '', call]: string[]): Prior[] {
  const number = Number(turn.slice(1, -1));
  const name = call === undefined ? `${number}` : `${number}/${call}`;
  return children.map((child) => {
    if (child.name === name) return { ...withoutResults(child, true), remark: child.remark };
    return Number.parseInt(child.name, 10) > number ? withoutResults(child, false) : child;
  });
}

function rerunWithin(workflow: Workflow, spec: NodeSpec, prior: Prior, path: string[]): Prior {
  const { action } = spec.method;
  const inner = innerNodesOf(workflow, spec);
  const { children } = prior;
  if (path.length === 0 || !children) return withoutResults(prior, true);
  if (action.type === 'agent') return { ...prior, children: rerunInAgent(children, path) };
  if (action.type !== 'each' && action.type !== 'repeat')
    return { ...prior, children: rerunInGraph(workflow, inner, children, path) };
  const number = /^\[(\d+)\]$/.exec(path[0] as string)?.[1];
  const revised = children.map((child) => {
    if (number === undefined || child.name === number)
      return rerunWithin(workflow, inner[0] as NodeSpec, child, number === undefined ? path : path.slice(1));
    return action.type === 'repeat' && Number(child.name) > Number(number) ? withoutResults(child, false) : child;
  });
  return { ...prior, children: revised };
}

/** Has this node, item or round run again, and all downstream of it that has no side effect standing. */
export function priorsForRerun(workflow: Workflow, priors: Prior[], nodeId: string): Prior[] {
  return rerunInGraph(workflow, workflow.nodes, priors.map(kept), nodeId.match(/\[\d+\]|[^/[\]]+/g) ?? []);
}
