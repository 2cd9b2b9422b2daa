'use client';

import { ChevronRight, SearchX } from 'lucide-react';
import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import { formatNumber, formatUsd } from '../../lib/format.ts';
import { useStore } from '../../lib/store.ts';
import { href, runHref, useUrl } from '../../lib/url.ts';
import { Badge } from '../../ui/badge.tsx';
import { buttonClass } from '../../ui/button.tsx';
import { Facts } from '../../ui/card.tsx';
import { CopyButton } from '../../ui/copy-button.tsx';
import { Cost } from '../../ui/cost.tsx';
import { Link } from '../../ui/link.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Loaded, Loading } from '../../ui/states.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { Ago, Elapsed } from '../../ui/time.tsx';
import { MutationDialog } from '../mutations/mutation-dialog.tsx';
import { lastList } from '../runs/last-list.ts';
import { RunBadges } from '../runs/run-badges.tsx';
import { runLook } from '../runs/run-look.ts';
import { ForOperators } from '../shell/viewer.tsx';
import { RunActions } from './run-actions.tsx';
import { RunNotices } from './run-notices.tsx';
import { type Run, useRun } from './use-run.ts';

const GraphTab = dynamic(async () => (await import('./graph-tab.tsx')).GraphTab, { loading: Loading });
const EventsTab = dynamic(async () => (await import('./events/events-tab.tsx')).EventsTab, { loading: Loading });
const TimelineTab = dynamic(async () => (await import('./timeline/timeline-tab.tsx')).TimelineTab, {
  loading: Loading,
});

export function RunPage(): ReactNode {
  const id = useUrl().get('id') ?? '';
  return <OneRun key={id} id={id} />;
}

function OneRun({ id }: { id: string }): ReactNode {
  const query = useRun(id);
  const run = query.data?.run;
  if (!run) {
    return (
      <Page title="Run">
        <Loaded query={query}>
          {() => (
            <Empty
              icon={SearchX}
              title="There is no such run"
              action={
                <Link href="/runs/" className={buttonClass()}>
                  See all runs
                </Link>
              }
            >
              The id may be mistyped, or the run may have passed the retention period.
            </Empty>
          )}
        </Loaded>
      </Page>
    );
  }
  return (
    <Page
      title={run.title ?? run.workflow}
      heading={<Heading run={run} />}
      actions={
        <ForOperators>
          <RunActions run={run} />
        </ForOperators>
      }
    >
      <div className="flex shrink-0 flex-col gap-3 px-4 pt-3 pb-1 md:px-5">
        <RunFacts run={run} />
        <RunNotices run={run} />
      </div>
      <Tabs
        label="Views of the run"
        tabs={[
          { id: 'graph', label: 'Graph', content: <GraphTab run={run} /> },
          { id: 'timeline', label: 'Timeline', content: <TimelineTab run={run} /> },
          { id: 'events', label: 'Events', count: run.seq, content: <EventsTab run={run} /> },
        ]}
      />
      <MutationDialog />
    </Page>
  );
}

function Heading({ run }: { run: Run }): ReactNode {
  return (
    <div className="flex min-w-0 grow basis-0 flex-wrap items-center gap-x-2 gap-y-1">
      <Link href={useStore(lastList)} scroll={false} className="text-base text-muted tracking-tight hover:text-ink">
        Runs
      </Link>
      <ChevronRight className="text-muted" />
      <h1 className="wrap-anywhere mr-1 font-semibold text-base tracking-tight">{run.title ?? run.workflow}</h1>
      <span role="status" aria-label="State of the run" className="flex">
        <Badge {...runLook(run)} />
      </span>
      <RunBadges run={run} />
    </div>
  );
}

function RunFacts({ run }: { run: Run }): ReactNode {
  const { budget, costUsd, costKnown, repairCostUsd, tokens } = run;
  return (
    <Facts
      facts={{
        Workflow: (
          <Link href={href('/workflows/', { name: run.workflow })} className="link">
            {run.workflow}
          </Link>
        ),
        Started: (
          <>
            <Ago at={run.startedAt} />
            {run.startedBy && ` by ${run.startedBy}`}
          </>
        ),
        Duration: <Elapsed from={run.startedAt} to={run.finishedAt} />,
        'Nodes done': `${formatNumber(run.doneCount)} of ${formatNumber(run.nodeCount)}`,
        Cost: (costUsd > 0 || !costKnown || budget.usd) && (
          <>
            <Cost usd={costUsd} known={costKnown} />
            {budget.usd ? ` of ${formatUsd(budget.usd)}` : ''}
          </>
        ),
        'Spent on repairs': repairCostUsd > 0 && <Cost usd={repairCostUsd} known={costKnown} />,
        Tokens: tokens > 0 && `${formatNumber(tokens)}${budget.tokens ? ` of ${formatNumber(budget.tokens)}` : ''}`,
        [`Run again from ${run.rerunFrom} of`]: run.rerunOf && (
          <Link href={runHref(run.rerunOf, run.rerunFrom)} className="link font-mono text-xs">
            {run.rerunOf}
          </Link>
        ),
        'Replay of': run.replayOf && !run.rerunOf && (
          <Link href={runHref(run.replayOf)} className="link font-mono text-xs">
            {run.replayOf}
          </Link>
        ),
        Key: run.idempotencyKey && <span className="font-mono text-xs">{run.idempotencyKey}</span>,
        Run: (
          <span className="flex h-5 items-center gap-0.5 font-mono text-xs">
            {run.id}
            <CopyButton text={run.id} label="Copy the run's id" />
          </span>
        ),
      }}
    />
  );
}
