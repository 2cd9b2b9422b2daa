import { FileCode } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber } from '../../lib/format.ts';
import { href } from '../../lib/url.ts';
import { Badge } from '../../ui/badge.tsx';
import { Cost } from '../../ui/cost.tsx';
import { Link } from '../../ui/link.tsx';
import { ListBody, Page } from '../../ui/page.tsx';
import { Code } from '../../ui/sentence.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { PeriodSwitch, usePeriod } from '../shell/filters.tsx';
import { LoadError, LoadErrorFragment } from './load-error.tsx';
import { TriggerBadge, TriggerBadgeFragment } from './trigger-badge.tsx';

const ListQuery = graphql(
  `query WorkflowList($period: Period!) {
    workflowNames
    workflows { name description }
    workflowErrors { ...LoadError }
    triggers { ...TriggerBadge }
    statistics(period: $period) { workflows { workflow total { runs healed failed unfinished costUsd costKnown } } }
  }`,
  [LoadErrorFragment, TriggerBadgeFragment],
);

type List = ResultOf<typeof ListQuery>;

const NO_RUNS = { runs: 0, healed: 0, failed: 0, unfinished: 0, costUsd: 0, costKnown: true };

export function WorkflowList(): ReactNode {
  const period = usePeriod() ?? 'DAY';
  return (
    <Page title="Workflows" note="What can run, and how it has fared" actions={<PeriodSwitch period={period} />}>
      <Loaded query={useLive(ListQuery, { period }, ['runChanged'])}>
        {(list) =>
          list.workflowNames.length + list.workflowErrors.length === 0 ? (
            <Empty icon={FileCode} title="No workflows">
              Put a YAML file in <Code>workflows/</Code>, or let <Code>reweave init</Code> write one. It loads with no
              restart.
            </Empty>
          ) : (
            <ListBody>
              {list.workflowErrors.map((error) => (
                <div key={error.file} className="m-4">
                  <LoadError error={error} />
                </div>
              ))}
              <Rows list={list} />
            </ListBody>
          )
        }
      </Loaded>
    </Page>
  );
}

function Rows({ list: { workflowNames, workflows, workflowErrors, triggers, statistics } }: { list: List }): ReactNode {
  const period = usePeriod();
  const rows = workflowNames.map((name) => ({
    name,
    workflow: workflows.find((each) => each.name === name),
    broken: workflowErrors.some((error) => error.name === name),
    ...(statistics.workflows.find(({ workflow }) => workflow === name)?.total ?? NO_RUNS),
  }));
  const figure = 'text-right tabular-nums md:w-28';
  const count = (
    title: string,
    key: 'runs' | 'healed' | 'failed' | 'unfinished',
    width: string,
  ): Column<(typeof rows)[number]> => ({
    title,
    className: `${figure} ${width}`,
    cell: (row) => <span className={row[key] === 0 ? 'text-muted' : undefined}>{formatNumber(row[key])}</span>,
  });
  return (
    <Table
      label="Workflows"
      rows={rows}
      keyOf={({ name }) => name}
      columns={[
        {
          title: 'Workflow',
          cell: ({ name, workflow, broken }) => (
            <>
              <p className="flex flex-wrap items-center gap-x-2">
                <Link href={href('/workflows/', { name, period })} className="stretched font-medium">
                  {name}
                </Link>
                {broken ? <Badge tone="bad" label="Does not load" /> : !workflow && <Badge label="No file" />}
                {triggers.map(
                  (trigger) => trigger.workflow === name && <TriggerBadge key={trigger.id} trigger={trigger} />,
                )}
              </p>
              <p className="line-clamp-2 text-muted text-xs">{workflow?.description}</p>
            </>
          ),
        },
        count('Runs', 'runs', 'w-18'),
        count('Healed', 'healed', 'max-md:hidden'),
        count('Unfinished', 'unfinished', 'max-lg:hidden'),
        count('Failed', 'failed', 'w-16'),
        {
          title: 'Spend',
          className: 'w-27 text-right tabular-nums md:w-36',
          cell: ({ costUsd, costKnown }) => <Cost usd={costUsd} known={costKnown} />,
        },
      ]}
    />
  );
}
