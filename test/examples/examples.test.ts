import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHANGES, UNBALANCED_INVOICE } from '../../apps/cli/src/demo/inputs.ts';
import { ROOT, scratchProject } from '../support/index.ts';
import { exampleProject } from './stage.ts';

test('every example is valid under the shipped settings, which name real providers', async () => {
  const folder = join(ROOT, 'examples/workflows');
  const files = readdirSync(folder)
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => join(folder, name));
  const project = scratchProject();
  // `check` calls nothing.
  Object.assign(project.env, {
    OPENAI_API_KEY: 'unused',
    ANTHROPIC_API_KEY: 'unused',
    GOOGLE_GENERATIVE_AI_API_KEY: 'unused',
  });
  const { value } = await project.json('check', ...files, '--config', join(ROOT, 'examples/reweave.yaml'));
  expect(value.files.map(({ error }) => error)).toEqual(files.map(() => null));
});

test('package packs a sound folder, and stops at a broken one', async () => {
  const { project, run } = await exampleProject();
  const { output } = await run('package', { out: project.path('out') });
  expect(output.files).toBe(4);
  expect(output.sha256).toBe(createHash('sha256').update(readFileSync(output.archive)).digest('hex'));

  project.write('app/main.mjs', 'export const = 1;');
  project.write('app/.env', 'KEY=1');
  const { escalations } = await run('package', { folder: project.path('app'), out: project.path('out') });
  expect(escalations.map(({ summary }) => summary).join()).toMatch(
    /(?=.*main\.mjs does not parse)(?=.*\.env holds secrets)/,
  );
  expect(readdirSync(project.path('out'))).toHaveLength(1);
});

test('triage takes one branch, and answers from three providers, and from two when one is down', async () => {
  const { models, run } = await exampleProject();
  const input = { ticket: 'I was charged twice.' };
  const output = { queue: 'billing', urgency: 'high', reply: expect.stringContaining('billing') };
  expect(await run('triage', input)).toMatchObject({ output, mutations: [] });
  expect(models.calls.map(({ provider }) => provider).sort()).toEqual(['anthropic', 'google', 'openai']);
  expect(await run('triage', { ticket: 'I lost my password.' })).toMatchObject({
    output: { queue: 'account', reply: expect.stringContaining('confirm this request') },
    nodes: expect.arrayContaining([expect.objectContaining({ id: 'billing', status: 'SKIPPED' })]),
    mutations: [],
  });

  models.break('openai', 'overload');
  expect(await run('triage', input)).toMatchObject({ output, mutations: [{ strategy: 'MODEL_FAILOVER' }] });
});

test('digest is split, and keeps every change in its order', async () => {
  const { run } = await exampleProject();
  const { output, mutations } = await run('digest', { changes: CHANGES });
  expect(mutations).toMatchObject([{ type: 'SPLIT_PARALLEL' }]);
  expect(output.toLowerCase().split('\n')).toEqual(
    CHANGES.map((change) => `- ${change.split(': ')[1].toLowerCase()}.`),
  );
});

test('invoice passes a sound invoice, and asks a person about one that does not add up', async () => {
  const { run } = await exampleProject();
  expect((await run('invoice', { invoice: 'Hosting 120.00\nSupport 45.00\nTotal 165.00' })).output.total).toBe(165);
  const { escalations } = await run('invoice', { invoice: UNBALANCED_INVOICE });
  expect(escalations).toMatchObject([{ status: 'OPEN', summary: expect.stringContaining('183.50') }]);
});

test('refund files nothing until it is approved, and then the edited amount', async () => {
  const { project, run } = await exampleProject();
  const { id, escalations } = await run('refund', { order: 'A-1', amount: 5, folder: project.directory });
  expect(project.read(`refund-${id}.json`)).toBe('');
  const served = await project.serve();
  await served.resolve({ id: escalations[0].id, action: 'APPROVE', with: { amount: 4 } });
  const { output } = await served.reach(id, 'COMPLETED');
  expect(output).toEqual({ amount: 4, notice: 'We have refunded order A-1, for $4.' });
  expect(JSON.parse(project.read(`refund-${id}.json`))).toEqual({ order: 'A-1', amount: 4 });
});

test('callback words a reminder once its time is up', async () => {
  const { project, run } = await exampleProject();
  project.write('workflows/callback.yaml', project.read('workflows/callback.yaml').replace('3d', '10ms'));
  expect((await run('callback', { contract: 'C-1' })).output).toBe('Contract C-1 still needs your signature.');
});

test('convert converts at the rates in a file', async () => {
  const { project, run } = await exampleProject();
  const rates = project.path(project.write('rates.json', { EUR: 0.5 }));
  expect((await run('convert', { amount: 9, currency: 'EUR', rates })).output).toEqual({
    amount: 4.5,
    currency: 'EUR',
  });
});
