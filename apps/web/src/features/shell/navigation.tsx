import clsx from 'clsx';
import { Hourglass, type LucideIcon, Menu, X } from 'lucide-react';
import { useLinkStatus } from 'next/link';
import { usePathname } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { connection } from '../../api/changes.ts';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber } from '../../lib/format.ts';
import { useStore } from '../../lib/store.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Link } from '../../ui/link.tsx';
import type { Tone } from '../../ui/tone.ts';
import { holdsTraffic } from '../breakers/breaker-look.ts';
import { AccountMenu } from './account-menu.tsx';
import { ConnectionState } from './connection.tsx';
import { DemoControl } from './demo-control.tsx';
import { Logo } from './logo.tsx';
import { PaletteButton } from './palette-button.tsx';
import { screensFor } from './screens.ts';
import { useViewer } from './viewer.tsx';

const CountsQuery = graphql(`
  query Counts($seesAll: Boolean!) {
    incidents(first: 1) { totalCount }
    breakers @include(if: $seesAll) { state waitUntil }
    deadLetters(filter: { recovered: false }, first: 1) { totalCount }
  }
`);

function useCounts(): Record<string, { count?: number; tone: Tone }> {
  const { seesAll } = useViewer();
  const { data } = useLive(CountsQuery, { seesAll }, ['escalationChanged', 'breakerChanged', 'deadLetterChanged']);
  return {
    '/inbox/': { count: data?.incidents.totalCount, tone: 'warn' },
    '/breakers/': { count: data?.breakers?.filter(holdsTraffic).length, tone: 'bad' },
    '/dead-letters/': { count: data?.deadLetters.totalCount, tone: 'neutral' },
  };
}

export function Navigation(): ReactNode {
  const [open, setOpen] = useState(false);
  const { demo } = useViewer();
  return (
    <header className="flex shrink-0 flex-col max-md:border-b md:w-54">
      <div className="flex h-12 shrink-0 items-center gap-3 pr-3 pl-4 md:mt-2">
        <Link href="/" className="mr-auto rounded">
          <Logo />
        </Link>
        <ConnectionState />
        <Button
          variant="quiet"
          icon={open ? X : Menu}
          aria-label="Menu"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="md:hidden"
        />
      </div>
      <div className={clsx('flex grow flex-col gap-3 overflow-y-auto p-2 pt-1', !open && 'max-md:hidden')}>
        <PaletteButton />
        <ScreenLinks onFollow={() => setOpen(false)} />
        {demo && <DemoControl />}
        <AccountMenu />
      </div>
    </header>
  );
}

/** A link that is followed while the server is down waits for it, and says so. */
function ScreenIcon({ icon: Icon }: { icon: LucideIcon }): ReactNode {
  const { pending } = useLinkStatus();
  const isLost = useStore(connection) === 'lost';
  if (pending && isLost) return <Hourglass role="img" aria-label="Opens when the server is back" className="size-4" />;
  return <Icon className="size-4" />;
}

function ScreenLinks({ onFollow }: { onFollow(): void }): ReactNode {
  const here = usePathname().replace('/run/', '/runs/');
  const counts = useCounts();
  const { seesAll } = useViewer();
  return (
    <nav aria-label="Main" className="flex grow flex-col gap-px">
      {screensFor(seesAll).map(({ path, title, icon }) => {
        const { count, tone } = counts[path] ?? {};
        return (
          <Link
            key={path}
            href={path}
            onClick={onFollow}
            aria-current={path === here ? 'page' : undefined}
            className="flex h-8 items-center gap-2.5 rounded-md pr-1.5 pl-2.5 font-medium text-muted hover:bg-ink/4 hover:text-ink aria-[current]:bg-ink/7 aria-[current]:text-ink max-md:h-10"
          >
            <ScreenIcon icon={icon} />
            <span className="grow">{title}</span>
            {count ? <Badge tone={tone} label={formatNumber(count)} /> : null}
          </Link>
        );
      })}
    </nav>
  );
}
