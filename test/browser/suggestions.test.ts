import { expect, test } from 'vitest';
import { useStage } from './support/stage.ts';
import { shows, useVisitors } from './support/visitors.ts';

const stage = useStage({}, { script: ({ provider }) => ({ json: provider === 'spare' ? { queue: 'spam' } : {} }) });
const visit = useVisitors();

const TRIAGE = `nodes:
  classify:
    llm:
      models: [main/one, spare/two]
      prompt: "Which <b>queue</b>?"
    schema: { type: object, required: [queue] }
`;

test("a repair that keeps helping shows on the workflow's screen, with a diff to copy", async () => {
  const { project, served } = stage;
  project.workflow('triage', TRIAGE);
  await expect.poll(async () => (await served.ask('{ workflowNames }')).workflowNames).toContain('triage');
  await Promise.all([1, 2, 3].map(async () => served.reach(await served.startRun('triage'), 'COMPLETED')));
  const page = await visit(served, '/workflows/?name=triage', { permissions: ['clipboard-read', 'clipboard-write'] });
  const card = page.getByRole('region', { name: 'Suggestions' });
  await shows(card, /Needed spare\/two ?in 3 of 3 runs.*Which <b>queue<\/b>/);
  await card.getByRole('button', { name: 'Copy the diff' }).click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toContain('+      models: [spare/two, main/one]');
});
