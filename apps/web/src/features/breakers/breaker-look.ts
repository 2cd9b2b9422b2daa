import { Hourglass } from 'lucide-react';
import type { Enum } from '../../api/graphql.ts';
import type { Look } from '../../ui/badge.tsx';
import { BREAKER_LOOKS } from '../../words/looks.ts';

interface BreakerStatus {
  state: Enum<'BreakerState'>;
  waitUntil: string | null;
}

export const STATED_WAIT: Look = { label: 'Waiting', tone: 'warn', icon: Hourglass };

/** Whether it is anything but a closed breaker that takes traffic. */
export function holdsTraffic({ state, waitUntil }: BreakerStatus): boolean {
  return state !== 'CLOSED' || waitUntil !== null;
}

export function breakerLook({ state, waitUntil }: BreakerStatus): Look {
  return state === 'CLOSED' && waitUntil ? STATED_WAIT : BREAKER_LOOKS[state];
}
