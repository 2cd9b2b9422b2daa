import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { keysOf } from '../../lib/collections.ts';
import { formatNumber } from '../../lib/format.ts';
import type { FigureScope } from '../../lib/list-hrefs.ts';
import { useUrl } from '../../lib/url.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { Segmented } from '../../ui/segmented.tsx';
import { meanMs, NodeTable, type NodeTotals, type Totals } from './totals-table.tsx';

const FIRST_ROWS = 25;

const ORDERS = { repairs: 'Repairs', failures: 'Failures', time: 'Time', cost: 'Cost', written: 'As written' };

const WEIGHTS: Record<keyof typeof ORDERS, (totals: Totals) => number> = {
  repairs: ({ repairs }) => repairs,
  failures: ({ failures }) => failures,
  time: meanMs,
  cost: ({ costUsd }) => costUsd,
  written: () => 0,
};

const NOT_RUN = { runs: 0, attempts: 0, failures: 0, repairs: 0, helped: 0, didNotHelp: 0, timeMs: 0, costUsd: 0 };

interface ByNodeProps {
  /** The nodes in the file now. Those that were taken out of it follow, for as long as they have figures. */
  written: string[];
  nodes: readonly NodeTotals[];
  scope: Required<FigureScope>;
}

export function ByNode({ written, nodes, scope }: ByNodeProps): ReactNode {
  const url = useUrl();
  const [showsAll, setShowsAll] = useState(false);
  const [order = 'repairs'] = url.all('sort', keysOf(ORDERS));
  const selected = url.get('node');
  const totals = new Map(nodes.map((node) => [node.nodeId, node]));
  const rows = [...new Set([...written, ...totals.keys()])]
    .filter((nodeId) => !selected || nodeId === selected || nodeId.startsWith(`${selected}/`))
    .map((nodeId) => totals.get(nodeId) ?? { ...NOT_RUN, costKnown: true, workflow: scope.workflow, nodeId })
    .sort((a, b) => WEIGHTS[order](b) - WEIGHTS[order](a));
  const aside = selected ? (
    <Button variant="quiet" icon={X} onClick={() => url.go({ node: null })}>
      Show every node
    </Button>
  ) : (
    <Segmented label="Sort by" value={order} options={ORDERS} onChange={(sort) => url.set({ sort })} />
  );
  return (
    <Card title="By node" aside={aside}>
      <NodeTable nodes={showsAll ? rows : rows.slice(0, FIRST_ROWS)} scope={scope} />
      {!showsAll && rows.length > FIRST_ROWS && (
        <div className="flex justify-center border-t p-2">
          <Button variant="quiet" onClick={() => setShowsAll(true)}>
            Show all {formatNumber(rows.length)} nodes
          </Button>
        </div>
      )}
    </Card>
  );
}
