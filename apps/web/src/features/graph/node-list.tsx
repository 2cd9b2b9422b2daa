import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useFollowed } from '../../api/live.ts';
import { unique } from '../../lib/collections.ts';
import { plural } from '../../lib/format.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { StateIcon } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { VirtualList } from '../../ui/virtual-list.tsx';
import { NODE_LOOKS } from '../../words/looks.ts';
import { type DrawnNode, weightOf } from './drawn-node.ts';

const ROW_HEIGHT = 32;

interface NodeListProps {
  title: string;
  nodes: readonly DrawnNode[];
  find?(text: string): Promise<DrawnNode[]>;
  onChoose(id: string): void;
  onClose(): void;
}

/** The nodes of a fold, or of the whole graph, with those in trouble first. It lies over the canvas. */
export function NodeList({ title, nodes, find, onChoose, onClose }: NodeListProps): ReactNode {
  const [search, setSearch] = useState('');
  const wanted = search.trim().toLowerCase();
  const rank = (node: DrawnNode): number => (node.id.toLowerCase() === wanted ? Number.MAX_VALUE : weightOf(node));
  const matching = (more: DrawnNode[] = []): DrawnNode[] =>
    unique([...nodes, ...more], ({ id }) => id)
      .filter(({ id }) => id.toLowerCase().includes(wanted))
      .sort((a, b) => rank(b) - rank(a));
  const asked = useDebounced(wanted);
  const found = useFollowed(asked, async () => (asked ? find?.(asked) : undefined), []);
  const rows = matching(found.data);
  const chooseFirst = async (): Promise<void> => {
    // What is listed may still be the answer to earlier text.
    const [first] = matching(await find?.(wanted).catch(() => undefined));
    if (first) onChoose(first.id);
  };
  const row = (index: number): ReactNode => {
    const node = rows[index];
    return (
      node && (
        <button
          type="button"
          onClick={() => onChoose(node.id)}
          className="flex size-full items-center gap-2 px-3 text-left -outline-offset-2 hover:bg-hover"
        >
          {node.status && <StateIcon {...NODE_LOOKS[node.status]} />}
          <span className="truncate font-mono text-xs">{node.id}</span>
        </button>
      )
    );
  };
  return (
    <section
      aria-label="Nodes"
      onKeyDown={({ key }) => key === 'Escape' && onClose()}
      className="popover absolute top-3 right-3 z-10 flex max-h-[calc(100%-4.25rem)] w-80 max-w-[calc(100%-1.5rem)] flex-col overflow-hidden"
    >
      <header className="flex items-center gap-2 pt-1.5 pr-1.5 pl-3">
        <h2 className="truncate font-semibold">{title}</h2>
        <span className="grow whitespace-nowrap text-muted text-xs">{plural(rows.length, 'node')}</span>
        <Button variant="quiet" icon={X} aria-label="Close the list" onClick={onClose} />
      </header>
      <div className="px-3 pt-1 pb-2">
        <input
          type="search"
          // biome-ignore lint/a11y/noAutofocus: the list is opened in order to search it
          autoFocus
          aria-label="Find a node"
          placeholder="Find a node"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          onKeyUp={({ key }) => key === 'Enter' && wanted && chooseFirst()}
          className="control"
        />
      </div>
      {rows.length === 0 && (
        <p className="px-3 pb-3 text-muted">
          {found.error?.message ??
            (find && (asked !== wanted || found.outdated) ? 'Searching…' : "No node's id holds that.")}
        </p>
      )}
      <div className="flex min-h-0 flex-col" style={{ height: Math.min(rows.length, 10.5) * ROW_HEIGHT }}>
        <VirtualList label="Nodes" count={rows.length} rowHeight={ROW_HEIGHT} row={row} />
      </div>
    </section>
  );
}
