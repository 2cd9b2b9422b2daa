import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { formatNumber, formatUsd, plural } from '../../lib/format.ts';
import { runHref } from '../../lib/url.ts';
import { State } from '../../ui/badge.tsx';
import { Link } from '../../ui/link.tsx';
import { Meter } from '../../ui/meter.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Ago, Elapsed } from '../../ui/time.tsx';
import { RunBadges, RunBadgesFragment } from './run-badges.tsx';
import { RunLookFragment, runLook } from './run-look.ts';

export const RunRowFragment = graphql(
  `fragment RunRow on Run {
    ...RunLook ...RunBadges id workflow level failureReason replayOf nodeCount doneCount costUsd startedAt finishedAt
  }`,
  [RunLookFragment, RunBadgesFragment],
);

type Run = ResultOf<typeof RunRowFragment>;

function noteOn({ failureReason, waitingCount, retryingCount, finishedAt, replayOf }: Run): string {
  const troubles = [
    waitingCount > 0 && `${plural(waitingCount, 'node')} waiting for a person`,
    retryingCount > 0 && `${plural(retryingCount, 'node')} retrying`,
  ];
  return failureReason ?? ((!finishedAt && troubles.filter(Boolean).join(', ')) || (replayOf ? 'A replay' : ''));
}

const COLUMNS: Column<Run>[] = [
  {
    title: 'State',
    className: 'w-31 md:w-34',
    cell: (run) => (
      <span className="flex">
        <State {...runLook(run)} />
      </span>
    ),
  },
  {
    title: 'Workflow',
    cell: (run) => (
      <div className="flex gap-x-2.5 max-md:flex-col max-md:items-start md:items-center">
        <Link href={runHref(run.id)} className="stretched max-w-full shrink-0 truncate font-medium">
          {run.workflow}
        </Link>
        <RunBadges run={run} />
        <span className="max-w-full truncate text-muted">
          <Sentence text={noteOn(run)} />
        </span>
      </div>
    ),
  },
  {
    title: 'Run',
    className: 'w-24 text-muted max-xl:hidden',
    cell: (run) => <span className="font-mono text-xs">…{run.id.slice(-7)}</span>,
  },
  {
    title: 'Nodes done',
    className: 'w-40 max-lg:hidden',
    cell: (run) => (
      <span className="flex items-center gap-2 whitespace-nowrap text-muted text-xs tabular-nums">
        <Meter
          className="w-12 shrink-0"
          total={run.nodeCount}
          parts={[{ tone: run.status === 'COMPLETED' ? 'neutral' : runLook(run).tone, value: run.doneCount }]}
        />
        {formatNumber(run.doneCount)} of {formatNumber(run.nodeCount)}
      </span>
    ),
  },
  {
    title: 'Cost',
    className: 'w-22 text-right text-muted tabular-nums max-lg:hidden',
    cell: (run) => (run.costUsd ? formatUsd(run.costUsd) : '–'),
  },
  {
    title: 'Duration',
    className: 'w-22 text-right text-muted max-md:hidden',
    cell: (run) => <Elapsed from={run.startedAt} to={run.finishedAt} />,
  },
  { title: 'Started', className: 'w-20 text-right text-muted md:w-26', cell: (run) => <Ago at={run.startedAt} /> },
];

export function RunTable({ runs }: { runs: readonly Run[] }): ReactNode {
  return <Table label="Runs" columns={COLUMNS} rows={runs} keyOf={(run) => run.id} />;
}
