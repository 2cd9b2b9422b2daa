import { isFileValue, nodeStatusOf, ReweaveError } from '@reweave/engine';
import {
  audit,
  type Catalog,
  callersCopy,
  checkAttribution,
  checkpoints,
  GivenFunctions,
  HOUR_MS,
  type HumanAction,
  type Runtime as Internals,
  loadSettings,
  maskNote,
  openCatalog,
  openDeadLetters,
  openRuntime,
  openTriggers,
  parseBudget,
  type RunView,
  runOfEscalation,
  runView,
  sendEvent,
  startBackgroundWork,
  toJson,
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
import { type Rested, watchRun } from './watch-run.ts';

async function runAtRest({ store }: Internals, rested: Rested, id: string): Promise<RunView> {
  return callersCopy(runView((await rested(id)) ?? (await readRun(store, id))));
}

/** A wait that `close` cuts short is refused, as its run would otherwise pass for one at rest. */
function refusingCutWaits(internals: Internals, isClosing: () => boolean): Rested {
  return async (id, signal) => {
    const records = await internals.runs.rested(id, signal);
    if (!records && isClosing())
      throw new ReweaveError('UNAVAILABLE', `The runtime was closed during the wait for run ${id}.`);
    return records;
  };
}

async function record(internals: Internals, runId: string, action: HumanAction): Promise<void> {
  const reason = action.reason && (await maskNote(internals, action.reason, [runId]));
  await audit(internals.store, { ...action, reason });
}

function runsOf(internals: Internals, catalog: Catalog, definitions: Definitions, rested: Rested): RuntimeRuns {
  const { runs, store, settings } = internals;
  return {
    async start(workflow, { input: given, files, idempotencyKey, by } = {}) {
      // The caller may change its object while a definition is being read.
      const input = toJson(given ?? {}, 'The input', settings.limits);
      const parsed = typeof workflow === 'string' ? catalog.get(workflow) : await definitions.register(workflow);
      return runs.start(parsed, { input, files, idempotencyKey, startedBy: by });
    },
    async get(id) {
      const records = await store.ledger.read(id);
      return records && callersCopy(runView(records));
    },
    wait: (id) => runAtRest(internals, rested, id),
    watch: (id) => watchRun(store, rested, id),
    async readFile(id, file) {
      if (!isFileValue(file))
        throw new ReweaveError('BAD_USER_INPUT', 'readFile takes a file: a value with the key $file.');
      return internals.files.read(id, file);
    },
    async cancel(id, { by, reason }) {
      checkAttribution(by, reason);
      await runs.request(id, { type: 'cancel', by, reason });
      await record(internals, id, { by, action: 'cancelRun', subject: id, reason });
    },
  };
}

function escalationsOf(internals: Internals): RuntimeEscalations {
  const { runs, store } = internals;
  return {
    async resolve(id, resolution) {
      checkAttribution(resolution.by, resolution.note);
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

function compensationsOf(internals: Internals, rested: Rested): RuntimeCompensations {
  const { runs, undos } = internals;
  return {
    register(name, undo) {
      if (undos.has(name))
        throw new ReweaveError('CONFLICT', `An undo is already registered as "${name}". Use another name.`);
      undos.set(name, undo);
    },
    async compensate(runId, { by, reason }) {
      checkAttribution(by, reason);
      await runs.request(runId, { type: 'compensate', by, reason });
      await record(internals, runId, { by, action: 'compensateRun', subject: runId, reason });
      return runAtRest(internals, rested, runId);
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
  let isClosing = false;
  const rested = refusingCutWaits(internals, () => isClosing);
  const close = async (): Promise<void> => {
    isClosing = true;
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
    runs: runsOf(internals, catalog, definitions, rested),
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
    compensations: compensationsOf(internals, rested),
    checkpoints: checkpointsOf(internals),
    recovery: { bootstrap: () => internals.recovery.bootstrap() },
    close,
  };
}
