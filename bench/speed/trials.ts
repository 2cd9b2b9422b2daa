import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { median } from './report.ts';

export const STEPS = fileURLToPath(new URL('../trials/steps.mjs', import.meta.url));
const TRIAL = fileURLToPath(new URL('../trials/trial.mjs', import.meta.url));

export interface Timing {
  medianMs: number;
  samplesMs: number[];
}

/** The process has no environment, so no key or setting can switch on a peer's tracing. */
export async function trial(spec: object): Promise<number> {
  const { stdout } = await promisify(execFile)(process.execPath, [TRIAL, JSON.stringify(spec)], {
    env: { TMPDIR: process.env.TMPDIR, DO_NOT_TRACK: '1' },
  });
  return JSON.parse(stdout.trim().split('\n').at(-1) as string).ms;
}

/** Takes the trials in turn, again and again, so that a slow spell of the machine falls on all of them. */
export async function alternate<Name extends string>(
  specs: Record<Name, object>,
  repeats: number,
): Promise<Record<Name, Timing>> {
  const entries = Object.entries<object>(specs).map(([name, spec]) => ({ name, spec, samplesMs: [] as number[] }));
  for (let round = 0; round < repeats; round += 1) {
    for (const { spec, samplesMs } of entries) samplesMs.push(await trial(spec));
  }
  const timings = entries.map(({ name, samplesMs }) => [name, { medianMs: median(samplesMs), samplesMs }]);
  return Object.fromEntries(timings);
}
