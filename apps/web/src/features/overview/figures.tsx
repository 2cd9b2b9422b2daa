import type { ReactNode } from 'react';
import { formatNumber, formatShare, formatUsd, plural } from '../../lib/format.ts';
import { href } from '../../lib/url.ts';
import { Card } from '../../ui/card.tsx';
import { Link } from '../../ui/link.tsx';
import { Meter } from '../../ui/meter.tsx';
import { levelLabel } from '../../words/labels.ts';
import type { Statistics } from './use-overview.ts';

const HEALING_LEVELS = ['1', '2', '3', '4'];

export function healedHref(from: string): string {
  return href('/runs/', { status: 'COMPLETED', level: HEALING_LEVELS, from });
}

export function Figures({ statistics: { total, from } }: { statistics: Statistics }): ReactNode {
  const troubled = total.healed + total.escalated;
  const figures = [
    {
      name: 'Runs',
      value: formatNumber(total.runs),
      note: `${formatNumber(total.completed)} completed, ${formatNumber(total.failed)} failed`,
      to: href('/runs/', { from }),
    },
    {
      name: 'Healed without a person',
      value: formatShare(total.healed, troubled),
      note: `${formatNumber(total.healed)} of ${formatNumber(troubled)} healed or escalated`,
      to: healedHref(from),
    },
    {
      name: 'Spend',
      value: formatUsd(total.costUsd),
      note: `${formatUsd(total.costUsd / Math.max(total.runs, 1))} a run`,
      to: href('/runs/', { from }),
    },
    {
      name: 'Spent on repairs',
      value: formatUsd(total.repairCostUsd),
      note: total.costUsd > 0 ? `${formatShare(total.repairCostUsd, total.costUsd)} of the spend` : 'Nothing was spent',
      to: href('/mutations/', { from }),
    },
  ];
  return (
    <div className="grid grid-cols-2 gap-px overflow-hidden rounded-lg border bg-line lg:grid-cols-4">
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
      status: 'COMPLETED',
    })),
    { level: '5', runs: total.escalated, tone: 'warn' as const, status: undefined },
  ];
  const most = Math.max(...rows.map(({ runs }) => runs));
  return (
    <Card title="How far up the ladder">
      <ul className="flex grow flex-col justify-around py-2">
        {rows.map(({ level, runs, tone, status }) => (
          <li key={level}>
            <Link
              href={href('/runs/', { status, level, from })}
              className="flex flex-col gap-1 px-4 py-1.5 -outline-offset-2 hover:bg-sunken"
            >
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
