import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Project } from '../support/index.ts';
import { FLOW, projectWith, step } from './steps.ts';

const PEM = '-----BEGIN KEY-----\nfirst-line-of-the-key\nsecond-line-of-the-key\n-----END KEY-----';
const NOTE = `export const note = ({ input, needs, output }) => { log(JSON.stringify({ input, needs, output })); return { pass: true }; };`;
const NAMES_BOTH = { with: { pin: '{{ secrets.PIN }}', account: '{{ secrets.ACCOUNT }}' } };
const ENV = `PIN=5432\nACCOUNT=acme-corp\nOTHER_KEY="${PEM}"\nMODE=dev\n`;

const logOf = (project: Project) =>
  project
    .read('log')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const inputOf = async (served, id: string) =>
  (await served.ask('query($id: ID!) { run(id: $id) { input } }', { id })).run.input;

function storeOf(project: Project): string {
  const files = readdirSync(project.path('.reweave'), { recursive: true, withFileTypes: true }).filter((file) =>
    file.isFile(),
  );
  return files.map(({ parentPath, name }) => readFileSync(`${parentPath}/${name}`, 'utf8')).join('');
}

test('checks, later steps and undos get true values, and the store and the reader get none', async () => {
  const made = { id: 154321, 'acme-corp': 'acme-corp-77', line: 'second-line-of-the-key', mode: 'dev' };
  const note = { call: './steps.mjs#note' };
  const schema = { properties: { id: { type: 'integer' } } };
  const project = projectWith(`${NOTE} export const make = () => (${JSON.stringify(made)});`, {
    make: step('make', { ...NAMES_BOTH, schema, check: note, undo: note, idempotent: false }),
    use: step('note', { needs: 'make' }),
    last: { needs: 'use', run: 'true', approve: true },
  });
  project.write('.env', ENV);
  const served = await project.serve();
  const input = { title: 'for acme-corp' };
  const run = await served.reach(await served.startRun('flow', input), 'PAUSED');
  await served.resolve({ id: run.escalations[0].id, action: 'ABORT', note: 'Not for acme-corp.' });
  await served.reach(run.id, 'FAILED');

  expect(logOf(project)).toEqual([
    { input, needs: {}, output: made },
    { input, needs: { make: made } },
    { input, needs: {}, output: made },
  ]);
  expect(await inputOf(served, run.id)).toEqual({ title: 'for [redacted]' });
  const { value } = await project.json('show', run.id);
  expect(value.nodes[0].output).toEqual({
    id: '[redacted]',
    '[redacted]': '[redacted]-77',
    line: '[redacted]',
    mode: 'dev',
  });
  expect(storeOf(project)).not.toMatch(/acme-corp|line-of-the-key/);
});

test('a reference from outside stays text, for a function and a worker, and a changed variable goes to a person', async () => {
  const project = projectWith(NOTE, {
    use: step('note', NAMES_BOTH),
    task: { needs: 'use', worker: 'jobs' },
    last: { needs: 'task', run: 'echo ran > last', approve: true },
  });
  project.write('.env', ENV);
  const served = await project.serve();
  const claim = async () =>
    (await served.ask('mutation { claimTasks(queue: "jobs", waitMs: 20000) { token context } }')).claimTasks[0];
  const id = await served.startRun('flow', { account: 'acme-corp' });
  const { token, context } = await claim();
  expect(context).toMatchObject({ input: { account: 'acme-corp' } });
  await served.ask('mutation($token: String!) { completeTask(token: $token, output: 1) }', { token });
  const paused = await served.reach(id, 'PAUSED');

  const input = { copied: /\ufdd0ACCOUNT[\w:.]+\ufdd1/.exec(storeOf(project))[0], typed: '[redacted]' };
  const other = await served.startRun('flow', input);
  expect([(await claim()).context.input, logOf(project)[1].input]).toEqual([input, input]);
  expect(await inputOf(served, other)).toEqual(input);

  await served.stop();
  project.write('.env', ENV.replace('acme-corp', 'other-corp'));
  const again = await project.serve();
  await again.resolve({ id: paused.escalations[0].id, action: 'APPROVE' });
  await expect.poll(async () => (await project.exec('show', id, '--json')).stdout).toMatch(/earlier value of ACCOUNT/);
  await again.reach(id, 'PAUSED');
  expect(project.read('workflows/last')).toBe('');
});

