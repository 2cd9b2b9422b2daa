import { DBOS } from '@dbos-inc/dbos-sdk';
import { nothing } from './steps.mjs';

const step = (name) => DBOS.runStep(async () => nothing(), { name });

const WORKFLOWS = {
  async chain(nodes) {
    for (const { id } of nodes) await step(id);
  },
  async fanOut(nodes) {
    await Promise.allSettled(nodes.slice(0, -1).map(({ id }) => step(id)));
    await step('join');
  },
};

export async function open({ nodes, shape, databaseUrl }) {
  const run = DBOS.registerWorkflow(() => WORKFLOWS[shape](nodes), { name: shape });
  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl: databaseUrl,
    // A connection for each run in flight, so that PostgreSQL can group their commits.
    systemDatabasePoolSize: 36,
    enableOTLP: false,
    tracingEnabled: false,
    runAdminServer: false,
    logLevel: 'error',
  });
  await DBOS.launch();
  return { run, close: () => DBOS.shutdown() };
}
