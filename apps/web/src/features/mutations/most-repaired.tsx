import { ChartBar } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { useUrl } from '../../lib/url.ts';
import { Card } from '../../ui/card.tsx';
import { PageBody, Toolbar } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { PeriodSwitch, usePeriod, WorkflowFilter } from '../shell/filters.tsx';
import { ModelTable, ModelTotalsFragment, NodeTable, NodeTotalsFragment } from '../workflows/totals-table.tsx';

const RANKED = 25;

const RankingQuery = graphql(
  `query MostRepaired($period: Period!, $workflow: String, $first: Int) {
    statistics(period: $period, workflow: $workflow) {
      from nodes(first: $first) { ...NodeTotals } models { ...ModelTotals }
    }
  }`,
  [NodeTotalsFragment, ModelTotalsFragment],
);

export function MostRepaired(): ReactNode {
  const workflow = useUrl().get('workflow');
  const period = usePeriod() ?? 'DAY';
  const query = useLive(RankingQuery, { period, workflow, first: RANKED }, ['mutationApplied']);
  return (
    <>
      <Toolbar>
        <WorkflowFilter />
        <PeriodSwitch period={period} />
      </Toolbar>
      <Loaded query={query}>
        {({ statistics: { from, nodes, models } }) => {
          const repaired = nodes.filter(({ repairs }) => repairs > 0);
          return (
            <PageBody>
              <Card
                title="Most repaired steps"
                note={repaired.length === RANKED && `The first ${RANKED}. A workflow's page has all of its own.`}
              >
                {repaired.length > 0 ? (
                  <NodeTable nodes={repaired} scope={{ from, workflow }} />
                ) : (
                  <Empty icon={ChartBar} title="No repairs in this period">
                    Choose a longer period to see which steps need them most.
                  </Empty>
                )}
              </Card>
              <Card title="By model">
                <ModelTable models={models} scope={{ from, workflow }} />
              </Card>
            </PageBody>
          );
        }}
      </Loaded>
    </>
  );
}
