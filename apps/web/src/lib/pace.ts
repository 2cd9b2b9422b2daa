const SHORTEST_REST_MS = 300;

/**
 * Runs `work` when asked, one run at a time. Requests made meanwhile become one more run, after a rest that grows with
 * the time that the work took, so that a busy server is asked less often.
 */
export function pace(work: () => Promise<void>): () => void {
  let busy = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    while (wanted) {
      wanted = false;
      const startedAt = Date.now();
      await work();
      await new Promise((wake) =>
        setTimeout(wake, Math.max(SHORTEST_REST_MS, Math.min(2 * (Date.now() - startedAt), 3000))),
      );
    }
    busy = false;
  };
}
