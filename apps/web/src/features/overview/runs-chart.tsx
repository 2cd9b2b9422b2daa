import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { formatNumber, formatTime, HOUR_MS } from '../../lib/format.ts';
import { degradedHref, healedHref, runsHref } from '../../lib/list-hrefs.ts';
import { zone } from '../../lib/preferences.ts';
import { useStore } from '../../lib/store.ts';
import { Card } from '../../ui/card.tsx';
import { AXIS, barProps, ChartTooltip, CURSOR, type Series, Swatch } from '../../ui/chart.tsx';
import { Link } from '../../ui/link.tsx';
import type { Statistics } from './use-overview.ts';

const SERIES: Series[] = [
  { key: 'otherwiseCompleted', name: 'Completed', tone: 'good' },
  { key: 'healed', name: 'Healed', tone: 'repair' },
  { key: 'degraded', name: 'Degraded', tone: 'warn' },
  { key: 'unfinished', name: 'Unfinished', tone: 'busy' },
  { key: 'failed', name: 'Failed', tone: 'bad' },
  { key: 'cancelled', name: 'Cancelled', tone: 'neutral' },
];

const FEWEST_BARS = 12;

function Legend({ statistics: { total, from } }: { statistics: Statistics }): ReactNode {
  const runs = (...status: string[]): string => runsHref({ from }, { status });
  const entries = [
    { tone: 'good', text: `${formatNumber(total.completed)} completed`, to: runs('COMPLETED') },
    { tone: 'repair', text: `${formatNumber(total.healed)} of them healed`, to: healedHref({ from }) },
    { tone: 'warn', text: `${formatNumber(total.degraded)} degraded`, to: degradedHref({ from }) },
    {
      tone: 'busy',
      text: `${formatNumber(total.unfinished)} unfinished`,
      to: runs('EXECUTING', 'VERIFYING', 'PAUSED', 'WAITING', 'COMPENSATING'),
    },
    { tone: 'bad', text: `${formatNumber(total.failed)} failed`, to: runs('FAILED') },
    { tone: 'neutral', text: `${formatNumber(total.cancelled)} cancelled`, to: runs('CANCELLED') },
  ] as const;
  return (
    <div className="flex flex-wrap gap-x-3">
      {entries.map(({ tone, text, to }) => (
        <Link key={tone} href={to} className="flex h-6 items-center gap-1.5 text-muted hover:text-ink">
          <Swatch tone={tone} /> {text}
        </Link>
      ))}
    </div>
  );
}

export function RunsChart({ statistics }: { statistics: Statistics }): ReactNode {
  const router = useRouter();
  const inZone = useStore(zone);
  const { series } = statistics;
  // A new server has nothing in most of the period, and its few bars would be slivers.
  const data = series
    .slice(
      Math.max(
        0,
        Math.min(
          series.findIndex(({ runs }) => runs > 0),
          series.length - FEWEST_BARS,
        ),
      ),
    )
    .map((bucket) => ({ ...bucket, otherwiseCompleted: bucket.completed - bucket.healed - bucket.degraded }));
  const tick = (at: string): string => formatTime(at, statistics.bucketMs > HOUR_MS ? 'day' : 'minute', inZone);
  const openBucket = (index: unknown): void => {
    const bucket = data[Number(index ?? Number.NaN)];
    if (bucket) router.push(runsHref({ from: bucket.from }, { to: bucket.to }));
  };
  return (
    <Card title="Runs by outcome" aside={<Legend statistics={statistics} />}>
      <div className="relative min-h-52 grow">
        <BarChart
          responsive
          data={data}
          aria-label="Runs by outcome over time"
          style={{ position: 'absolute', inset: 0, cursor: 'pointer' }}
          margin={{ top: 18, right: 16, bottom: 4 }}
          barCategoryGap="14%"
          onClick={({ activeIndex }) => openBucket(activeIndex)}
        >
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis dataKey="from" tickFormatter={tick} minTickGap={48} {...AXIS} />
          <YAxis
            allowDecimals={false}
            width={48}
            tickFormatter={(runs: number) => runs.toLocaleString('en', { notation: 'compact' })}
            {...AXIS}
          />
          <Tooltip
            cursor={CURSOR}
            isAnimationActive={false}
            content={({ payload, label }) =>
              label && (
                <ChartTooltip
                  title={`From ${formatTime(label, 'day', inZone)}, ${formatTime(label, 'minute', inZone)}`}
                  series={SERIES}
                  payload={payload}
                  format={formatNumber}
                />
              )
            }
          />
          {SERIES.map((series) => (
            <Bar key={series.key} {...barProps(series)} />
          ))}
        </BarChart>
      </div>
    </Card>
  );
}
