import { GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { keysOf, orAny } from '../../lib/collections.ts';
import { useUrl } from '../../lib/url.ts';
import { Badge } from '../../ui/badge.tsx';
import { ClearFilters, Filter } from '../../ui/filter.tsx';
import { HeldRows } from '../../ui/held-rows.tsx';
import { ListBody, Toolbar } from '../../ui/page.tsx';
import { Pager, PagerFragment, usePaging } from '../../ui/pager.tsx';
import { Empty, Loaded, NoMatch } from '../../ui/states.tsx';
import { LEVELS, label, levelLabel, SYSTEM_FAULT_LABELS } from '../../words/labels.ts';
import { TIME_PARAMS, TimeFilter, useTimeRange, WorkflowFilter } from '../shell/filters.tsx';
import { MUTATION_ICONS, MutationRowFragment, MutationRows } from './mutation-row.tsx';
import { StepFilters } from './step-filters.tsx';

const LogQuery = graphql(
  `query MutationLog($filter: MutationFilter, $first: Int, $after: String, $last: Int, $before: String) {
    mutationLog(filter: $filter, first: $first, after: $after, last: $last, before: $before) {
      totalCount pageInfo { ...Pager } nodes { ...MutationRow }
    }
  }`,
  [MutationRowFragment, PagerFragment],
);

const TYPES = keysOf(MUTATION_ICONS);
const DIAGNOSES = keysOf(SYSTEM_FAULT_LABELS);
const RESULTS = { yes: 'Helped', no: 'Did not help' };
const FILTERS = [
  'workflow',
  'step',
  'model',
  'rows',
  'type',
  'level',
  'diagnosis',
  'helped',
  'strategy',
  'run',
  ...TIME_PARAMS,
];

export function MutationLog(): ReactNode {
  const url = useUrl();
  const strategy = url.get('strategy');
  const [helped] = url.all('helped', keysOf(RESULTS));
  const filter = {
    runId: url.get('run'),
    workflow: url.get('workflow'),
    nodeId: url.get('step'),
    model: url.get('model'),
    onePerRepair: url.get('rows') === 'repairs' || undefined,
    type: orAny(url.all('type', TYPES)),
    level: orAny(url.all('level', LEVELS).map(Number)),
    system: orAny(url.all('diagnosis', DIAGNOSES)),
    strategy: strategy ? [strategy] : undefined,
    helped: helped && helped === 'yes',
    ...useTimeRange(),
  };
  const query = useLive(LogQuery, { filter, ...usePaging() }, ['mutationApplied']);
  return (
    <>
      <Toolbar>
        <WorkflowFilter />
        <StepFilters />
        <Filter name="type" label="Type" values={TYPES} labelOf={label} multiple />
        <Filter name="level" label="Level" values={LEVELS} labelOf={levelLabel} multiple />
        <Filter
          name="diagnosis"
          label="Diagnosis"
          values={DIAGNOSES}
          labelOf={(fault) => SYSTEM_FAULT_LABELS[fault]}
          multiple
        />
        <Filter name="helped" label="Result" values={keysOf(RESULTS)} labelOf={(result) => RESULTS[result]} />
        <TimeFilter />
        {strategy && <Badge label={label(strategy)} />}
        {filter.onePerRepair && <Badge label="One row a repair" />}
        {filter.runId && <Badge label={`Run ${filter.runId}`} />}
        <ClearFilters names={FILTERS} />
      </Toolbar>
      <Loaded query={query}>
        {({ mutationLog }) => {
          if (mutationLog.totalCount === 0) {
            return FILTERS.some(url.get) ? (
              <NoMatch things="mutations" />
            ) : (
              <Empty icon={GitBranch} title="Nothing has needed a repair">
                When a step fails, each change that Reweave makes to get past it is logged here, with the reason and the
                cost.
              </Empty>
            );
          }
          return (
            <>
              <ListBody>
                <HeldRows rows={mutationLog.nodes}>{(rows) => <MutationRows mutations={rows} acrossRuns />}</HeldRows>
              </ListBody>
              <Pager list={mutationLog} noun={filter.onePerRepair ? 'repair' : 'mutation'} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
