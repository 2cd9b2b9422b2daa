import { Tabs as Radix } from 'radix-ui';
import type { ReactNode } from 'react';
import { formatNumber } from '../lib/format.ts';
import { useUrl } from '../lib/url.ts';

interface Tab {
  id: string;
  label: string;
  count?: number;
  content: ReactNode;
}

/** The chosen tab is in the URL. The first is the default. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): ReactNode {
  const url = useUrl();
  const current = tabs.find((tab) => tab.id === url.get('tab')) ?? tabs[0];
  return (
    <Radix.Root
      value={current?.id}
      onValueChange={(tab) => url.set({ tab })}
      className="flex min-h-0 min-w-0 grow flex-col"
    >
      <Radix.List aria-label={label} className="flex shrink-0 gap-4 overflow-x-auto border-b px-4 md:gap-5 md:px-5">
        {tabs.map((tab) => (
          <Radix.Trigger
            key={tab.id}
            value={tab.id}
            className="flex h-10 items-center gap-1.5 whitespace-nowrap border-transparent border-b-2 font-medium text-muted -outline-offset-2 hover:text-ink aria-selected:border-ink aria-selected:text-ink"
          >
            {tab.label}
            {tab.count !== undefined && (
              <span className="font-normal text-muted text-xs tabular-nums">{formatNumber(tab.count)}</span>
            )}
          </Radix.Trigger>
        ))}
      </Radix.List>
      {tabs.map((tab) => (
        <Radix.Content key={tab.id} value={tab.id} tabIndex={-1} className="flex min-h-0 grow flex-col outline-none">
          {tab.content}
        </Radix.Content>
      ))}
    </Radix.Root>
  );
}
