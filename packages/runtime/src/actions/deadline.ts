import { timerMs } from '../timers.ts';
import { Deadline } from './failures.ts';
import { Stop } from './stop.ts';

export interface StepDeadline {
  /** Aborted at the deadline, or with the outer one. */
  stop: Stop;
  /** No time passes while any such wait lasts. */
  offTheClock<T>(wait: Promise<T>): Promise<T>;
  clear(): void;
}

export function startDeadline(timeoutMs: number, remainingMs: number, outer: Stop): StepDeadline {
  const stop = new Stop();
  let endsAt = performance.now() + remainingMs;
  let [waits, stoppedAt, isCleared] = [0, 0, false];
  const tick = (): void => {
    const leftMs = endsAt - performance.now();
    if (leftMs > 0) timer = setTimeout(tick, timerMs(Math.ceil(leftMs)));
    else stop.abort(new Deadline(`The step passed its timeout of ${timeoutMs / 1000} s`));
  };
  let timer = setTimeout(tick, timerMs(remainingMs));
  const unlisten = outer.listen(() => stop.abort(outer.reason));
  return {
    stop,
    offTheClock(wait) {
      if (waits++ === 0) stoppedAt = performance.now();
      clearTimeout(timer);
      return wait.finally(() => {
        if (--waits > 0 || isCleared) return;
        endsAt += performance.now() - stoppedAt;
        tick();
      });
    },
    clear() {
      isCleared = true;
      clearTimeout(timer);
      unlisten();
    },
  };
}
