import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

/** Its one number shows that a contender really ran every step. The threads in which Reweave calls functions share it. */
export const tally = getEnvironmentData('tally') ?? new Int32Array(new SharedArrayBuffer(4));
setEnvironmentData('tally', tally);

const note = (file) => appendFileSync(file, `${Date.now()}\n`);

export function nothing() {
  Atomics.add(tally, 0, 1);
  return 1;
}

export function wrongOnce({ feedback }) {
  return feedback ? nothing() : 'not a number';
}

export function fail() {
  throw new Error('The step is broken.');
}

export function asTold(context) {
  return { nothing, wrongOnce, fail }[context.input.fate](context);
}

/** Never shorter than `ms`, though a timer may fire up to a millisecond early. */
export async function rest({ with: { ms } }) {
  const end = performance.now() + ms;
  while (performance.now() < end) await sleep(end - performance.now());
  return nothing();
}

export function failForGood() {
  note('failed');
  fail();
}

export function holdUntilRestart() {
  const isRestarted = existsSync('restarted');
  note(isRestarted ? 'moved' : 'held');
  return isRestarted ? nothing() : new Promise(() => {});
}

export function dieOnce() {
  if (existsSync('died')) return nothing();
  writeFileSync('died', '');
  process.kill(process.pid, 'SIGKILL');
}
