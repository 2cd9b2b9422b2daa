import { parseWorkflow } from '@reweave/runtime';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { APPROVED, expectApproversToHold } from './testing/approvers.ts';
import { codeOf, type Served, serve } from './testing/served.ts';

const load = { call: './steps.mjs#load' };
const by = { names: 'ana' };
const FILES = {
  fails: { nodes: { pay: { call: './steps.mjs#save', approve: { by } } } },
  loops: { nodes: { pay: { ...load, each: '{{ input.missing }}', approve: { by } } } },
  lends: {
    skills: { pay: load },
    nodes: {
      save: { call: './steps.mjs#save', idempotent: true },
      pay: { needs: 'save', skill: 'pay', optional: true, approve: { by } },
    },
  },
};

let api: Served;
let bo: string;
beforeAll(async () => {
  const files = Object.entries(FILES).map(([name, workflow]) => [`workflows/${name}.json`, workflow]);
  api = await serve({ files: { ...APPROVED, ...Object.fromEntries(files) } });
  bo = await api.token('OPERATOR', { name: 'bo' });
});
afterAll(() => api.close());

async function openIn(runId: string, count = 1): Promise<string> {
  const read = () => api.ask('query($runId: ID!) { run(id: $runId) { escalations { id status } } }', { runId });
  await expect.poll(async () => (await read()).escalations.length).toBe(count);
  return (await read()).escalations.find(({ status }) => status === 'OPEN').id;
}

test('groups, the starter, bulk decisions and replays', () => expectApproversToHold(api, api));

test('a failure after the approval is for the approvers too, and nothing of it is remembered', async () => {
  const run = await api.start('fails');
  await api.resolve({ id: await openIn(run), action: 'APPROVE' });
  const id = await openIn(run, 2);
  for (const decision of [{ action: 'RETRY' }, { action: 'PROVIDE_OUTPUT', output: 1 }, { action: 'ABORT' }])
    expect(codeOf(await api.resolve({ id, ...decision }, bo))).toBe('FORBIDDEN');
  expect((await api.resolve({ id, action: 'RETRY', remember: true })).errors[0].message).toContain('approve.by');
  await api.resolve({ id, action: 'PROVIDE_OUTPUT', output: 1 });
  await api.reach(run, 'COMPLETED');
});

test('nobody else supplies the output of the whole loop', async () => {
  const id = await openIn(await api.start('loops', {}));
  expect(codeOf(await api.resolve({ id, action: 'PROVIDE_OUTPUT', output: [] }, bo))).toBe('FORBIDDEN');
});

test('a patch for another step neither drops the step, nor borrows its skill without its approvers', async () => {
  const run = await api.start('lends');
  const patch = async (...steps) => api.resolve({ id: await openIn(run), action: 'APPLY_PATCH', patch: steps }, bo);
  expect((await patch({ type: 'REMOVE_NODE', id: 'pay' })).errors[0].message).toContain('approve.by');
  expect((await patch({ type: 'REPLACE_NODE', id: 'save', skill: 'pay' })).errors).toBeUndefined();
  expect(codeOf(await api.resolve({ id: await openIn(run, 2), action: 'APPROVE' }, bo))).toBe('FORBIDDEN');
});

test.each([
  [[], 'The list is empty'],
  [{ notStarter: false }, 'Give names, groups or notStarter'],
  [{ group: 'finance' }, 'groups'],
  ['{{ input.boss }}', 'not read as a template'],
])('by: %j is refused', async (by, cause) => {
  const workflow = { nodes: { pay: { value: 1, approve: { by } } } };
  await expect(parseWorkflow(workflow, { name: 'bad', directory: api.directory }, api.settings)).rejects.toThrow(cause);
});
