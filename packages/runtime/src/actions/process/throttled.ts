const SHORTEST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 15_000;
/** Each showing costs a commit, so the pause grows to this share of the time that the program has run. */
const PAUSE_SHARE = 1 / 50;

/** Calls `show` a little after each `changed`, and at most twice a second, until `stop`. */
export function throttled<T>(show: (subject: T) => void): { changed(subject: T): void; stop(): void } {
  const startedAt = performance.now();
  let timer: NodeJS.Timeout | undefined;
  const fire = (subject: T): void => {
    timer = undefined;
    show(subject);
  };
  return {
    changed(subject) {
      const pauseMs = (performance.now() - startedAt) * PAUSE_SHARE;
      timer ??= setTimeout(fire, Math.min(Math.max(pauseMs, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS), subject);
    },
    stop: () => clearTimeout(timer),
  };
}
