import { expect, test } from 'vitest';
import { step, useStage } from './support/stage.ts';
import { counts, shows, useVisitors } from './support/visitors.ts';

const stage = useStage({
  sign: { nodes: { stamp: { value: 'Signed' } } },
  triage: {
    nodes: {
      classify: { value: { queue: 'technical' } },
      billing: { needs: 'classify', if: 'needs.classify.queue == "billing"', workflow: 'sign' },
      technical: {
        needs: 'classify',
        if: 'needs.classify.queue == "technical"',
        repeat: { until: 'output.critique == 2', max: 4 },
        nodes: { draft: { value: 'A draft' }, critique: { needs: 'draft', value: '{{ round }}' } },
      },
      paid: { needsAny: ['billing', 'technical'], wait: { event: 'paid', key: 'A1' }, timeout: '3d' },
    },
  },
  documents: {
    nodes: {
      read: step('gated', { each: '{{ input.list }}', idempotent: true, with: { gate: '{{ item }}' } }),
      report: { needs: 'read', value: 'Done' },
    },
  },
  refund: {
    nodes: {
      refund: step('echo', {
        with: { value: 490 },
        approve: { title: 'Refund {{ with.value }} euros', edit: ['value'] },
      }),
    },
  },
  survey: {
    nodes: {
      size: {
        ask: 'Which size does Ada take?',
        schema: { type: 'object', required: ['size'], properties: { size: { type: 'string' } } },
      },
    },
  },
});
const visit = useVisitors();

const boxOf = (page, id: string) => page.getByTitle(id, { exact: true });
const panel = (page) => page.getByRole('region', { name: 'Node', exact: true });
const press = (where, name: string) => where.getByRole('button', { name, exact: true }).click();

test('a run shows a branch not taken, its rounds, and what it waits for', async () => {
  const { id } = await stage.served.reach(await stage.served.startRun('triage'), 'WAITING');
  const page = await visit(stage.served, '/runs/?status=WAITING');
  const wait = /paid waits for the event paid with the key A1, and times out in [23]/;
  await shows(page.getByRole('table'), wait);

  await page.goto(`/run/?id=${id}`);
  await shows(page.getByRole('main'), wait);
  await shows(boxOf(page, 'billing'), 'Its condition was false');
  await counts(page.getByText(/^(Repaired|Added|Degraded)$/), 0);
  await shows(boxOf(page, 'technical'), '2 rounds');
  await press(page, 'Inside technical');
  await press(page, 'Inside technical[2]');
  await boxOf(page, 'technical[2]/critique').click();
  await shows(panel(page), /^technical\[2\]\/critique .*Output 2/);

  await page.goto('/workflows/?name=triage&node=billing/stamp');
  await shows(boxOf(page, 'billing/stamp'), 'stamp Value');
  await shows(boxOf(page, 'technical'), 'Up to 4 rounds');
  await boxOf(page, 'billing').click();
  await shows(page.getByRole('main'), 'Runs if needs.classify.queue == "billing" Runs the workflow sign');
});

test('an each is one box with its progress and its failed items, and Find reaches any item', async () => {
  stage.mend('good');
  const list = Array.from({ length: 30 }, (_, index) => (index === 11 ? 'torn' : 'good'));
  const page = await visit(stage.served, `/run/?id=${(await stage.pause('documents', { list })).id}`);
  await shows(boxOf(page, 'read'), /29 of 30 done.*1 failed/);
  await shows(boxOf(page, 'read[11]'), 'Root cause');
  await counts(page.locator('.react-flow__node'), 5);
  await boxOf(page, 'read').click();
  await shows(panel(page).getByRole('listitem'), /^read\[11\] "torn" .*The torn service refused the upload/);

  await press(page, 'Find a node');
  await page.getByRole('searchbox').fill('read[17]');
  await page.keyboard.press('Enter');
  await shows(panel(page), /^read\[17\] .*At index 17/);
  await shows(boxOf(page, 'read[17]'), 'Item 17');
});

test('the inbox takes an edit, a rejection and an answer', async () => {
  const [edited, rejected, asked] = [
    await stage.pause('refund'),
    await stage.pause('refund'),
    await stage.pause('survey'),
  ];
  const page = await visit(stage.served, edited.path);
  const dialog = page.getByRole('dialog');
  await shows(page.getByRole('article').getByRole('heading', { level: 2 }), 'Refund 490 euros');
  await press(page, 'Approve');
  await dialog.getByLabel('value').fill('');
  await shows(dialog, 'Enter a number');
  expect(await dialog.getByRole('button', { name: 'Approve' }).isDisabled()).toBe(true);
  await dialog.getByLabel('value').fill('49');
  await press(dialog, 'Approve');
  expect((await stage.served.reach(edited.id, 'COMPLETED')).output).toEqual({ refund: 49 });

  await page.goto(rejected.path);
  await press(page, 'Reject');
  await press(dialog, 'Reject');
  await stage.served.reach(rejected.id, 'CANCELLED');

  await page.goto(asked.path);
  await press(page, 'Answer');
  await shows(dialog, 'Which size does Ada take?');
  await dialog.getByRole('group', { name: 'Form' }).getByRole('textbox').fill('L');
  await shows(dialog, 'It fits the schema.');
  await press(dialog, 'Answer');
  expect((await stage.served.reach(asked.id, 'COMPLETED')).output).toEqual({ size: { size: 'L' } });
});
