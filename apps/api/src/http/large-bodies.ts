import { Semaphore } from 'async-mutex';
import type { RequestHandler } from 'express';

const LARGE_BYTES = 2 ** 20;
const MOST_BYTES = 20 * 2 ** 20;
/** A slow sender keeps nobody waiting for longer. */
const LONGEST_TURN_MS = 3000;

/** Large bodies take turns, as each is in memory several times over until it is answered. They wait in their sockets. */
export function largeBodiesInTurn(): RequestHandler {
  const room = new Semaphore(MOST_BYTES);
  return async (request, response, next) => {
    const bytes = Number(request.headers['content-length'] ?? 0);
    if (bytes < LARGE_BYTES) return next();
    const [, release] = await room.acquire(Math.min(bytes, MOST_BYTES));
    if (response.closed) return release();
    const timer = setTimeout(release, LONGEST_TURN_MS).unref();
    response.once('close', () => {
      clearTimeout(timer);
      release();
    });
    next();
  };
}
