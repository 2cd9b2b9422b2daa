import { expect, test } from 'vitest';
import { scratchProject } from '../support/index.ts';

test('a time budget stops the step that is running', async () => {
  const project = scratchProject();
  const file = project.workflow('slow', {
    budget: { time: '500ms' },
    nodes: { nap: { run: ['sleep', '600'], idempotent: true } },
  });
  const { value } = await project.json('run', file);
  expect([value.status, value.escalations.map(({ kind }) => kind)]).toEqual(['PAUSED', ['BUDGET']]);
});

test("outputs that together pass the run's limit are refused, with its name", async () => {
  const project = scratchProject();
  project.settings({ limits: { runBytes: '10kb' } });
  const big = { run: 'head -c 4000 /dev/zero | tr "\\0" x', idempotent: true };
  const { value } = await project.json('run', project.workflow('big', { nodes: { a: big, b: big, c: big } }));
  expect(value.escalations.map(({ summary }) => summary)).toEqual([expect.stringContaining('limits.runBytes')]);
});
