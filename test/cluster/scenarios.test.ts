import { afterAll, beforeAll } from 'vitest';
import { referenceScenarios } from '../examples/scenarios.ts';
import { type Services, startServices, startWorkers } from './services.ts';

let services: Services;
beforeAll(async () => {
  services = await startServices();
});
afterAll(() => services?.close());

referenceScenarios({
  settings: async () => ({ ...(await services.settings()), lease: '10s' }),
  serve: async (project) => (await Promise.all([project.serve(), startWorkers(project, 2)]))[0],
});
