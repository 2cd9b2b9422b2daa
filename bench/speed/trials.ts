import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { median } from './report.ts';

export const STEPS = fileURLToPath(new URL('../trials/steps.mjs', import.meta.url));
const TRIAL = fileURLToPath(new URL('../trials/trial.mjs', import.meta.url));

export interface Timing {
  medianMs: number;
  samplesMs: number[];
  /** From the start of the process to the end of the workload. */
  medianProcessMs: number;
}

interface Sample {
  ms: number;
  processMs: number;
}

/** The process has no environment, so no key or setting can switch on a peer's tracing. */
export async function trial(spec: object): Promise<Sample> {
  const { stdout } = await promisify(execFile)(process.execPath, [TRIAL, JSON.stringify(spec)], {
    env: { TMPDIR: process.env.TMPDIR, DO_NOT_TRACK: '1' },
  });
  return JSON.parse(stdout.trim().split('\n').at(-1) as string);
}

/** Takes the trials in turn, again and again, so that a slow spell of the machine falls on all of them. */
export async function alternate<Name extends string>(
  specs: Record<Name, object>,
  repeats: number,
): Promise<Record<Name, Timing>> {
  const entries = Object.entries<object>(specs).map(([name, spec]) => ({ name, spec, samples: [] as Sample[] }));
  for (let round = 0; round < repeats; round += 1) {
    for (const { spec, samples } of entries) samples.push(await trial(spec));
  }
  const timings = entries.map(({ name, samples }) => {
    const samplesMs = samples.map(({ ms }) => ms);
    const medianProcessMs = median(samples.map(({ processMs }) => processMs));
    return [name, { medianMs: median(samplesMs), samplesMs, medianProcessMs }];
  });
  return Object.fromEntries(timings);
}
