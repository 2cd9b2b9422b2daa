import { isDone, nodeOf } from '../core/graph.ts';
import type { Instance } from '../core/instance.ts';
import { begin } from '../decide.ts';
import { predecessorsOf, priorsAmong, producersOf, type Replaying } from '../healing/recovery/priors.ts';
import { isPerformed } from '../model/action.ts';
import type { Json } from '../model/json.ts';
import type { Prior } from '../model/records/prior.ts';

/**
 * What a replay is expected to do at a node. `ask`: its side effect stands, so it waits for approval, unless the nodes
 * before it run again and give the same outputs.
 */
export type Forecast = 'reuse' | 'run' | 'ask';

/** Whether it has come to its result with nothing carried out. */
function isReused(node: Instance): boolean {
  if (!isDone(node)) return false;
  const { action } = node.spec.method;
  return isPerformed(action) ? node.kept === true || node.phase.type === 'Skipped' : true;
}

function mayAsk({ standsIn, children = [] }: Prior): boolean {
  return standsIn !== undefined || children.some((child) => child.output === undefined && mayAsk(child));
}

/**
 * What a replay takes over from its run, and what is expected to come of that at each of the workflow's own nodes.
 * `revise` may change what there is to take over.
 */
export function planReplay(
  replaying: Replaying,
  input: Json,
  revise = (priors: Prior[]): Prior[] => priors,
): { prior: Prior[]; forecast: Map<string, Forecast> } {
  const { state, workflow, after } = replaying;
  const own = [...state.nodes.values()].filter(({ origin }) => origin === 'authored');
  const predecessors = new Map([...predecessorsOf(own, workflow.nodes, state)].map(([{ id }, node]) => [id, node]));
  const prior = revise(priorsAmong(replaying, own, workflow.nodes));
  // A run keeps all that it can in its first decision, so that decision, which is not carried out, is the forecast.
  const unlimited = { ...workflow, concurrency: Infinity, budget: {} };
  for (;;) {
    const trial = begin(
      { id: state.head.id, workflow: unlimited, input, prior },
      { now: 0, random: 0, render: after },
    ).state;
    const reused = new Set(workflow.nodes.flatMap(({ id }) => (isReused(nodeOf(trial, id)) ? id : [])));
    // The new graph lacks the edges that repairs added, so it cannot wait to see what their producers give.
    const unfounded = prior.filter(({ name, output }) => {
      const node = predecessors.get(name);
      return output !== undefined && node && producersOf(state, node).some((id) => !reused.has(id));
    });
    for (const one of unfounded) one.output = undefined;
    if (unfounded.length > 0) continue;
    const asking = new Set(prior.filter(mayAsk).map(({ name }) => name));
    const forecastOf = (id: string): Forecast => (reused.has(id) ? 'reuse' : asking.has(id) ? 'ask' : 'run');
    return { prior, forecast: new Map(workflow.nodes.map(({ id }) => [id, forecastOf(id)])) };
  }
}
