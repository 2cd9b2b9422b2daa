import { setMaxListeners } from 'node:events';
import { FAULTS, type Fault, NO_FAULT } from './faults.ts';
import { judge, type Verdict } from './judge.ts';
import { type Baseline, runLangGraph } from './langgraph.ts';
import type { Order } from './orders.ts';
import type { Ending } from './pipeline.ts';
import { type HealingReport, HINTED, isHealed, REWEAVE, RUNS, RUNS_AFTER, type Series } from './report.ts';
import { openProject } from './reweave.ts';
import { openWorld, type World } from './world.ts';

export { formatHealing, type HealingReport } from './report.ts';

/** Most of a series is spent in back-offs. More at once would stretch the waits that an outage is measured against. */
const AT_ONCE = 2;

const BASELINES: Record<string, Baseline> = {
  Retries: { hasFallbacks: false, hasLoops: false },
  Fallback: { hasFallbacks: true, hasLoops: false },
  Loops: { hasFallbacks: true, hasLoops: true },
};

async function play(world: World, number: number, run: (order: Order) => Promise<Ending>): Promise<Verdict> {
  const account = world.open(number);
  return judge(account, await run(account.order));
}

async function playSeries(
  world: World,
  run: (order: Order) => Promise<Ending>,
  from = 1,
  to = RUNS,
): Promise<Verdict[]> {
  const runs: Verdict[] = [];
  for (let number = from; number <= to; number += 1) runs.push(await play(world, number, run));
  return runs;
}

async function playReweave(world: World, writes: boolean): Promise<Omit<Series, 'fault' | 'policy'>> {
  const project = await openProject(world);
  try {
    const runs = await playSeries(world, project.run);
    if (!writes) return { runs };
    const suggestions = await project.writeSuggestions();
    return { runs, written: { suggestions, runs: await playSeries(world, project.run, RUNS + 1, RUNS + RUNS_AFTER) } };
  } finally {
    await project.close();
  }
}

async function measure(fault: Fault, policy: string, seed: string): Promise<Series> {
  const world = await openWorld(fault, seed, policy === HINTED);
  const baseline = BASELINES[policy];
  try {
    if (baseline)
      return { fault, policy, runs: await playSeries(world, (order) => runLangGraph(order, world, baseline)) };
    const writes = policy === REWEAVE && (fault.recurs === true || fault.kind === NO_FAULT);
    return { fault, policy, ...(await playReweave(world, writes)) };
  } finally {
    await world.close();
  }
}

/** Hints are given only where Reweave has not done without them. */
async function compare(fault: Fault, seed: string): Promise<Series[]> {
  const series = await Promise.all([...Object.keys(BASELINES), REWEAVE].map((policy) => measure(fault, policy, seed)));
  const needsHints = fault.hasHint && !isHealed(series.at(-1) as Series);
  return needsHints ? [...series, await measure(fault, HINTED, seed)] : series;
}

/** `only` picks the faults whose name or kind holds that text. */
export async function measureHealing({ seed = '1', only = '' } = {}): Promise<HealingReport> {
  // LangChain adds a listener to one signal for each call in flight, and Node warns of more than ten.
  setMaxListeners(0);
  const faults = FAULTS.filter(({ kind, name }) => kind === NO_FAULT || name.includes(only) || kind.includes(only));
  const results: Series[][] = [];
  const waiting = faults.entries();
  const work = async (): Promise<void> => {
    for (const [place, fault] of waiting) results[place] = await compare(fault, seed);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return { seed, series: results.flat() };
}
