import { Radio, WifiOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { connection } from '../../api/changes.ts';
import { useStore } from '../../lib/store.ts';
import { type Look, State } from '../../ui/badge.tsx';

const LOOKS: Record<ReturnType<typeof connection.get>, Look> = {
  connecting: { label: 'Connecting', tone: 'neutral', icon: Radio },
  live: { label: 'Live', tone: 'good', icon: Radio },
  lost: { label: 'Offline', tone: 'warn', icon: WifiOff },
};

export function ConnectionState(): ReactNode {
  return (
    <span className="flex text-xs">
      <State {...LOOKS[useStore(connection)]} />
    </span>
  );
}

export function ConnectionBanner(): ReactNode {
  if (useStore(connection) !== 'lost') return null;
  return (
    <p
      role="alert"
      data-tone="warn"
      className="flex shrink-0 items-center gap-2 border-tone-line border-b bg-tone-soft px-4 py-2 md:px-5"
    >
      <WifiOff className="text-tone" />
      Connection lost. What you see may be out of date, and will catch up as soon as the server is back.
    </p>
  );
}
