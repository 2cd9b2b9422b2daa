import { timerMs } from '../timers.ts';
import type { Viewer } from './tokens.ts';

/** Calls back once the viewer's token or session has expired. Returns a function that stops this. */
export function onExpiry({ endsAt }: Viewer, listener: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  // A timer may fire a little early, and cannot span months.
  const wait = (): void => {
    timer = setTimeout(() => (Date.now() < endsAt ? wait() : listener()), timerMs(endsAt - Date.now())).unref();
  };
  if (Number.isFinite(endsAt)) wait();
  return () => clearTimeout(timer);
}
