import {
  type Action,
  answersItself,
  breakerRef,
  isPerformed,
  type Method,
  modelsOf,
  type NodeSpec,
  nodeBreaker,
  skillBreaker,
  type Workflow,
} from '@reweave/engine';
import { splitModelId } from '@reweave/runtime';
import type { ApiContext } from './context.ts';
import { appendTo } from './lookup.ts';

export const DIVERSION_OUTCOMES = ['DIVERTED', 'SKIPPED', 'PARKED'] as const;

export interface Diversion {
  workflow: string;
  outcome: (typeof DIVERSION_OUTCOMES)[number];
  to?: string;
}

/** A model or a skill, and the breakers that must admit it. */
interface Route {
  name: string;
  breakers: string[];
}

/** The ways to do one thing, in the order in which they are tried. */
interface Job {
  routes: Route[];
  /** The breaker of an optional node, which is dropped when that is open and no route is left. */
  droppedBy?: string;
}

/** A node with its definition id, and the file that it is written in. */
interface Written {
  node: NodeSpec;
  id: string;
  file: Workflow;
}

function* allWritten(workflow: Workflow, file: Workflow, nodes = file.nodes, prefix = ''): Generator<Written> {
  for (const node of nodes) {
    const id = prefix + node.id;
    const { action } = node.method;
    yield { node, id, file };
    const other = action.type === 'workflow' ? workflow.files?.[action.name] : undefined;
    if (other) yield* allWritten(workflow, other, other.nodes, `${id}/`);
    else yield* allWritten(workflow, file, node.inner ?? [], action.type === 'group' ? `${id}/` : prefix);
  }
}

function routesOf(action: Action, name: string, gates: string[]): Route[] {
  const models = modelsOf(action).map((model) => ({
    name: model,
    breakers: [...gates, breakerRef('MODEL', model).id, breakerRef('PROVIDER', splitModelId(model).provider).id],
  }));
  return models.length > 0 ? models : [{ name, breakers: gates }];
}

function skillGate(method: Method): string[] {
  const breaker = skillBreaker(method);
  return breaker ? [breaker.id] : [];
}

/** Only `repair: auto` changes a graph without a person, and `repair: off` does not even fail over. */
function jobsOf(workflow: Workflow, { node, id, file }: Written): Job[] {
  const { method, check, optional, alternatives = [] } = node;
  const isAuto = workflow.repair === 'auto';
  const own = nodeBreaker(workflow, node, id).id;
  const substitutes = (isAuto ? alternatives : []).flatMap((name) => {
    const skill = file.skills.find((each) => each.name === name)?.method;
    return skill ? routesOf(skill.action, name, skillGate(skill)).map((route) => ({ ...route, name })) : [];
  });
  const routes = [
    ...routesOf(method.action, id, isPerformed(method.action) ? [own, ...skillGate(method)] : []),
    ...substitutes,
  ];
  const jobs: Job[] = [
    ...(answersItself(method.action) ? [{ routes, droppedBy: isAuto && optional ? own : undefined }] : []),
    ...(check ? [{ routes: routesOf(check, id, []) }] : []),
  ];
  return workflow.repair === 'off' ? jobs.map(({ routes }) => ({ routes: routes.slice(0, 1) })) : jobs;
}

const known = new WeakMap<Workflow, Map<string, Job[]>>();

function jobsByBreaker(workflow: Workflow): Map<string, Job[]> {
  const jobs = known.get(workflow) ?? new Map<string, Job[]>();
  if (known.has(workflow)) return jobs;
  for (const job of [...allWritten(workflow, workflow)].flatMap((written) => jobsOf(workflow, written))) {
    for (const id of new Set(job.routes.flatMap(({ breakers }) => breakers))) appendTo(jobs, id, job);
  }
  known.set(workflow, jobs);
  return jobs;
}

/** Whether a route of one of the project's workflows goes through this breaker. */
export function isOnRoute(id: string, { catalog }: ApiContext): boolean {
  return catalog.list().some(({ workflow }) => workflow && jobsByBreaker(workflow).has(id));
}

/** What each of the project's workflows does with the work that this breaker refuses, or would refuse if it were open. */
export function diversionsOf(id: string, { catalog, runtime }: ApiContext): Diversion[] {
  const isHealthy = ({ breakers }: Route): boolean =>
    breakers.every((other) => other !== id && runtime.breakers.isAvailable(other));
  return catalog.list().flatMap(({ workflow }) => {
    if (!workflow) return [];
    const diversions = new Map<string, Diversion>();
    for (const { routes, droppedBy } of jobsByBreaker(workflow).get(id) ?? []) {
      const taken = routes.findIndex(isHealthy);
      const isReached = taken < 0 || taken > routes.findIndex(({ breakers }) => breakers.includes(id));
      const to = routes[taken]?.name;
      const outcome = to ? 'DIVERTED' : droppedBy === id ? 'SKIPPED' : 'PARKED';
      if (isReached) diversions.set(`${outcome} ${to}`, { workflow: workflow.name, outcome, to });
    }
    return [...diversions.values()];
  });
}
