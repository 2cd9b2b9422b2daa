import { existsSync, readFileSync } from 'node:fs';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { project } from '../../files/testing/project.ts';
import { loadWorkflow, openRuntime } from '../../index.ts';

export const STEPS = `
import { appendFileSync } from 'node:fs';
const note = (line) => appendFileSync(new URL('log.txt', import.meta.url), line + '\\n');
export const give = ({ nodeId, with: { value = null } }) => (note('do ' + nodeId + ' ' + JSON.stringify(value)), value);
export const undo = ({ nodeId, output }) => note('undo ' + nodeId + ' ' + JSON.stringify(output));
export const fail = () => { throw new Error('The shop is shut'); };`;

/** A step that logs and gives its value. It is not safe to repeat. */
export const effect = (value, rest = {}) => ({ call: './steps.mjs#give', with: { value }, ...rest });
export const pure = (value, rest = {}) => effect(value, { idempotent: true, ...rest });
export const undoable = (value, rest = {}) => effect(value, { undo: { call: './steps.mjs#undo' }, ...rest });
export const FAILING = { call: './steps.mjs#fail', idempotent: true };

/** A real project and runtime with one workflow, `shop`, that a test edits. */
export async function shop(definition, { database = undefined, config = {} } = {}) {
  const files = project({
    'workflows/steps.mjs': STEPS,
    'reweave.yaml': { retry: { delay: '1ms', maxDelay: '2ms' }, breaker: { threshold: 1000 }, ...config },
  });
  const settings = { ...(await files.settings()), database };
  const runtime = await openRuntime({ settings, tenant: 'default', log: pino({ level: 'silent' }) });
  onTestFinished(() => runtime.close());
  const define = (edited) => files.write('workflows/shop.yaml', edited);
  const load = () => loadWorkflow(files.at('workflows/shop.yaml'), settings);
  const rested = async (id) => {
    await runtime.runs.rested(id);
    return runtime.store.ledger.read(id);
  };
  const decide = async ({ head, escalations }, decision) => {
    const { id } = escalations.find(({ status }) => status === 'OPEN');
    await runtime.runs.request(head.id, { type: 'resolve', escalationId: id, decision: { by: 'ana', ...decision } });
    return rested(head.id);
  };
  let read = 0;
  /** What the steps have done since the last call. */
  const news = () => {
    const file = files.at('workflows/log.txt');
    const lines = existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : [];
    const fresh = lines.slice(read);
    read = lines.length;
    return fresh;
  };
  define(definition);
  const run = async (input = {}) => rested(await runtime.runs.start(await load(), { input }));
  return { ...files, settings, runtime, define, load, run, rested, decide, news };
}
