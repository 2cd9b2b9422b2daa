import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Served } from './project.ts';

const LANES = 16;
const STARTS_A_REQUEST = 25;

const places = Array.from({ length: STARTS_A_REQUEST }, (_, place) => place);
const START = `mutation(${places.map((place) => `$r${place}: StartRunInput!`)}) {
  ${places.map((place) => `r${place}: startRun(input: $r${place}) { id }`).join('\n')}
}`;

export function residentMb(served: Served): number {
  const kib = execFileSync('ps', ['-o', 'rss=', '-p', String(served.process.child.pid)], { encoding: 'utf8' });
  return (Number(kib) * 1024) / 1e6;
}

export async function countRuns(served: Served, ...status: string[]): Promise<number> {
  const query = 'query($status: [RunStatus!]) { runs(filter: { status: $status }, first: 1) { totalCount } }';
  return (await served.ask(query, { status })).runs.totalCount;
}

/** Starts them through the API. The count is a multiple of 25. */
export async function startRuns(served: Served, count: number, next: () => object): Promise<void> {
  let requests = count / STARTS_A_REQUEST;
  const lane = async (): Promise<void> => {
    while (requests-- > 0) await served.ask(START, Object.fromEntries(places.map((place) => [`r${place}`, next()])));
  };
  await Promise.all(Array.from({ length: LANES }, lane));
}

export async function until(what: string, isSo: () => unknown, everyMs = 100): Promise<void> {
  const deadline = performance.now() + 120_000;
  while (!(await isSo())) {
    if (performance.now() > deadline) throw new Error(`Two minutes were not enough for ${what}.`);
    await sleep(everyMs);
  }
}

export function rested(served: Served): Promise<void> {
  return until(
    'the runs to rest',
    async () => (await countRuns(served, 'EXECUTING', 'VERIFYING', 'COMPENSATING')) === 0,
  );
}
