// Measures the built console in Chromium.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { launchChromium, openPage } from '../../test/browser/support/browser.ts';
import { Project, type Served } from '../../test/support/index.ts';
import { median, type Options, passedOver, type Report } from './report.ts';

interface Task {
  id: string;
  parents: string[];
}

interface Frames {
  perSecond: number;
  p95Ms: number;
  longestMs: number;
}

interface ConsoleFigures {
  /** Times to open are medians, from the request to the drawn graph, with an empty cache. */
  graph: {
    nodes: number;
    openWhileRunningMs: number;
    openFinishedMs: number;
    clickWhileRunningMs: number;
    framesWhileRunning: Frames;
  };
  /** `jumpMs` is from a move of the scroll bar to rows with their text. */
  events: { count: number; openMs: number; jumpMs: number; framesWhileScrolling: Frames };
}

const REPEATS = 3;
const EVENTS = 40_000;
const SMOOTH = { unit: 'frames/s', atLeast: 50 };
/** With 32 nodes in flight, about 80 end each second. */
const STEP_MS = 400;
const STEPS = `export const rest = () => new Promise((done) => setTimeout(done, ${STEP_MS}, 1));
export const pass = () => 1;`;

function largestGraph(folder: string): Task[] {
  const files = readdirSync(folder).filter((name) => name.endsWith('.json'));
  const graphs = files.map((name): Task[] => JSON.parse(readFileSync(join(folder, name), 'utf8')));
  return graphs.reduce((largest, graph) => (graph.length > largest.length ? graph : largest));
}

function workflowOf(tasks: Task[], step: string): object {
  return {
    nodes: Object.fromEntries(
      tasks.map(({ id, parents }) => [id, { needs: parents, call: `./steps.mjs#${step}`, idempotent: true }]),
    ),
  };
}

async function medianOf(measure: (round: number) => Promise<number>): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < REPEATS; round += 1) times.push(await measure(round));
  return median(times);
}

// What runs in the page is text, as the TypeScript loader rewrites functions in ways that a page cannot run.
const frame = 'await new Promise(requestAnimationFrame)';
const click = (label: string): string => `document.querySelector('button[aria-label="${label}"]').click()`;

/** Runs `action` in the page, and gives the time at which `selector` was painted. It counts from navigation if there is no action. */
function timeUntil(page: Page, selector: string, action?: string): Promise<number> {
  return page.evaluate(`(async () => {
    const start = ${action ? 'performance.now()' : 0};
    ${action ?? ''};
    while (!document.querySelector(${JSON.stringify(selector)})) {
      if (performance.now() - start > 60000) throw new Error('It never appeared.');
      ${frame};
    }
    ${frame};
    return performance.now() - start;
  })()`);
}

async function framesOf(page: Page, durationMs: number, eachFrame = ''): Promise<Frames> {
  const gaps: number[] = await page.evaluate(`(async () => {
    const times = [${frame}];
    while (times.at(-1) - times[0] < ${durationMs}) { ${eachFrame}; times.push(${frame}); }
    return times.slice(1).map((time, index) => time - times[index]).sort((a, b) => a - b);
  })()`);
  const [p95Ms, longestMs] = [gaps[Math.floor(gaps.length * 0.95)], Math.max(...gaps)].map(Math.round);
  return { perSecond: Math.round((1000 * gaps.length) / gaps.reduce((sum, gap) => sum + gap)), p95Ms, longestMs };
}

type NewPage = () => Promise<Page>;

async function timeToOpen(newPage: NewPage, path: string, selector: string): Promise<number> {
  const page = await newPage();
  await page.goto(path, { waitUntil: 'commit' });
  return timeUntil(page, selector).finally(() => page.context().close());
}

async function stateOf(served: Served, id: string): Promise<{ status: string; seq: number }> {
  return (await served.ask('query($id: ID!) { run(id: $id) { status seq } }', { id })).run;
}

async function finish(served: Served, id: string): Promise<number> {
  while ((await stateOf(served, id)).status === 'EXECUTING') await sleep(250);
  const { status, seq } = await stateOf(served, id);
  if (status !== 'COMPLETED') throw new Error(`The run is ${status}.`);
  return seq;
}

