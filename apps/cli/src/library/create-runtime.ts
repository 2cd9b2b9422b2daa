import { isFileValue, nodeStatusOf, ReweaveError } from '@reweave/engine';
import {
  audit,
  type Catalog,
  callersCopy,
  checkpoints,
  GivenFunctions,
  HOUR_MS,
  type HumanAction,
  type Runtime as Internals,
  loadSettings,
  openCatalog,
  openDeadLetters,
  openRuntime,
  openTriggers,
  parseBudget,
  type RunView,
  redactorFor,
  runOfEscalation,
  runView,
  sendEvent,
  startBackgroundWork,
} from '@reweave/runtime';
import { readRun } from '../read-run.ts';
import { Definitions, parseListed } from './definitions.ts';
import type {
  Runtime,
  RuntimeCheckpoints,
  RuntimeCompensations,
  RuntimeEscalations,
  RuntimeOptions,
  RuntimeRuns,
} from './runtime.ts';
import { watchRun } from './watch-run.ts';

async function rested({ runs, store }: Internals, id: string): Promise<RunView> {
  const records = await runs.rested(id);
  return callersCopy(runView(records ?? (await readRun(store, id))));
}

async function record({ store, settings }: Internals, runId: string, action: HumanAction): Promise<void> {
  const reason = action.reason && redactorFor((await readRun(store, runId)).workflow, settings).text(action.reason);
  await audit(store, { ...action, reason });
}

function runsOf(internals: Internals, catalog: Catalog, definitions: Definitions): RuntimeRuns {
  const { runs, store } = internals;
  return {
    async start(workflow, { input, files, idempotencyKey, by } = {}) {
      const parsed = typeof workflow === 'string' ? catalog.get(workflow) : await definitions.register(workflow);
      return runs.start(parsed, { input, files, idempotencyKey, startedBy: by });
    },
    async get(id) {
      const records = await store.ledger.read(id);
      return records && callersCopy(runView(records));
    },
    wait: (id) => rested(internals, id),
    watch: (id) => watchRun(internals, id),
    async readFile(id, file) {
      if (!isFileValue(file))
        throw new ReweaveError('BAD_USER_INPUT', 'readFile takes a file: a value with the key $file.');
      return internals.files.read(id, file);
    },
    async cancel(id, { by, reason }) {
      await runs.request(id, { type: 'cancel', by, reason });
      await record(internals, id, { by, action: 'cancelRun', subject: id, reason });
    },
  };
}

function escalationsOf(internals: Internals): RuntimeEscalations {
  const { runs, store } = internals;
  return {
    async resolve(id, resolution) {
      const runId = await runOfEscalation(store, id);
      if (!runId) throw new ReweaveError('NOT_FOUND', `There is no escalation ${id}. Check its id and the tenant.`);
      const decision = { ...resolution, budget: resolution.budget && parseBudget(resolution.budget) };
      await runs.request(runId, { type: 'resolve', escalationId: id, decision });
      await record(internals, runId, {
        by: decision.by,
        action: 'resolveEscalation',
        subject: id,
        reason: decision.note,
      });
    },
  };
}

function compensationsOf(internals: Internals): RuntimeCompensations {
  const { runs, undos } = internals;
  return {
    register(name, undo) {
      if (undos.has(name))
        throw new ReweaveError('CONFLICT', `An undo is already registered as "${name}". Use another name.`);
      undos.set(name, undo);
    },
    async compensate(runId, { by, reason }) {
      await runs.request(runId, { type: 'compensate', by, reason });
      await record(internals, runId, { by, action: 'compensateRun', subject: runId, reason });
      return rested(internals, runId);
    },
  };
}

function checkpointsOf({ store }: Internals): RuntimeCheckpoints {
  return {
    async read(runId) {
      const done = (await readRun(store, runId)).nodes.filter(
        (node) => nodeStatusOf(node) === 'COMPLETED' && !node.removed,
      );
      return Object.fromEntries(done.map(({ spec, output }) => [spec.id, callersCopy(output ?? null)]));
    },
    health: () => checkpoints(store),
  };
}

/** Embeds the engine. It shares its data with any `reweave` command or server on the same directory. */
export async function createRuntime(options: RuntimeOptions = {}): Promise<Runtime> {
  const { directory = process.cwd(), config, data, tenant = 'default' } = options;
  const settings = await loadSettings({ directory, config, data });
  const undos = new Map(Object.entries(options.undos ?? {}));
  const listed = await parseListed(options.workflows ?? [], settings);
  const functions = new GivenFunctions();
  const mode = options.background ? 'serve' : undefined;
  const internals = await openRuntime({ settings, tenant, undos, functions, mode });
  const definitions = new Definitions(internals, functions);
  const catalog = await openCatalog(settings, { watch: true, given: listed.map(({ workflow }) => workflow) });
  const queue = openDeadLetters(internals, catalog);
  const triggers = openTriggers(internals, catalog);
  let background: { close(): Promise<void> } = queue;
  const keepAlive = options.background ? setInterval(() => {}, HOUR_MS) : undefined;
  const close = async (): Promise<void> => {
    clearInterval(keepAlive);
    catalog.close();
    await background.close();
    await Promise.all([definitions.close(), internals.close()]);
  };
  try {
    for (const defined of listed) await definitions.add(defined);
    if (options.background) background = await startBackgroundWork(internals, { deadLetters: queue, triggers });
  } catch (error) {
    await close();
    throw error;
  }
  return {
    runs: runsOf(internals, catalog, definitions),
    events: {
      send: (name, event) => sendEvent(internals, catalog, name, event).finally(internals.recovery.watch),
    },
    triggers: {
      list: triggers.list,
      pause: (workflow, { by, name = 'schedule' }) => triggers.setPaused(workflow, name, true, by),
      resume: (workflow, { by, name = 'schedule' }) => triggers.setPaused(workflow, name, false, by),
      runNow: (workflow, { by, name = 'schedule' }) => triggers.runNow(workflow, name, by),
    },
    escalations: escalationsOf(internals),
    deadLetters: {
      enqueue: (entry) => queue.enqueue(entry).then(callersCopy),
      readEntries: (filter, page) => queue.readEntries(filter, page).then(callersCopy),
      listUnrecoveredEntries: (filter, page) => queue.listUnrecoveredEntries(filter, page).then(callersCopy),
      flush: queue.flush,
      dismiss: queue.dismiss,
      replay: async (request) => queue.settled((await queue.replay(request)).id),
    },
    compensations: compensationsOf(internals),
    checkpoints: checkpointsOf(internals),
    recovery: { bootstrap: () => internals.recovery.bootstrap() },
    close,
  };
}
