import type { Store } from '../store/index.ts';
import { readLearnedPaces } from '../store/learned-paces.ts';
import { isPaceSuspended, spacingOf } from './learned-pace.ts';

export interface LearnedPaceView {
  route: string;
  perSecond?: number;
  refusedAt: number;
  /** The end of the wait after its last refusal, while that lasts. */
  waitUntil?: number;
}

/** Those in force, in any process, by route. */
export async function listLearnedPaces({ database }: Pick<Store, 'database'>): Promise<LearnedPaceView[]> {
  const now = Date.now();
  return (await readLearnedPaces(database, now))
    .filter((pace) => !isPaceSuspended(pace, now))
    .map((pace) => ({
      route: pace.route,
      perSecond: spacingOf(pace, now),
      refusedAt: pace.refusedAt,
      waitUntil: pace.started === 0 && pace.freeAt > now ? pace.freeAt : undefined,
    }));
}
