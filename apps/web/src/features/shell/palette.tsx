import { Command } from 'cmdk';
import { Clock, type LucideIcon, Network, Play, Search, SunMoon, Workflow } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber } from '../../lib/format.ts';
import { theme, zone } from '../../lib/preferences.ts';
import { href, runHref } from '../../lib/url.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { Modal } from '../../ui/dialog.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { ESCALATION_LOOKS } from '../../words/looks.ts';
import { RunLookFragment, runLook } from '../runs/run-look.ts';
import { screensFor } from './screens.ts';
import { useViewer } from './viewer.tsx';

const PaletteQuery = graphql(
  `query Palette($search: String) {
    workflows { name }
    incidents(filter: { search: $search }, first: 8) { totalCount nodes { id kind summary workflows } }
    runs(filter: { search: $search }, first: 8) { pageInfo { hasNextPage } nodes { ...RunLook id workflow title degraded } }
  }`,
  [RunLookFragment],
);

interface Entry {
  text: string;
  note?: string;
  icon: LucideIcon;
  /** An address to go to, or something to do. */
  to: string | (() => void);
}

const PREFERENCES: Entry[] = [
  ...(['light', 'dark', 'system'] as const).map((name) => ({
    text: `Use the ${name} theme`,
    icon: SunMoon,
    to: () => theme.set(name),
  })),
  { text: 'Show times in UTC', icon: Clock, to: () => zone.set('utc') },
  { text: 'Show local times', icon: Clock, to: () => zone.set('local') },
];

/** The server searches runs and incidents. Its answer is shown only while it is for what has been typed. */
function useEntries(typed: string): { groups: Record<string, Entry[]>; status: string } {
  const search = useDebounced(typed, 150);
  const { data, error, outdated } = useLive(PaletteQuery, { search: search || undefined });
  const { canOperate, seesAll } = useViewer();
  const found = search === typed && !outdated ? data : undefined;
  const words = typed.toLowerCase().split(/\s+/);
  const matching = (entries: Entry[]): Entry[] =>
    entries.filter(({ text }) => words.every((word) => text.toLowerCase().includes(word)));
  const workflows = (data?.workflows ?? []).flatMap(({ name }) => [
    { text: `Open ${name}`, icon: Network, to: href('/workflows/', { name }) },
    { text: `List runs of ${name}`, icon: Workflow, to: href('/runs/', { workflow: name }) },
    ...(canOperate ? [{ text: `Start ${name}`, icon: Play, to: href('/runs/', { start: name }) }] : []),
  ]);
  const incidents = (found?.incidents.nodes ?? []).map(({ id, kind, summary, workflows }) => ({
    text: kind === 'QUESTION' ? summary : summary.replaceAll('`', ''),
    note: workflows.join(', '),
    icon: ESCALATION_LOOKS[kind].icon,
    to: href('/inbox/', { incident: id }),
  }));
  const runs = (found?.runs.nodes ?? []).map((run) => ({
    text: run.title ? `${run.workflow} · ${run.title}` : run.workflow,
    note: `${runLook(run).label}${run.degraded ? ', degraded' : ''} · ${run.id.slice(-7)}`,
    icon: runLook(run).icon,
    to: runHref(run.id),
  }));
  const allRuns = { text: `List all runs that match “${search}”`, icon: Search, to: href('/runs/', { search }) };
  const total = found?.incidents.totalCount ?? 0;
  const groups = {
    Screens: matching(screensFor(seesAll).map(({ title, icon, path }) => ({ text: title, icon, to: path }))),
    // Until something is typed, these would push the incidents and runs out of sight.
    Workflows: typed ? matching(workflows) : [],
    Preferences: typed ? matching(PREFERENCES) : [],
    [total > incidents.length ? `Incidents, the newest ${incidents.length} of ${formatNumber(total)}` : 'Incidents']:
      incidents,
    [typed ? 'Runs' : 'Latest runs']: search && found?.runs.pageInfo.hasNextPage ? [...runs, allRuns] : runs,
  };
  return { groups, status: error?.message ?? (found ? 'Nothing matches.' : 'Searching…') };
}

export function Palette({ onClose }: { onClose(): void }): ReactNode {
  const [search, setSearch] = useState('');
  const router = useRouter();
  const { groups, status } = useEntries(search.trim());
  const shown = Object.entries(groups).filter(([, entries]) => entries.length > 0);
  const choose = ({ to }: Entry): void => {
    onClose();
    if (typeof to === 'string') router.push(to);
    else to();
  };
  return (
    <Modal onClose={onClose}>
      <Dialog.Title className="sr-only">Command palette</Dialog.Title>
      <Dialog.Description className="sr-only">Type to search, and press Enter to go.</Dialog.Description>
      <Command label="Command palette" shouldFilter={false} loop>
        <div className="flex items-center gap-2.5 border-b px-4">
          <Search className="text-muted" />
          <Command.Input
            value={search}
            onValueChange={setSearch}
            placeholder="A screen, workflow, incident, run or preference"
            className="h-12 grow outline-none placeholder:text-muted"
          />
        </div>
        <Command.List className="max-h-96 scroll-py-2 overflow-y-auto p-1.5">
          <Command.Empty className="p-6 text-center text-muted">
            <Sentence text={status} />
          </Command.Empty>
          {shown.map(([heading, entries]) => (
            <Command.Group key={heading} heading={<p className="px-2.5 pt-2 pb-1 text-muted text-xs">{heading}</p>}>
              {entries.map((entry) => {
                const value = typeof entry.to === 'string' ? entry.to : entry.text;
                return (
                  <Command.Item
                    key={value}
                    value={value}
                    onSelect={() => choose(entry)}
                    className="flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 aria-selected:bg-hover"
                  >
                    <entry.icon className="text-muted" />
                    <span className="truncate">{entry.text}</span>
                    {entry.note && (
                      <span className="ml-auto max-w-1/2 shrink-0 truncate text-muted text-xs">{entry.note}</span>
                    )}
                  </Command.Item>
                );
              })}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Modal>
  );
}
