import { CircleX, GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Enum, graphql, type ResultOf } from '../../api/graphql.ts';
import { formatCost, plural } from '../../lib/format.ts';
import { Badge } from '../../ui/badge.tsx';
import { Meter } from '../../ui/meter.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Sentence, Sentences } from '../../ui/sentence.tsx';
import { RunLink } from '../runs/run-link.tsx';
import { SideBySide } from './side-by-side.tsx';

export const BacktestFragment = graphql(`
  fragment BacktestReport on Backtest {
    runs same changed failed notRun costUsd costKnown
    results { runId title outcome failure notes differences { kind nodeId diff } }
  }
`);

export type Backtest = ResultOf<typeof BacktestFragment>;

const SUBJECTS: Record<Enum<'DifferenceKind'>, string> = {
  STATUS: 'The status of',
  OUTPUT: 'The output of',
  ACTION: 'What is written by',
  SUPPLIED_OUTPUT: 'The output of',
};

function Result({ result }: { result: Backtest['results'][number] }): ReactNode {
  const { outcome, failure, differences } = result;
  return (
    <li className="flex flex-col gap-3 p-4">
      <p className="flex flex-wrap items-center gap-2">
        {outcome === 'FAILED' ? (
          <Badge label="Failed" tone="bad" icon={CircleX} />
        ) : (
          <Badge label="Changed" tone="warn" icon={GitCompareArrows} />
        )}
        <RunLink {...result} />
      </p>
      {failure && (
        <p className="wrap-anywhere">
          <Sentence text={failure} />
        </p>
      )}
      {differences.map(({ kind, nodeId, diff }) => (
        <div key={`${kind} ${nodeId}`} className="flex flex-col gap-1">
          <p className="font-medium">
            <Sentence text={`${SUBJECTS[kind]} ${nodeId === null ? 'the run' : `\`${nodeId}\``}`} />
          </p>
          <SideBySide diff={diff} before={kind === 'SUPPLIED_OUTPUT' ? 'As a person gave it' : 'As recorded'} />
        </div>
      ))}
    </li>
  );
}

export function BacktestReport({ backtest }: { backtest: Backtest }): ReactNode {
  const { runs, same, changed, failed, notRun, costUsd, costKnown, results } = backtest;
  const notes = [...new Set(results.flatMap((result) => result.notes))];
  const parts = [
    { tone: 'good', value: same },
    { tone: 'warn', value: changed },
    { tone: 'bad', value: failed },
  ] as const;
  return (
    <>
      <div role="status" className="flex flex-col gap-2 p-4">
        <p>
          <span className="font-medium">
            {plural(runs, 'run')}: {same} the same, {changed} changed, {failed} failed.
          </span>{' '}
          <span className="text-muted">Cost: {formatCost(costUsd, costKnown)}</span>
        </p>
        <Meter total={runs + notRun} parts={[...parts]} />
        {notRun > 0 && <Notice tone="warn">The budget left {plural(notRun, 'run')} untried.</Notice>}
        {notes.length > 0 && (
          <Notice tone="neutral">
            <Sentences texts={notes} />
          </Notice>
        )}
      </div>
      <ul aria-label="Runs that differ" className="divide-y border-t empty:hidden">
        {results.map((result) => result.outcome !== 'SAME' && <Result key={result.runId} result={result} />)}
      </ul>
    </>
  );
}
