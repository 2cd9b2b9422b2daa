import { expect, test } from 'vitest';
import { scratchProject } from '../support/index.ts';

/** Enough for a server to read the file in a thread. */
const PADDING = `x-padding:\n${'  - [1, 2, 3]\n'.repeat(4000)}`;
const LISTING = '{ workflows { name } workflowErrors { name message } }';

test('a server takes up a large file, and one that runs it, with every digit, and then reports its fault by line', async () => {
  const project = scratchProject();
  const api = await project.serve();
  const large = (rest: string) => `name: big\n${PADDING}nodes:\n  id: { value: 12345678901234567890${rest} }\n`;
  project.workflow('large', large(''));
  project.workflow('outer', { nodes: { inner: { workflow: 'big' } }, output: 'id {{ needs.inner.id }}' });
  await expect
    .poll(() => api.ask(LISTING))
    .toEqual({ workflows: [{ name: 'big' }, { name: 'outer' }], workflowErrors: [] });
  expect((await api.reach(await api.startRun('outer'), 'COMPLETED')).output).toBe('id 12345678901234567890');
  project.workflow('large', large(', needs: [none]'));
  await expect
    .poll(async () => (await api.ask(LISTING)).workflowErrors[0])
    .toEqual({ name: 'big', message: expect.stringContaining('large.yaml:4004: nodes.id.needs.0: Unknown node') });
});

test("a large file's webhook secret is withheld from another workflow's programs", async () => {
  const project = scratchProject();
  project.env.HOOK_KEY = 'a-secret-of-the-hook';
  const triggers = 'triggers:\n  - { webhook: github, secretEnv: HOOK_KEY }\n';
  project.workflow('large', `${PADDING}${triggers}nodes:\n  a: { value: 1 }\n`);
  const file = project.workflow('peek', { nodes: { peek: { run: 'printenv HOOK_KEY || echo withheld' } } });
  expect((await project.json('run', file)).value.output).toEqual({ peek: 'withheld' });
});
