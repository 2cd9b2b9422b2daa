import { rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { project } from '../files/testing/project.ts';
import { findWorkflow } from './find-workflow.ts';
import { openCatalog } from './index.ts';

const saying = (word) => `description: ${word}\nnodes: { a: { run: [ls] } }`;

test('the catalog follows the folder, and keeps the last good version of a broken file', async () => {
  const { settings, write, at } = project();
  const catalog = await openCatalog(await settings(), { watch: true });
  onTestFinished(catalog.close);
  expect(catalog.list()).toEqual([]);

  write('workflows/flow.yaml', saying('first'));
  await expect.poll(() => catalog.get('flow').description).toBe('first');
  write('workflows/flow.yaml', 'description: second\nnodes: { a: { call: ./late.mjs } }');
  await expect.poll(() => catalog.list()[0].error).toMatch(/flow.yaml:2: .*no module/);
  expect(catalog.get('flow').description).toBe('first');
  write('workflows/late.mjs', '');
  await expect.poll(() => catalog.list()).toMatchObject([{ error: undefined, workflow: { description: 'second' } }]);
  rmSync(at('workflows/flow.yaml'));
  await expect.poll(() => catalog.list()).toEqual([]);
});

test('the catalog says why it has no workflow of a name', async () => {
  const { settings } = project({
    'workflows/broken.yaml': '',
    'workflows/review.JSON': { nodes: { a: { run: 'ls' } } },
    'workflows/twin.yml': `name: review\n${saying('twin')}`,
    'workflows/package.json': {},
    'workflows/.#review.yaml': '',
  });
  const catalog = await openCatalog(await settings());
  expect(catalog.list().map(({ error }) => error)).toEqual([
    expect.stringMatching(/empty/),
    undefined,
    expect.stringMatching(/is taken by/),
  ]);
  expect(() => catalog.get('broken')).toThrow(/The file is empty/);
  expect(() => catalog.get('reveiw')).toThrow('There is no workflow "reveiw". Did you mean "review"?');
});

test('a copy does not take the name of the file that is called so, even while that is broken', async () => {
  const { settings, write, at } = project({
    'workflows/pay-old.yaml': `name: pay\n${saying('copy')}`,
    'workflows/pay.yaml': saying('real'),
  });
  const loaded = await settings();
  expect((await openCatalog(loaded)).get('pay').description).toBe('real');
  write('workflows/pay.yaml', 'nodes: [');
  const catalog = await openCatalog(loaded);
  expect(() => catalog.get('pay')).toThrow(/pay.yaml:1: Not valid/);
  expect(await findWorkflow('pay', [at('workflows')], loaded)).toBe(at('workflows/pay.yaml'));
});

test('a broken file loads once the module that it lacked has come, outside the folder', async () => {
  const { settings, write } = project({ 'workflows/flow.yaml': 'nodes: { a: { call: ../lib/late.mjs } }' });
  const catalog = await openCatalog(await settings(), { watch: true });
  onTestFinished(catalog.close);
  expect(catalog.list()[0].error).toMatch(/no module/);
  write('lib/late.mjs', '');
  const later = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 3_600_000);
  onTestFinished(() => later.mockRestore());
  await expect.poll(() => catalog.list()[0].error).toBeUndefined();
});
