import { expect, test } from 'vitest';
import { failing, useStage } from './support/stage.ts';
import { counts, shows, useVisitors } from './support/visitors.ts';

const stage = useStage(
  {
    chat: { nodes: { reply: { llm: { prompt: 'Hello', models: ['main/one', 'spare/two'] } } } },
    lone: { nodes: { reply: { llm: { prompt: 'Hello', models: ['spare/two'] } } } },
    queued: { nodes: { resize: { worker: 'images' } } },
    ...failing('import'),
    ...failing('export'),
  },
  { settings: { breaker: { threshold: 5, cooldown: '4s' } } },
);
const visit = useVisitors();

async function fail(workflow: string) {
  const run = await stage.served.reach(await stage.served.startRun(workflow), 'PAUSED');
  await stage.served.resolve({ id: run.escalations[0].id, action: 'ABORT' });
  await stage.served.reach(run.id, 'FAILED');
}

test('a breaker is seen to open, go half-open and close, with no reload', async () => {
  const page = await visit(stage.served, '/breakers/');
  const tile = page.getByRole('listitem', { name: 'main', exact: true });
  await shows(tile, /Closed.*0 calls/);
  const chat = async () => stage.served.reach(await stage.served.startRun('chat'), 'COMPLETED');

  stage.simulator.break('main', 'overload');
  await chat();
  await shows(tile, /Simulated Closed.*Overloaded.*1 of 5 failures/);
  await Promise.all([chat(), chat(), chat(), chat()]);
  // A slow page can miss the whole cooldown. A probe that fails opens the breaker again.
  const whileOpen = async () => {
    const text = (await tile.innerText()).replace(/\s+/g, ' ');
    if (text.includes('Half-open')) await chat();
    return text;
  };
  await expect.poll(whileOpen, { interval: 100 }).toMatch(/Open Next probe in \ds Traffic goes to spare\/two for chat/);
  await shows(tile, 'Half-open');
  stage.simulator.mend('main');
  await chat();
  await shows(tile, /Closed.*0 of 5 failures/);
  await shows(page.getByRole('region', { name: 'History' }), /Closed main.*Half-open main.*Open main/);

  await tile.getByRole('button', { name: 'Force open' }).click();
  await page.getByLabel('Reason').fill('Planned maintenance');
  await page.keyboard.press('Enter');
  await shows(tile, /Forced open.*Planned maintenance/);
  await tile.getByRole('button', { name: 'Reset' }).click();
  await page.getByLabel('Reason').fill('It is over');
  await page.keyboard.press('Enter');
  await shows(tile, 'Closed');
  await page.goto('/settings/?tab=audit');
  await shows(page.getByRole('list', { name: 'Audit trail' }), /It is over.*Planned maintenance/);
});

test('a run that waits out a rate limit does not look healthy, and can be cancelled with the rest of its kind', async () => {
  stage.simulator.break('spare', { fault: 'rate-limit', waitMs: 300_000 });
  const id = await stage.served.startRun('lone');
  const page = await visit(stage.served, '/runs/?workflow=lone&status=WAITING');
  await shows(page.getByRole('table'), /Retrying lone 1 node retrying/);
  await page.getByRole('link', { name: 'lone' }).click();
  await shows(page.getByRole('main'), /tries again in [45]m.*Retry now/);
  await page.goBack();
  await page.getByRole('button', { name: 'Cancel 1 run' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Cancel 1 run' }).click();
  await stage.served.reach(id, 'CANCELLED');
});

test('a group of dead letters is previewed, replayed at a rate, and recovered', async () => {
  await Promise.all([fail('import'), fail('import'), fail('import')]);
  const page = await visit(stage.served, '/dead-letters/?workflow=import');
  await shows(page.getByRole('list', { name: 'Causes' }), /import service refused.*3 letters/);
  stage.mend('import');
  await page.getByRole('button', { name: 'Replay all' }).click();
  await shows(page.getByRole('dialog'), '3 of 3 letters can be replayed');
  await page.getByLabel('each second').fill('4');
  await page.getByRole('button', { name: 'Replay 3 letters' }).click();
  await shows(page.getByRole('list', { name: 'Replays' }), /Finished.*at 4 a second 3 recovered, 0 failed/);
  await counts(page.getByRole('list', { name: 'Outcomes' }).getByText('Recovered'), 3);
  await page.getByRole('tab', { name: 'By cause' }).click();
  await shows(page.getByRole('main'), 'No dead letters match');
});

test('one dead letter is replayed with an edited input', async () => {
  await fail('export');
  const page = await visit(stage.served, '/dead-letters/');
  await page.getByRole('button', { name: /export service refused/ }).click();
  await page.getByRole('button', { name: 'Replay', exact: true }).click();
  await page.getByRole('textbox', { name: 'Input' }).fill('{ "mended": true }');
  await page.getByRole('dialog').getByRole('button', { name: 'Replay' }).click();
  const outcomes = page.getByRole('list', { name: 'Outcomes' });
  await shows(outcomes, 'Recovered');
  await outcomes.getByRole('link').click();
  await shows(page.getByRole('main'), /Completed.*Replay of.*"mended": true/);
});

test('a queue that has tasks and no worker is warned of', async () => {
  await stage.served.startRun('queued');
  const page = await visit(stage.served, '/settings/?tab=queues');
  await shows(page.getByRole('main'), 'No worker polls images, which holds 1 task');
  expect(await page.title()).toBe('Settings · Reweave');
});
