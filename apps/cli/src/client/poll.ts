import { setTimeout as sleep } from 'node:timers/promises';
import { ReweaveError } from '@reweave/engine';

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

/** Asks until there is an answer. It outlasts a restart, but a server that has never answered is taken for a wrong address. */
export async function poll<T>(ask: () => Promise<T | undefined>, signal?: AbortSignal): Promise<T> {
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    try {
      const answer = await ask();
      if (answer !== undefined) return answer;
    } catch (error) {
      if (pause === FIRST_PAUSE_MS || !(error instanceof ReweaveError && error.code === 'UNAVAILABLE')) throw error;
    }
    await sleep(pause, undefined, { signal });
  }
}
