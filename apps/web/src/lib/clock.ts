import { useSyncExternalStore } from 'react';
import { createStore } from './store.ts';

const clock = createStore(Date.now());
if (typeof window !== 'undefined') setInterval(() => clock.set(Date.now()), 500);

/** Something read off the time. The component renders again only when the reading changes. */
export function useClock<T extends string | number | boolean>(read: (now: number) => T): T {
  return useSyncExternalStore(clock.subscribe, () => read(clock.get()));
}
