import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { loadSettings, openCatalog, openRuntime } from '../../index.ts';
import { scratchDirectory } from '../../store/testing/scratch-store.ts';
import { openDeadLetters } from '../queue.ts';

const STEPS = `
import { appendFileSync, existsSync } from 'node:fs';
const here = (name) => new URL(name, import.meta.url);
const step = (verb) => ({ nodeId, input }) => {
  if (existsSync(here(verb + '-' + nodeId + '.broken'))) throw new Error('The service is down');
  appendFileSync(here('log.txt'), verb + ' ' + nodeId + ' ' + input.n + '\\n');
  return nodeId;
};
export const raise = ({ with: failure }) => {
  throw Object.assign(new Error('It went wrong'), failure);
};
export const echo = ({ with: output }) => output;
export const work = step('do');
export const undo = step('undo');`;

export const step = (rest = {}) => ({ call: './steps.mjs#work', ...rest });
export const LOAD_AND_TELL = { load: step({ idempotent: true }), tell: step({ needs: ['load'], idempotent: true }) };

/** A real project and runtime, whose steps log what they do, and fail while they are broken. */
export async function brokenProject(
  nodes: object,
  database?: string,
  extra: { workflow?: object; settings?: object } = {},
) {
  const directory = scratchDirectory();
  const file = (name: string) => join(directory, 'workflows', name);
  const define = (definition: object) =>
    writeFileSync(file('job.json'), JSON.stringify({ ...extra.workflow, nodes: definition }));
  mkdirSync(file(''));
  writeFileSync(file('steps.mjs'), STEPS);
  const quick = { retry: { delay: '1ms', maxDelay: '2ms' }, breaker: { threshold: 1000 }, lease: '1s' };
  writeFileSync(join(directory, 'reweave.yaml'), JSON.stringify({ ...quick, ...extra.settings }));
  define(nodes);

  /** One more process on the same database. */
  async function open() {
    const settings = { ...(await loadSettings({ directory, env: {} })), database };
    const runtime = await openRuntime({ settings, tenant: 'default', log: pino({ level: 'silent' }) });
    const catalog = await openCatalog(settings);
    const letters = openDeadLetters(runtime, catalog);
    let closing: Promise<void> | undefined;
    const close = () => (closing ??= letters.close().then(() => runtime.close()));
    onTestFinished(close);
    return { runtime, catalog, letters, db: runtime.store.db, close };
  }

  const first = await open();
  const { runs } = first.runtime;

  /** Aborts the run once it asks a person, and gives its letters. */
  async function abort(runId: string) {
    await runs.rested(runId);
    const { id } = await first.db.escalation.findFirstOrThrow({ where: { runId, status: 'OPEN' } });
    await runs.request(runId, { type: 'resolve', escalationId: id, decision: { by: 'operator', action: 'ABORT' } });
    await runs.rested(runId);
    return first.letters.readEntries({ runId });
  }

  return {
    ...first,
    open,
    define,
    file,
    abort,
    fail: async (n = 1) => abort(await runs.start(first.catalog.get('job'), { input: { n } })),
    break: (name: string) => writeFileSync(file(`${name}.broken`), ''),
    mend: (name: string) => rmSync(file(`${name}.broken`)),
    log: () => (existsSync(file('log.txt')) ? readFileSync(file('log.txt'), 'utf8').trim().split('\n') : []),
  };
}
