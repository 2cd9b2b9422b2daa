import {
  inOrder,
  type Job,
  type Json,
  type Legacy,
  legaciesOf,
  type NodeSpec,
  type Prior,
  type RunState,
} from '@reweave/engine';
import type { RunScope } from '../actions/performer.ts';
import type { Runs } from '../run/runs.ts';

/**
 * What a replay is expected to do at a node. `ask`: its side effect stands, so it waits for approval, unless the nodes
 * before it run again and give the same outputs.
 */
export type Forecast = 'reuse' | 'run' | 'ask';

type Renderer = Pick<Runs, 'digestOfWork'>;

/** Whether each skill that a repair brought in would do the same work under the new definition and input. */
async function repairsHold(runs: Renderer, { repairs }: Legacy, before: RunScope, after: RunScope): Promise<boolean> {
  for (const job of repairs) {
    const methodIn = ({ workflow }: RunScope) =>
      workflow.skills.find(({ name }) => name === job.node.method.skill)?.method;
    const [old, current] = [methodIn(before), methodIn(after)];
    if (!old || !current) return false;
    const digests = [
      await runs.digestOfWork({ ...job, node: { ...job.node, method: old } }, before),
      await runs.digestOfWork({ ...job, node: { ...job.node, method: current } }, after),
    ];
    if (digests[0] !== digests[1]) return false;
  }
  return true;
}

/** The nodes whose results a replay will reuse for certain, as it will those of all their needs. */
async function reusedOf(runs: Renderer, priors: Map<string, Prior>, after: RunScope): Promise<Set<string>> {
  const outputs = new Map<string, Json>();
  for (const node of inOrder(after.workflow.nodes)) {
    const { output, digest, reads } = priors.get(node.id) ?? {};
    if (output === undefined || !digest || !node.needs.every((id) => outputs.has(id))) continue;
    const needs = Object.fromEntries(node.needs.map((id) => [id, outputs.get(id) ?? null]));
    const job: Job = { node, needs, addedNeeds: [], attempt: 1, key: '', draft: false };
    if ((await runs.digestOfWork(job, after, reads)) === digest) outputs.set(node.id, output);
  }
  return new Set(outputs.keys());
}

/** What a replay of that run, under this definition and input, takes over from it. */
export async function inherit(
  runs: Renderer,
  state: RunState,
  after: RunScope,
): Promise<{ prior: Prior[]; forecast: Map<string, Forecast> }> {
  const before = { runId: state.head.id, workflow: state.workflow, input: state.input };
  const legacies = legaciesOf(state, after.workflow);
  const priors = new Map<string, Prior>();
  for (const [id, legacy] of legacies) {
    const { prior, job } = legacy;
    const digest = job ? await runs.digestOfWork(job, before, prior.reads) : prior.digest;
    priors.set(id, {
      ...prior,
      digest,
      output: (await repairsHold(runs, legacy, before, after)) ? prior.output : undefined,
    });
  }
  // The new graph lacks the edges that repairs added, so it cannot wait to see what their producers give.
  for (;;) {
    const reused = await reusedOf(runs, priors, after);
    const unfounded = [...priors.values()].filter(
      ({ nodeId, output }) => output !== undefined && legacies.get(nodeId)?.producers.some((id) => !reused.has(id)),
    );
    for (const prior of unfounded) prior.output = undefined;
    if (unfounded.length > 0) continue;
    const forecastOf = ({ id }: NodeSpec): Forecast =>
      reused.has(id) ? 'reuse' : priors.get(id)?.standsIn ? 'ask' : 'run';
    return {
      prior: [...priors.values()],
      forecast: new Map(after.workflow.nodes.map((node) => [node.id, forecastOf(node)])),
    };
  }
}
