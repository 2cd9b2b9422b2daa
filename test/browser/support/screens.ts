import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import type { Served } from '../../support/index.ts';
import { settled } from './browser.ts';

export interface Screen {
  path: string;
  /** The button that opens what is to be seen. */
  press?: RegExp;
}

/** The screens that any server has, with or without data. */
export const LISTS: Record<string, Screen> = {
  overview: { path: '/' },
  inbox: { path: '/inbox/' },
  decided: { path: '/inbox/?view=decided' },
  runs: { path: '/runs/' },
  breakers: { path: '/breakers/' },
  mutations: { path: '/mutations/' },
  'what-works': { path: '/mutations/?tab=results' },
  'by-step': { path: '/mutations/?tab=steps' },
  fixes: { path: '/mutations/?tab=fixes' },
  'dead-letters': { path: '/dead-letters/' },
  replays: { path: '/dead-letters/?tab=replays' },
  providers: { path: '/settings/' },
  workflows: { path: '/workflows/' },
  queues: { path: '/settings/?tab=queues' },
  tokens: { path: '/settings/?tab=tokens' },
  audit: { path: '/settings/?tab=audit' },
  start: { path: '/runs/?start=*' },
  explorer: { path: '/explorer/' },
};

const LANDMARKS = `{
  runs(filter: { workflow: "confident-review", status: [COMPLETED] }) { nodes { id } }
  mutationLog(filter: { level: [4] }, first: 1) { nodes { id } }
  failures: incidents(filter: { workflow: "invoice" }) { nodes { id } }
  approvals: incidents(filter: { kind: [APPROVAL] }) { nodes { id } }
  deadLetterGroups { nodes { id: fingerprint } }
  breakerHistory(breakerId: "provider:openai") { nodes { id } }
}`;

async function landmarksOf(demo: Served): Promise<Record<string, string>> {
  for (const deadline = Date.now() + 240_000; ; await sleep(500)) {
    const found = Object.entries(await demo.ask(LANDMARKS)).map(([name, { nodes }]) => [name, nodes[0]?.id]);
    const missing = found.filter(([, id]) => !id).map(([name]) => name);
    if (missing.length === 0) return Object.fromEntries(found.map(([name, id]) => [name, encodeURIComponent(id)]));
    if (Date.now() > deadline) throw new Error(`After four minutes the demo still has no ${missing.join(', ')}.`);
  }
}

/** Every screen of the demo, once its runs have filled them. */
export async function screensOf(demo: Served): Promise<Record<string, Screen>> {
  const ids = await landmarksOf(demo);
  const run = `/run/?id=${ids.runs}`;
  const failure = `/inbox/?incident=${ids.failures}`;
  return {
    ...LISTS,
    inbox: { path: failure },
    approval: { path: `/inbox/?incident=${ids.approvals}` },
    'output-editor': { path: failure, press: /^Supply output/ },
    'patch-editor': { path: failure, press: /^Write a patch/ },
    abort: { path: failure, press: /^Abort run/ },
    workflow: { path: '/workflows/?name=invoice' },
    graph: { path: run },
    node: { path: `${run}&node=review` },
    timeline: { path: `${run}&tab=timeline` },
    events: { path: `${run}&tab=events&event=5` },
    mutation: { path: `/mutations/?mutation=${ids.mutationLog}` },
    'dead-letters': { path: `/dead-letters/?group=${ids.deadLetterGroups}` },
    replay: { path: '/dead-letters/', press: /^Replay all/ },
  };
}

export async function show(page: Page, { path, press }: Screen): Promise<void> {
  await page.goto(path);
  if (press) await page.getByRole('button', { name: press }).first().click();
  // The editor is large, and colours its text last of all.
  if (path === '/explorer/') await page.locator('.mtki').last().waitFor({ timeout: 90_000 });
  await settled(page);
}