test('a secret too short to hide is refused', async () => {
  const project = projectWith(NOTE, { use: step('note', { with: { mode: '{{ secrets.MODE }}' } }) });
  project.write('.env', ENV);
  expect(await project.exec('check', FLOW)).toMatchObject({ code: 2, stderr: expect.stringContaining('vars.MODE') });
});

test("a mask that a person leaves in an output keeps its value, and no reason holds a workflow's secret", async () => {
  const project = projectWith(`${NOTE} export const make = () => ({ id: 'pin-5432' });`, {
    make: step('make', { ...NAMES_BOTH, schema: { required: ['n'] } }),
    use: step('note', { needs: 'make' }),
    last: { needs: 'use', run: 'true', approve: true },
  });
  project.write('.env', ENV);
  const served = await project.serve();
  const id = await served.startRun('flow');
  const decide = async (decision) =>
    served.resolve({ id: (await served.reach(id, 'PAUSED')).escalations.at(-1).id, ...decision });
  await expect(decide({ action: 'PROVIDE_OUTPUT', output: { id: 'PIN-[redacted]', n: 1 } })).rejects.toThrow(
    /hidden value/,
  );
  await decide({ action: 'PROVIDE_OUTPUT', output: { id: 'pin-[redacted]', n: 1 } });
  await decide({ action: 'ABORT', note: 'It quotes pin-5432.' });
  await served.reach(id, 'FAILED');
  const { deadLetterIds: ids } = await served.ask('{ deadLetterIds(filter: {}) }');
  await served.ask('mutation($ids: [ID!]!) { dismissDeadLetters(ids: $ids, reason: "For pin-5432.") }', { ids });
  expect(logOf(project)[0].needs).toEqual({ make: { id: 'pin-5432', n: 1 } });
  expect(storeOf(project)).not.toContain('pin-5432');
});

test('no reason holds the secret of a run whose file is outside the catalog', async () => {
  const project = projectWith(NOTE);
  project.env.SHOP_KEY = 'key-of-the-shop';
  project.write('out.yaml', { nodes: { pay: { run: 'true', env: { KEY: '{{ secrets.SHOP_KEY }}' }, approve: true } } });
  project.write('other.yaml', { nodes: { pay: { run: 'true', approve: true } } });
  const [decided, cancelled, alone, other] = await Promise.all(
    ['out', 'out', 'out', 'other'].map(async (name) => (await project.json('run', `./${name}.yaml`)).value),
  );
  const served = await project.serve();
  const why = 'key-of-the-shop was wrong';
  await served.resolve({ id: decided.escalations[0].id, action: 'ABORT', note: why });
  await served.reach(decided.id, 'FAILED');
  const { deadLetterIds: letters } = await served.ask('{ deadLetterIds }');
  await served.ask(
    `mutation($id: ID!, $ids: [ID!], $letters: [ID!]!, $why: String!) {
      dismissDeadLetters(ids: $letters, reason: $why)
      cancelRuns(ids: $ids, reason: $why) { succeeded }
      cancelRun(id: $id, reason: $why) { id }
    }`,
    { id: alone.id, ids: [other.id, cancelled.id], letters, why },
  );
  const { auditTrail } = await served.ask('{ auditTrail { nodes { reason } } }');
  expect(auditTrail.nodes.flatMap(({ reason }) => reason ?? [])).toEqual(Array(5).fill('[redacted] was wrong'));
  expect(storeOf(project)).not.toContain('key-of-the-shop');
});
