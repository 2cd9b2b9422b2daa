import type { ReactNode } from 'react';
import { useClock } from '../lib/clock.ts';
import { formatCountdown, formatDuration, formatRelative, formatTime } from '../lib/format.ts';
import { zone } from '../lib/preferences.ts';
import { useStore } from '../lib/store.ts';

function Exact({ at, children }: { at: string; children: ReactNode }): ReactNode {
  return (
    <time
      dateTime={at}
      title={formatTime(at, 'exact', useStore(zone))}
      className="relative whitespace-nowrap tabular-nums"
    >
      {children}
    </time>
  );
}

/** A moment in the past, even if the server's clock is ahead of ours. */
export function Ago({ at }: { at: string }): ReactNode {
  return <Exact at={at}>{useClock((now) => formatRelative(Math.min(Date.parse(at), now), now))}</Exact>;
}

/** A `coarse` one shows only its largest unit. */
export function Countdown({ to, coarse }: { to: string; coarse?: boolean }): ReactNode {
  return <Exact at={to}>{useClock((now) => (coarse ? formatRelative : formatCountdown)(Date.parse(to), now))}</Exact>;
}

export function ClockTime({ at }: { at: string }): ReactNode {
  return <Exact at={at}>{formatTime(at, 'millisecond', useStore(zone))}</Exact>;
}

/** It counts up until there is an end. */
export function Elapsed({ from, to }: { from: string; to?: string | null }): ReactNode {
  const text = useClock((now) => formatDuration((to ? Date.parse(to) : now) - Date.parse(from)));
  return <span className="whitespace-nowrap tabular-nums">{text}</span>;
}
