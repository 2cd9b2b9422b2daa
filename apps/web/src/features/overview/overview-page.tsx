'use client';

import { Play, Workflow } from 'lucide-react';
import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import { unique } from '../../lib/collections.ts';
import { href } from '../../lib/url.ts';
import { buttonClass } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { HeldRows } from '../../ui/held-rows.tsx';
import { Link } from '../../ui/link.tsx';
import { Page, PageBody } from '../../ui/page.tsx';
import { Code } from '../../ui/sentence.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { MutationDialog } from '../mutations/mutation-dialog.tsx';
import { isRepair, MutationRows } from '../mutations/mutation-row.tsx';
import { type Period, PeriodSwitch, usePeriod } from '../shell/filters.tsx';
import { ForOperators, useViewer } from '../shell/viewer.tsx';
import { NeedsAPerson, OpenBreakers } from './attention.tsx';
import { AllClear, SeeAll } from './card-parts.tsx';
import { Figures, HealedByLevel } from './figures.tsx';
import { GuardWarnings, WarningsDialog } from './guard-warnings.tsx';
import { type Overview, useOverview } from './use-overview.ts';

const RunsChart = dynamic(async () => (await import('./runs-chart.tsx')).RunsChart, {
  loading: () => <div className="h-64 rounded-lg border" />,
});

export function OverviewPage(): ReactNode {
  // The demo has only just started, and would fill one bar of a day.
  const usual = useViewer().demo ? 'HOUR' : 'DAY';
  const period = usePeriod() ?? usual;
  return (
    <Page title="Overview" actions={<PeriodSwitch period={period} />}>
      <Loaded query={useOverview(period)}>
        {(data) => (data.runs.nodes.length === 0 ? <Welcome /> : <Dashboard overview={data} period={period} />)}
      </Loaded>
      <MutationDialog />
    </Page>
  );
}

function Dashboard({ overview, period }: { overview: Overview; period: Period }): ReactNode {
  const { statistics, mutationLog } = overview;
  // An outage makes the same repair in run after run, which would crowd out every other.
  const repairs = unique(
    unique(mutationLog.nodes.filter(isRepair), ({ repairId }) => repairId),
    ({ workflow, strategy }) => `${workflow} ${strategy}`,
  ).slice(0, 4);
  const row = 'grid gap-4 lg:grid-cols-[minmax(0,2fr)_minmax(0,1fr)]';
  return (
    <PageBody>
      <div className={row}>
        <NeedsAPerson overview={overview} />
        <OpenBreakers breakers={overview.breakers} />
      </div>
      <Figures total={statistics.total} scope={{ from: statistics.from }} />
      <div className={row}>
        <RunsChart statistics={statistics} />
        <HealedByLevel statistics={statistics} />
      </div>
      <div className={row}>
        <Card
          title="Latest repairs"
          aside={
            <>
              <SeeAll href={href('/mutations/', { tab: 'steps', period })}>Most repaired</SeeAll>
              <SeeAll href="/mutations/">All mutations</SeeAll>
            </>
          }
        >
          {mutationLog.nodes.length === 0 && <AllClear>Nothing has needed a repair.</AllClear>}
          <HeldRows rows={repairs}>{(rows) => <MutationRows mutations={rows} acrossRuns />}</HeldRows>
        </Card>
        <GuardWarnings statistics={statistics} />
      </div>
      <WarningsDialog from={statistics.from} />
    </PageBody>
  );
}

function Welcome(): ReactNode {
  const start = (
    <ForOperators>
      <Link href="/runs/?start=*" className={buttonClass('primary')}>
        <Play /> Start a run
      </Link>
    </ForOperators>
  );
  return (
    <Empty icon={Workflow} title="Nothing has run yet" action={start}>
      Start one of the workflows in <Code>workflows/</Code>. This page will then show what needs a person, what healed
      by itself, and what that cost.
    </Empty>
  );
}
