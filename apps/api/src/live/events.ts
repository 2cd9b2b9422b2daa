import type { Row } from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { closingWith } from './subscriber-queue.ts';

const EVENTS_PER_READ = 200;

/** The log itself is the queue: it is read at the client's pace, so nothing piles up and nothing is missed. */
export function followEvents(
  { feeds, loaders, onOverflow }: ApiContext,
  runId: string,
  after: number,
): AsyncIterableIterator<Row.Event> {
  // Followed before the first read, so that no event falls between the two.
  const changes = feeds.run.follow(onOverflow, runId);

  async function* read(): AsyncGenerator<Row.Event, undefined> {
    try {
      let seq = after;
      for (let run = await loaders.run.load(runId); run; run = (await changes.next()).value) {
        while (seq < run.seq) {
          const to = Math.min(run.seq, seq + EVENTS_PER_READ);
          yield* await loaders.events.load({ runId, from: seq + 1, to });
          seq = to;
        }
      }
    } finally {
      await changes.return();
    }
  }

  return closingWith(changes, read());
}