/** Each measurement gets a run of its own, so that none outlasts its run. */
async function whileRunning<T>(served: Served, measure: (path: string) => Promise<T>): Promise<T> {
  const id = await served.startRun('graph');
  const figure = await measure(`/run/?id=${id}`);
  if ((await stateOf(served, id)).status !== 'EXECUTING') throw new Error('The run ended before it had been measured.');
  await served.ask('mutation($id: ID!) { cancelRun(id: $id) { id } }', { id });
  return figure;
}

async function measureGraph(served: Served, newPage: NewPage): Promise<Omit<ConsoleFigures['graph'], 'nodes'>> {
  const box = '.react-flow__node button';
  const openWhileRunningMs = await medianOf(() => whileRunning(served, (path) => timeToOpen(newPage, path, box)));
  const page = await newPage();
  const onGraph = <T>(measure: () => Promise<T>): Promise<T> =>
    whileRunning(served, (path) =>
      page
        .goto(path)
        .then(() => timeUntil(page, box))
        .then(measure),
    );
  const framesWhileRunning = await onGraph(() => framesOf(page, 5000));
  const clickWhileRunningMs = await onGraph(() =>
    medianOf(async () => {
      const time = await timeUntil(page, '[aria-label=Nodes] li', click('Find a node'));
      await timeUntil(page, 'body:not(:has([aria-label=Nodes]))', click('Close the list'));
      return time;
    }),
  );
  await page.context().close();
  const id = await served.startRun('finished');
  await finish(served, id);
  const openFinishedMs = await medianOf(() => timeToOpen(newPage, `/run/?id=${id}`, box));
  return { openWhileRunningMs, openFinishedMs, clickWhileRunningMs, framesWhileRunning };
}

async function measureEvents(served: Served, newPage: NewPage): Promise<ConsoleFigures['events']> {
  const id = await served.startRun('events');
  const count = await finish(served, id);
  const path = `/run/?id=${id}&tab=events`;
  const row = (seq: number): string => `[aria-label=Events] [aria-posinset="${seq}"] time`;
  const openMs = await medianOf(() => timeToOpen(newPage, path, row(1)));
  const page = await newPage();
  await page.goto(path);
  await page.getByText('The hash chain is intact').waitFor();
  const list = `document.querySelector('ol[aria-label=Events]').parentElement`;
  const framesWhileScrolling = await framesOf(page, 5000, `${list}.scrollTop += 60`);
  const jumpMs = await medianOf((round) => {
    const share = (round + 1) / (REPEATS + 1);
    return timeUntil(page, row(Math.ceil(count * share) + 5), `${list}.scrollTop = ${list}.scrollHeight * ${share}`);
  });
  return { count, openMs, jumpMs, framesWhileScrolling };
}

/** Opens the largest graph in the folder while it runs, and scrolls a log of 40,000 events. */
export async function measureConsole({ graphs }: Options): Promise<Report> {
  if (!graphs) return passedOver();
  const tasks = largestGraph(graphs);
  const project = new Project();
  const browser = await launchChromium();
  try {
    project.write('workflows/steps.mjs', STEPS);
    project.workflow('graph', workflowOf(tasks, 'rest'));
    project.workflow('finished', workflowOf(tasks, 'pass'));
    // A step logs its start and its end.
    project.workflow(
      'events',
      workflowOf(
        Array.from({ length: EVENTS / 2 }, (_, index) => ({ id: `step_${index}`, parents: [] })),
        'pass',
      ),
    );
    const served = await project.serve();
    const newPage = (): Promise<Page> => openPage(browser, served.url, served.token);
    const graph = { nodes: tasks.length, ...(await measureGraph(served, newPage)) };
    const events = await measureEvents(served, newPage);
    const opens = `The console opens a running graph of ${tasks.length.toLocaleString('en')} nodes`;
    const findings = [
      { name: opens, value: graph.openWhileRunningMs / 1000, unit: 's', atMost: 2 },
      { name: 'Drawing that graph while it runs', value: graph.framesWhileRunning.perSecond, ...SMOOTH },
      { name: 'Scrolling 40,000 events', value: events.framesWhileScrolling.perSecond, ...SMOOTH },
    ];
    return { findings, figures: { graph, events } };
  } finally {
    await browser.close();
    await project.close();
  }
}
