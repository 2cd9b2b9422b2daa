import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { formatDuration, formatNumber, formatShare, plural } from '../../lib/format.ts';
import { type FigureScope, repairsHref } from '../../lib/list-hrefs.ts';
import { href } from '../../lib/url.ts';
import { SimulatedBadge } from '../../ui/badge.tsx';
import { Cost } from '../../ui/cost.tsx';
import { Link } from '../../ui/link.tsx';
import { Meter } from '../../ui/meter.tsx';
import { useIsSimulated } from '../../ui/simulated.tsx';
import { Table } from '../../ui/table.tsx';

export const NodeTotalsFragment = graphql(`
  fragment NodeTotals on NodeTotals {
    workflow nodeId runs attempts failures repairs helped didNotHelp timeMs costUsd costKnown
  }
`);

export const ModelTotalsFragment = graphql(`
  fragment ModelTotals on ModelTotals { model runs attempts failures repairs helped didNotHelp timeMs costUsd costKnown }
`);

export type NodeTotals = ResultOf<typeof NodeTotalsFragment>;
type ModelTotals = ResultOf<typeof ModelTotalsFragment>;
export type Totals = Omit<ModelTotals, 'model'>;

export function meanMs({ timeMs, runs }: Totals): number {
  return runs > 0 ? timeMs / runs : 0;
}

interface TotalsTableProps<T> {
  subject: 'Node' | 'Model';
  rows: readonly T[];
  nameOf(row: T): ReactNode;
  /** The repairs behind the row's count, which also tells rows apart. */
  repairsOf(row: T): string;
}

function TotalsTable<T extends Totals>({ subject, rows, nameOf, repairsOf }: TotalsTableProps<T>): ReactNode {
  const figure = 'text-right tabular-nums';
  const most = rows.reduce((highest, { repairs }) => Math.max(highest, repairs), 0);
  const count = (value: number): ReactNode => (
    <span className={value ? undefined : 'text-muted'}>{formatNumber(value)}</span>
  );
  const time = (row: T): string => (row.runs > 0 ? formatDuration(meanMs(row)) : '–');
  return (
    <Table
      label={`By ${subject.toLowerCase()}`}
      rows={rows}
      keyOf={repairsOf}
      columns={[
        {
          title: subject,
          cell: (row) => (
            <>
              {nameOf(row)}
              <p className="text-muted text-xs lg:hidden">
                {plural(row.runs, 'run')}
                {row.runs > 0 && `, ${time(row)} each`}
              </p>
            </>
          ),
        },
        { title: 'Runs', className: `${figure} w-20 max-lg:hidden`, cell: (row) => count(row.runs) },
        { title: 'Attempts', className: `${figure} w-24 max-xl:hidden`, cell: (row) => count(row.attempts) },
        { title: 'Failures', className: `${figure} w-17 md:w-24`, cell: (row) => count(row.failures) },
        {
          title: 'Repairs',
          className: `${figure} w-16 md:w-40`,
          cell: (row) =>
            row.repairs === 0 ? (
              count(0)
            ) : (
              <Link
                href={repairsOf(row)}
                aria-label={plural(row.repairs, 'repair')}
                className="flex min-h-6 items-center justify-end gap-2"
              >
                <Meter
                  total={most}
                  parts={[{ tone: 'repair', value: row.repairs }]}
                  className="h-1! w-16 max-md:hidden"
                />
                <span className="link md:min-w-8">{formatNumber(row.repairs)}</span>
              </Link>
            ),
        },
        {
          title: 'Helped',
          className: `${figure} w-20 max-xl:hidden`,
          cell: ({ helped, didNotHelp }) => formatShare(helped, helped + didNotHelp),
        },
        { title: 'Time a run', className: `${figure} w-28 max-lg:hidden`, cell: time },
        {
          title: 'Cost',
          className: `${figure} w-27 md:w-36`,
          cell: ({ costUsd, costKnown }) => <Cost usd={costUsd} known={costKnown} />,
        },
      ]}
    />
  );
}

export function NodeTable({ nodes, scope }: { nodes: readonly NodeTotals[]; scope: FigureScope }): ReactNode {
  return (
    <TotalsTable
      subject="Node"
      rows={nodes}
      repairsOf={({ workflow, nodeId }) => repairsHref({ ...scope, workflow }, { step: nodeId })}
      nameOf={({ workflow, nodeId }) => (
        <p className="flex flex-wrap items-baseline gap-x-2">
          <span className="font-medium font-mono text-xs">{nodeId}</span>
          {!scope.workflow && (
            <Link href={href('/workflows/', { name: workflow })} className="link py-0.5 text-muted">
              {workflow}
            </Link>
          )}
        </p>
      )}
    />
  );
}

export function ModelTable({ models, scope }: { models: readonly ModelTotals[]; scope: FigureScope }): ReactNode {
  const isSimulated = useIsSimulated();
  if (models.length === 0)
    return <p className="px-4 py-6 text-center text-muted">No model was called in this period.</p>;
  return (
    <TotalsTable
      subject="Model"
      rows={models}
      repairsOf={({ model }) => repairsHref(scope, { model })}
      nameOf={({ model }) => (
        <p className="flex flex-wrap items-center gap-x-2 font-medium">
          {model} {isSimulated(model) && <SimulatedBadge />}
        </p>
      )}
    />
  );
}
