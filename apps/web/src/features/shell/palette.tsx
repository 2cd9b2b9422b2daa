import { Command } from 'cmdk';
import { Clock, type LucideIcon, Play, Search, SunMoon, Workflow } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { theme, zone } from '../../lib/preferences.ts';
import { href, runHref } from '../../lib/url.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { Modal } from '../../ui/dialog.tsx';
import { ESCALATION_LOOKS, RUN_LOOKS } from '../../words/looks.ts';
import { SCREENS } from './screens.ts';
import { useViewer } from './viewer.tsx';

const PaletteQuery = graphql(`
  query Palette($id: ID!) {
    workflows { name }
    incidents(first: 10) { nodes { id kind summary } }
    runs(first: 10) { nodes { id workflow status } }
    run(id: $id) { id workflow status }
  }
`);

interface Entry {
  text: string;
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

function useEntries(search: string): Record<string, Entry[]> {
  const { data } = useLive(PaletteQuery, { id: useDebounced(search.trim()) });
  const { canOperate } = useViewer();
  const workflows = data?.workflows ?? [];
  const runs = data?.run ? [data.run] : (data?.runs.nodes ?? []);
  return {
    Screens: SCREENS.map(({ title, icon, path }) => ({ text: title, icon, to: path })),
    Incidents: (data?.incidents.nodes ?? []).map(({ id, kind, summary }) => ({
      text: summary.replaceAll('`', ''),
      icon: ESCALATION_LOOKS[kind].icon,
      to: href('/inbox/', { incident: id }),
    })),
    Workflows: workflows.flatMap(({ name }) => [
      { text: `List runs of ${name}`, icon: Workflow, to: href('/runs/', { workflow: name }) },
      ...(canOperate ? [{ text: `Start ${name}`, icon: Play, to: href('/runs/', { start: name }) }] : []),
    ]),
    'Latest runs': runs.map(({ id, workflow, status }) => ({
      text: `${workflow} · ${id}`,
      icon: RUN_LOOKS[status].icon,
      to: runHref(id),
    })),
    Preferences: PREFERENCES,
  };
}

export function Palette({ onClose }: { onClose(): void }): ReactNode {
  const [search, setSearch] = useState('');
  const router = useRouter();
  const words = search.toLowerCase().split(/\s+/);
  const groups = Object.entries(useEntries(search))
    .map(([heading, entries]) => ({
      heading,
      entries: entries.filter(({ text }) => words.every((word) => text.toLowerCase().includes(word))),
    }))
    .filter(({ entries }) => entries.length > 0);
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
            placeholder="A screen, workflow, incident or run id"
            className="h-12 grow outline-none placeholder:text-muted"
          />
        </div>
        <Command.List className="max-h-96 scroll-py-2 overflow-y-auto p-1.5">
          <Command.Empty className="p-6 text-center text-muted">
            Nothing matches. To find an older run, paste its whole id.
          </Command.Empty>
          {groups.map(({ heading, entries }) => (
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
