import { AxeBuilder } from '@axe-core/playwright';
import { expect, test } from 'vitest';
import { PNG } from '../files/support.ts';
import { step, useStage } from './support/stage.ts';
import { counts, shows, useVisitors } from './support/visitors.ts';

const TURNS = 25;
const MARKUP = '<img src=x onerror=alert(1)>';
const echo = step('echo', { idempotent: true });
const skills = { lookup: echo, photo: { file: './scan.png' }, refund: { ...echo, approve: { edit: ['value'] } } };
const agent = (prompt: string, models = ['main/one']) => ({
  skills,
  nodes: { clerk: { llm: { prompt, models, tools: Object.keys(skills), maxTurns: TURNS } } },
});
const ask = (name: string, value?: unknown) => ({ name, arguments: { value } });

/** Ends each reply that is being written. */
const endings: (() => void)[] = [];

function script({ provider, prompt, turns, results }) {
  if (prompt === 'Write') {
    const endsAfter = new Promise<void>((resolve) => endings.push(resolve));
    const text = provider === 'main' ? 'A false start that is cut off.' : 'The second draft is the one that stands.';
    return { text, endsAfter, fault: provider === 'main' ? 'cut' : undefined };
  }
  if (prompt === 'Count') return turns < TURNS - 1 ? { calls: [ask('lookup', turns)] } : 'Counted.';
  if (turns === 0) return { text: MARKUP, calls: [ask('lookup', 'A1'), ask('photo'), ask('shell')] };
  return turns === 1 ? { calls: [ask('refund', 140)] } : `Done: ${results.at(-1)}`;
}

const chain = ['main/one', 'spare/two'];
const stage = useStage(
  {
    support: agent('Help with order A1'),
    long: agent('Count'),
    agent: agent('Write', chain),
    plain: { nodes: { clerk: { llm: { prompt: 'Write', models: chain } } } },
  },
  { script },
);
const visit = useVisitors();

test('an agent is one box that opens its conversation, and an approval says which call it is for', async () => {
  stage.project.write('workflows/scan.png', PNG);
  const { id } = await stage.pause('support');
  const page = await visit(stage.served, `/run/?id=${id}`);
  await page.getByRole('button', { name: /^Waiting clerk Agent · 2 turns/ }).click();
  expect(await page.locator('button[title^="clerk["]').count()).toBe(0);

  const turn = (number) => page.getByRole('listitem', { name: `Turn ${number}` });
  const call = (tool) => page.getByRole('listitem', { name: `Call of ${tool}` });
  await shows(turn(1), /main\/one.* tokens · \$0\.0\d+ <img src=x/);
  await shows(call('lookup'), /Completed value: "A1" A1/);
  await shows(call('shell'), /Not run The model was told: There is no tool "shell"/);
  const preview = call('photo').getByRole('img', { name: 'Preview of scan.png' });
  await preview.scrollIntoViewIfNeeded();
  await expect.poll(() => preview.evaluate((image) => image.naturalWidth)).toBe(1);
  await shows(call('refund'), /Needs approval value: 140/);
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ['violations'] })
      .analyze();
    expect(violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')).toEqual([]);
  }

  await call('refund').getByRole('link', { name: 'Review' }).click();
  const incident = page.getByRole('article', { name: 'Incident' });
  await shows(incident, /A call of refund by the agent clerk, in turn 2.*Conversation.*Help with order A1/);
  await page.goBack();
  const { escalations } = await stage.served.run(id);
  await stage.served.resolve({ id: escalations[0].id, action: 'APPROVE', with: { value: 70 }, note: 'Half of it.' });
  await shows(call('refund'), /Approved by \S+ Half of it\. Changed by its approver to value: 70/);
  await shows(turn(3), /Done: .*70/);

  await call('lookup').getByRole('link', { name: 'lookup' }).click();
  await shows(page.getByRole('region', { name: 'Node' }), /A call of lookup by the agent clerk, in turn 1.*Attempts/);
  expect(await page.locator('button[title="clerk"]').getAttribute('aria-pressed')).toBe('true');
});

test.each(['plain', 'agent'])(
  "the %s node's text shows as it is written, and goes when it is withdrawn",
  async (name) => {
    const id = await stage.served.startRun(name);
    const page = await visit(stage.served, `/run/?id=${id}&node=clerk`);
    const written = page.getByRole('figure', { name: 'Text so far' });
    await shows(written, /^main\/one Simulated is writing A false start/);
    endings.shift()();
    await shows(written, /^spare\/two Simulated is writing The second draft/);
    await counts(written, 1);
    endings.shift()();
    await shows(page.getByRole('region', { name: 'Node' }), /Output The second draft is the one that stands\./);
    await counts(written, 0);
  },
);

test('a long conversation opens on its last turns, and pages through the rest', async () => {
  const { id } = await stage.served.reach(await stage.served.startRun('long'), 'COMPLETED');
  const page = await visit(stage.served, `/run/?id=${id}&node=clerk`, { viewport: { width: 390, height: 844 } });
  const turns = page.getByRole('list', { name: 'Turns' });
  await shows(turns, /^Turn 16 .*Turn 25 .*Counted\.$/);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  for (const [button, first] of [
    ['Earlier', 6],
    ['Earlier', 1],
    ['Later', 11],
    ['Latest', 16],
    ['First', 1],
  ]) {
    await page.getByRole('button', { name: `${button} turns` }).click();
    await shows(turns, new RegExp(`^Turn ${first} `));
    await counts(turns.getByRole('listitem', { name: /^Turn/ }), 10);
  }
});
