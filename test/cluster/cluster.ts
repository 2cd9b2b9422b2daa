import { afterAll, afterEach, beforeAll } from 'vitest';
import { startModels } from '../../apps/cli/src/demo/models.ts';
import { Project, type Running, type Served } from '../support/index.ts';
import { type Services, startServices, startWorkers } from './services.ts';
import { STEPS, startWitness } from './witness.ts';

export const LEASE_MS = 5000;
export const SLOTS = 8;
export const PATIENTLY = { timeout: 90_000, interval: 100 };

interface Cluster extends Services {
  project: Project;
  witness: Awaited<ReturnType<typeof startWitness>>;
  models: Awaited<ReturnType<typeof startModels>>;
  workers: Running[];
  apis: Served[];
  taskQueue: string;
  /** On the default tenant's tables. */
  sql(text: string): ReturnType<Services['postgres']['query']>;
}

/** Three workers and two API processes of the built command, which the tests of one file share. */
export function useCluster(workflows: Record<string, object>, settings = {}) {
  const cluster = { project: new Project() } as Cluster;
  const { project } = cluster;
  beforeAll(async () => {
    Object.assign(cluster, await startServices(), { witness: await startWitness(50), models: await startModels() });
    const { database, temporal } = await cluster.settings();
    const providers = { openai: { baseUrl: cluster.models.baseUrl('openai'), simulated: true } };
    project.settings({
      database,
      temporal,
      providers,
      lease: `${LEASE_MS}ms`,
      limits: { activeRuns: SLOTS },
      ...settings,
    });
    project.env.WITNESS = cluster.witness.url;
    project.write('workflows/steps.mjs', STEPS);
    for (const [name, definition] of Object.entries(workflows)) project.workflow(name, definition);
    cluster.taskQueue = temporal.taskQueue;
    cluster.sql = (text) => cluster.postgres.query(text, `${database}?options=-csearch_path%3Dreweave_default`);
    [cluster.workers, ...cluster.apis] = await Promise.all([
      startWorkers(project, 3),
      project.serve(),
      project.serve(),
    ]);
  });
  afterEach(() => cluster.witness.release());
  afterAll(async () => {
    await project.close();
    cluster.witness?.close();
    await Promise.all([cluster.models?.close(), cluster.close?.()]);
  });
  return cluster;
}

export async function startKeyed(api: Served, workflow: string, idempotencyKey: string, input = {}): Promise<string> {
  const query = 'mutation($input: StartRunInput!) { startRun(input: $input) { id } }';
  return (await api.ask(query, { input: { workflow, input, idempotencyKey } })).startRun.id;
}
