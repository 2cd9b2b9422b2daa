import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber, plural, shortId } from '../../lib/format.ts';
import { runHref } from '../../lib/url.ts';
import { State } from '../../ui/badge.tsx';
import { Cost } from '../../ui/cost.tsx';
import { Link } from '../../ui/link.tsx';
import { Meter } from '../../ui/meter.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Ago, Elapsed } from '../../ui/time.tsx';
import { RunBadges, RunBadgesFragment } from './run-badges.tsx';
import { RunLookFragment, runLook } from './run-look.ts';
import { isRoutine, WaitFragment, WaitsFor } from './wait.tsx';

export const RunRowFragment = graphql(
  `fragment RunRow on Run {
    ...RunLook ...RunBadges id workflow title failureReason replayOf nodeCount doneCount costUsd costKnown startedAt finishedAt
    awaitsTurn waitsFor { ...Wait }
  }`,
  [RunLookFragment, RunBadgesFragment, WaitFragment],
);

const DepartedQuery = graphql(
  `query DepartedRuns($ids: [ID!]) { runs(filter: { ids: $ids }) { nodes { ...RunRow } } }`,
  [RunRowFragment],
);

type Run = ResultOf<typeof RunRowFragment>;

function noteOn({ failureReason, waitingCount, retryingCount, finishedAt, replayOf }: Run): string {
  const troubles = [
    waitingCount > 0 && `${plural(waitingCount, 'node')} waiting for a person`,
    retryingCount > 0 && `${plural(retryingCount, 'node')} retrying`,
  ];
  return failureReason ?? ((!finishedAt && troubles.filter(Boolean).join(', ')) || (replayOf ? 'A replay' : ''));
}

function Note({ run }: { run: Run }): ReactNode {
  if (run.awaitsProgram) return 'Waits for its program';
  if (run.status === 'WAITING' && run.awaitsTurn) return 'Waits for its turn';
  const wait = run.status === 'WAITING' && run.retryingCount === 0 && run.waitsFor.find(isRoutine);
  if (!wait) return <Sentence text={noteOn(run)} />;
  return (
    <>
      <Code>{wait.nodeId}</Code> <WaitsFor wait={wait} />
    </>
  );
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
    title: 'Run',
    cell: (run) => (
      <div className="flex gap-x-2.5 overflow-x-clip max-md:flex-col max-md:items-start md:items-center">
        <Link href={runHref(run.id)} className="stretched max-w-full shrink-0 truncate font-medium md:max-w-3/5">
          {run.title ?? run.workflow}
        </Link>
        {run.title && <span className="max-w-full shrink-0 truncate text-muted md:max-w-40">{run.workflow}</span>}
        <RunBadges run={run} />
        <span className="max-w-full truncate text-muted">
          <Note run={run} />
        </span>
      </div>
    ),
  },
  {
    title: 'Id',
    className: 'w-24 text-muted max-xl:hidden',
    cell: (run) => <span className="font-mono text-xs">{shortId(run.id)}</span>,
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
    className: 'w-30 text-right text-muted tabular-nums max-lg:hidden',
    cell: (run) => (run.costUsd || !run.costKnown ? <Cost usd={run.costUsd} known={run.costKnown} /> : '–'),
  },
  {
    title: 'Duration',
    className: 'w-22 text-right text-muted max-md:hidden',
    cell: (run) => <Elapsed from={run.startedAt} to={run.finishedAt} />,
  },
  { title: 'Started', className: 'w-20 text-right text-muted md:w-26', cell: (run) => <Ago at={run.startedAt} /> },
];

interface Selection {
  ids: readonly string[];
  onChange(ids: string[]): void;
}

export function isCancellable({ status }: Pick<Run, 'status'>): boolean {
  return status === 'EXECUTING' || status === 'VERIFYING' || status === 'PAUSED' || status === 'WAITING';
}

function selectColumn(runs: readonly Run[], { ids, onChange }: Selection): Column<Run> {
  const box = (name: string, own: string[]): ReactNode =>
    own.length > 0 && (
      <label className="relative z-10 -m-2 flex w-fit cursor-pointer p-2">
        <input
          type="checkbox"
          aria-label={name}
          checked={own.every((id) => ids.includes(id))}
          onChange={({ target }) =>
            onChange([...ids.filter((id) => !own.includes(id)), ...(target.checked ? own : [])])
          }
          className="size-4 cursor-pointer accent-ink"
        />
      </label>
    );
  const idsOf = (some: readonly Run[]): string[] => some.filter(isCancellable).map(({ id }) => id);
  return {
    title: 'Select',
    heading: box('Select the unfinished runs on this page', idsOf(runs)) || <span className="sr-only">Select</span>,
    className: 'w-10 md:w-11',
    cell: (run) => box(`Select ${run.title ?? run.workflow} ${shortId(run.id)}`, idsOf([run])),
  };
}

interface RunTableProps {
  runs: readonly Run[];
  /** The rows that are held in place after leaving the list. They are read by id, so that they stay true. */
  gone: ReadonlySet<string>;
  selection?: Selection;
}

export function RunTable({ runs: held, gone, selection }: RunTableProps): ReactNode {
  const departed = useLive(DepartedQuery, { ids: [...gone] }, gone.size > 0 ? ['runChanged'] : []).data?.runs.nodes;
  const runs = held.map((run) => (gone.has(run.id) && departed?.find(({ id }) => id === run.id)) || run);
  const columns = selection ? [selectColumn(runs, selection), ...COLUMNS] : COLUMNS;
  return <Table label="Runs" columns={columns} rows={runs} keyOf={(run) => run.id} />;
}
