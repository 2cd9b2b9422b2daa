/** Is asked at a time in milliseconds. Gives 0 if it admits the call, and otherwise how long until it would. */
export type Limiter = (now: number) => number;

export function tokenBucket(perSecond: number, burst = perSecond): Limiter {
  let [tokens, at] = [burst, -Infinity];
  return (now) => {
    tokens = Math.min(burst, tokens + ((now - at) * perSecond) / 1000);
    at = now;
    if (tokens < 1) return ((1 - tokens) * 1000) / perSecond;
    tokens -= 1;
    return 0;
  };
}

export function fixedWindow(count: number, windowMs = 1000): Limiter {
  let [window, used] = [-1, 0];
  return (now) => {
    if (Math.floor(now / windowMs) !== window) [window, used] = [Math.floor(now / windowMs), 0];
    used += 1;
    return used <= count ? 0 : (window + 1) * windowMs - now;
  };
}

/** With `countsRefused`, a call that it refuses uses up the limit too. */
export function slidingWindow(count: number, windowMs = 1000, countsRefused = false): Limiter {
  let times: number[] = [];
  return (now) => {
    times = times.filter((at) => at > now - windowMs);
    const isFull = times.length >= count;
    if (!isFull || countsRefused) times.push(now);
    return isFull ? (times.at(-count) as number) + windowMs - now : 0;
  };
}

/** Admits that many at a time, each of which takes as long as `latencyMs` says. */
export function atOnce(count: number, latencyMs: () => number): Limiter {
  let ends: number[] = [];
  return (now) => {
    ends = ends.filter((end) => end > now);
    if (ends.length >= count) return Math.min(...ends) - now;
    ends.push(now + latencyMs());
    return 0;
  };
}
