import { type ReactNode, useState } from 'react';
import { groupBy } from '../../lib/collections.ts';
import { plural } from '../../lib/format.ts';
import { useUrl } from '../../lib/url.ts';
import { StateIcon } from '../../ui/badge.tsx';
import { VirtualList } from '../../ui/virtual-list.tsx';
import { NODE_LOOKS } from '../../words/looks.ts';
import { type DrawnNode, isTroubled } from '../graph/drawn-node.ts';
import { SidePanel } from './side-panel.tsx';

/** The nodes of a fold, or of the whole run, with those in trouble first. */
export function FoldPanel({ nodes }: { nodes: readonly DrawnNode[] }): ReactNode {
  const url = useUrl();
  const [search, setSearch] = useState('');
  const matching = nodes.filter(({ id }) => id.toLowerCase().includes(search.trim().toLowerCase()));
  const troubled = groupBy(matching, ({ status }) => isTroubled(status));
  const rows = [...(troubled.get(true) ?? []), ...(troubled.get(false) ?? [])];
  const row = (index: number): ReactNode => {
    const node = rows[index];
    return (
      node && (
        <button
          type="button"
          onClick={() => url.go({ node: node.id })}
          className="flex size-full items-center gap-2 px-4 text-left -outline-offset-2 hover:bg-hover md:px-5"
        >
          {node.status && <StateIcon {...NODE_LOOKS[node.status]} />}
          <span className="truncate font-mono text-xs">{node.id}</span>
        </button>
      )
    );
  };
  return (
    <SidePanel label="Nodes" title={plural(nodes.length, 'node')} onClose={() => url.go({ fold: null })}>
      <div className="px-4 py-3 md:px-5">
        <input
          type="search"
          aria-label="Find a node"
          placeholder="Find a node"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          className="control"
        />
      </div>
      {rows.length === 0 && <p className="px-5 text-muted">No node's id holds that.</p>}
      <VirtualList label="Nodes" count={rows.length} rowHeight={32} row={row} className="min-h-72" />
    </SidePanel>
  );
}
