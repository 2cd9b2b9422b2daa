import { breakerRef, modelsOf, type Workflow } from '@reweave/engine';
import type { Row } from '@reweave/runtime';
import { splitModelId } from '@reweave/runtime';
import type { Context } from './context.ts';

/** The ways to do one job, in the order in which they are tried. Each is a model or a skill and its breakers. */
type Routes = { name: string; breakers: string[] }[];

const known = new WeakMap<Workflow, Routes[]>();

function modelRoutes(models: string[]): Routes {
  return models.map((name) => ({
    name,
    breakers: [breakerRef('MODEL', name).id, breakerRef('PROVIDER', splitModelId(name).provider).id],
  }));
}

function routesOf(workflow: Workflow): Routes[] {
  const skillRoute = (name: string): Routes[number] => ({ name, breakers: [breakerRef('SKILL', name).id] });
  const chains = [...workflow.nodes, ...workflow.skills].map(({ method }) => modelsOf(method.action).join());
  const substitutions = workflow.nodes.flatMap(({ id, method: { skill }, alternatives }): Routes[] => {
    const own = [breakerRef('NODE', `${workflow.name}/${id}`).id, ...(skill ? skillRoute(skill).breakers : [])];
    return alternatives ? [[{ name: id, breakers: own }, ...alternatives.map(skillRoute)]] : [];
  });
  return [...[...new Set(chains)].filter(Boolean).map((chain) => modelRoutes(chain.split(','))), ...substitutions];
}

/** Where the project's workflows send the work that this breaker refuses. */
export function divertsTo({ scope, name }: Row.Breaker, { catalog, runtime }: Context): string[] {
  // A node's breaker is named here without its version.
  const { id } = breakerRef(scope as Parameters<typeof breakerRef>[0], name);
  const jobs = catalog.list().flatMap(({ workflow }) => {
    if (workflow && !known.has(workflow)) known.set(workflow, routesOf(workflow));
    return (workflow && known.get(workflow)) ?? [];
  });
  const healthy = ({ breakers }: Routes[number]): boolean =>
    breakers.every((other) => other !== id && runtime.breakers.stateOf(other) !== 'OPEN');
  const diverted = jobs.flatMap((routes) => {
    const place = routes.findIndex(({ breakers }) => breakers.includes(id));
    return place < 0 ? [] : (routes.slice(place + 1).find(healthy)?.name ?? []);
  });
  return [...new Set(diverted)];
}
