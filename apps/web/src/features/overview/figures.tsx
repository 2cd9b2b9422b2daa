import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { formatCost, formatNumber, formatShare, formatUsd, plural } from '../../lib/format.ts';
import {
  degradedHref,
  type FigureScope,
  HEALING_LEVELS,
  healedHref,
  repairsHref,
  runsHref,
} from '../../lib/list-hrefs.ts';
import { Card } from '../../ui/card.tsx';
import { Link } from '../../ui/link.tsx';
import { Meter } from '../../ui/meter.tsx';
import { levelLabel } from '../../words/labels.ts';
import type { Statistics } from './use-overview.ts';

export const FiguresFragment = graphql(`
  fragment Figures on RunTotals {
    runs completed failed healed degraded escalated costUsd costKnown unpricedRuns repairCostUsd
  }
`);

export function Figures({ total, scope }: { total: ResultOf<typeof FiguresFragment>; scope: FigureScope }): ReactNode {
  const troubled = total.healed + total.escalated;
  const share =
    total.costUsd > 0 ? `${formatShare(total.repairCostUsd, total.costUsd)} of the spend` : 'Nothing was spent';
  const figures = [
    {
      name: 'Runs',
      value: formatNumber(total.runs),
      note: `${formatNumber(total.completed)} completed, ${formatNumber(total.failed)} failed`,
      to: runsHref(scope),
    },
    {
      name: 'Healed without a person',
      value: formatShare(total.healed, troubled),
      note: `${formatNumber(total.healed)} of ${formatNumber(troubled)} healed or escalated`,
      to: healedHref(scope),
    },
    {
      name: 'Degraded',
      value: formatNumber(total.degraded),
      note: 'Dropped a step or kept a draft',
      to: degradedHref(scope),
    },
    {
      name: 'Spend',
      value: formatCost(total.costUsd, total.costKnown),
      note: total.costKnown
        ? `${formatUsd(total.costUsd / Math.max(total.runs, 1))} a run`
        : `${plural(total.unpricedRuns, 'run')} used a model with no price`,
      to: runsHref(scope),
    },
    {
      name: 'Spent on repairs',
      value: formatCost(total.repairCostUsd, total.costKnown),
      note: total.costKnown ? share : 'Only priced models are counted',
      to: repairsHref(scope, { level: null }),
    },
  ];
  return (
    <div className="grid grid-cols-2 gap-px overflow-hidden rounded-lg border bg-line max-lg:*:first:col-span-2 lg:grid-cols-5">
      {figures.map(({ name, value, note, to }) => (
        <Link key={name} href={to} className="flex flex-col bg-surface px-4 py-3 -outline-offset-2 hover:bg-sunken">
          <span className="font-medium text-muted text-xs">{name}</span>
          <span className="font-semibold text-lg tracking-tight">{value}</span>
          <span className="text-muted text-xs">{note}</span>
        </Link>
      ))}
    </div>
  );
}

export function HealedByLevel({ statistics: { total, from } }: { statistics: Statistics }): ReactNode {
  const rows = [
    ...HEALING_LEVELS.map((level) => ({
      level,
      runs: total.healedByLevel.find((each) => each.level === Number(level))?.runs ?? 0,
      tone: 'repair' as const,
      to: healedHref({ from }, level),
    })),
    { level: '5', runs: total.escalated, tone: 'warn' as const, to: runsHref({ from }, { level: 5 }) },
  ];
  const most = Math.max(...rows.map(({ runs }) => runs));
  return (
    <Card title="How far up the ladder">
      <ul className="flex grow flex-col justify-around py-2">
        {rows.map(({ level, runs, tone, to }) => (
          <li key={level}>
            <Link href={to} className="flex flex-col gap-1 px-4 py-1.5 -outline-offset-2 hover:bg-sunken">
              <span className="flex justify-between">
                {levelLabel(level)}
                <span className="text-muted tabular-nums">{plural(runs, 'run')}</span>
              </span>
              <Meter total={most} parts={[{ tone, value: runs }]} className="h-1!" />
            </Link>
          </li>
        ))}
      </ul>
    </Card>
  );
}
