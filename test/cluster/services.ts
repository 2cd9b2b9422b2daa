import type { Project } from '../support/index.ts';
import { startPostgres } from './postgres.ts';
import { startTemporal } from './temporal.ts';

export async function startServices(options?: { durable: boolean }) {
  const postgres = await startPostgres(options);
  const temporal = await startTemporal().catch(async (error) => {
    await postgres.close();
    throw error;
  });
  return {
    postgres,
    temporal,
    /** The settings of a new cluster, with a database and a task queue of its own. */
    async settings() {
      const database = await postgres.createDatabase();
      return { database, temporal: { address: temporal.address, taskQueue: new URL(database).pathname.slice(1) } };
    },
    close: () => Promise.all([postgres.close(), temporal.close()]),
  };
}

export type Services = Awaited<ReturnType<typeof startServices>>;

/** Resolves once it takes runs. */
export async function startWorker(project: Project) {
  const worker = project.start('worker', '--json');
  const { error } = JSON.parse(await worker.firstLine());
  if (error) throw new Error(error.message);
  return worker;
}

export const startWorkers = (project: Project, length: number) =>
  Promise.all(Array.from({ length }, () => startWorker(project)));
