import { ChartBar } from 'lucide-react';
import type { ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber, formatShare } from '../../lib/format.ts';
import { repairsHref } from '../../lib/list-hrefs.ts';
import { useUrl } from '../../lib/url.ts';
import { Card } from '../../ui/card.tsx';
import { AXIS, barProps, ChartTooltip, CURSOR, type Series, Swatch } from '../../ui/chart.tsx';
import { Cost } from '../../ui/cost.tsx';
import { Link } from '../../ui/link.tsx';
import { PageBody, Toolbar } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { label, levelLabel } from '../../words/labels.ts';
import { PeriodSwitch, usePeriod, WorkflowFilter } from '../shell/filters.tsx';

const RepairsQuery = graphql(`
  query Repairs($period: Period!, $workflow: String) {
    statistics(period: $period, workflow: $workflow) { from repairs { strategy level applied helped didNotHelp costUsd costKnown } }
  }
`);

type Totals = ResultOf<typeof RepairsQuery>['statistics']['repairs'][number];

const SERIES: Series[] = [
  { key: 'helped', name: 'Helped', tone: 'good' },
  { key: 'didNotHelp', name: 'Did not help', tone: 'bad' },
  { key: 'unjudged', name: 'Not judged', tone: 'neutral' },
];

const NOT_REPAIRS = ['ASK', 'ESCALATE_IMMEDIATELY', 'UNDO'];

export function RepairCharts(): ReactNode {
  const workflow = useUrl().get('workflow');
  const period = usePeriod() ?? 'DAY';
  const query = useLive(RepairsQuery, { period, workflow }, ['mutationApplied']);
  return (
    <>
      <Toolbar>
        <WorkflowFilter />
        <PeriodSwitch period={period} />
      </Toolbar>
      <Loaded query={query}>
        {({ statistics: { from, repairs: all } }) => {
          const repairs = all
            .filter(({ strategy }) => !NOT_REPAIRS.includes(strategy))
            .sort((a, b) => b.applied - a.applied);
          if (repairs.length === 0) {
            return (
              <Empty icon={ChartBar} title="No repairs in this period">
                Choose a longer period to compare how well each strategy works.
              </Empty>
            );
          }
          return (
            <PageBody>
              <OutcomeChart repairs={repairs} />
              <Card title="By strategy">
                <StrategyTable
                  repairs={repairs}
                  listOf={({ strategy, level }) => repairsHref({ workflow, from }, { strategy, level })}
                />
              </Card>
            </PageBody>
          );
        }}
      </Loaded>
    </>
  );
}

function OutcomeChart({ repairs }: { repairs: Totals[] }): ReactNode {
  const data = repairs.map((totals) => ({
    ...totals,
    name: label(totals.strategy),
    unjudged: totals.applied - totals.helped - totals.didNotHelp,
  }));
  const legend = SERIES.map(({ name, tone }) => (
    <span key={name} className="ml-2 flex items-center gap-1.5 text-muted">
      <Swatch tone={tone} /> {name}
    </span>
  ));
  return (
    <Card title="Which repairs work" aside={legend}>
      <BarChart
        responsive
        layout="vertical"
        data={data}
        aria-label="Repairs by strategy and result"
        width="100%"
        height={data.length * 30 + 56}
        margin={{ top: 14, right: 24, bottom: 8 }}
        barSize={14}
      >
        <CartesianGrid horizontal={false} stroke="var(--color-line)" />
        <XAxis type="number" allowDecimals={false} {...AXIS} />
        <YAxis type="category" dataKey="name" width={156} interval={0} {...AXIS} />
        <Tooltip
          cursor={CURSOR}
          isAnimationActive={false}
          content={({ payload, label: name }) => (
            <ChartTooltip title={String(name)} series={SERIES} payload={payload} format={formatNumber} />
          )}
        />
        {SERIES.map((series) => (
          <Bar key={series.key} {...barProps(series)} />
        ))}
      </BarChart>
    </Card>
  );
}

function StrategyTable({ repairs, listOf }: { repairs: Totals[]; listOf(totals: Totals): string }): ReactNode {
  const figure = 'w-18 text-right tabular-nums md:w-32';
  return (
    <Table
      label="Repairs by strategy"
      rows={repairs}
      keyOf={({ strategy, level }) => `${strategy} ${level}`}
      columns={[
        {
          title: 'Strategy',
          cell: (row) => (
            <Link href={listOf(row)} className="stretched font-medium">
              {label(row.strategy)}
            </Link>
          ),
        },
        { title: 'Level', className: 'text-muted max-md:hidden', cell: (row) => levelLabel(row.level) },
        { title: 'Applied', className: figure, cell: (row) => formatNumber(row.applied) },
        { title: 'Helped', className: figure, cell: (row) => formatShare(row.helped, row.helped + row.didNotHelp) },
        {
          title: 'Cost',
          className: 'w-24 text-right tabular-nums md:w-32',
          cell: (row) => <Cost usd={row.costUsd} known={row.costKnown} />,
        },
      ]}
    />
  );
}
