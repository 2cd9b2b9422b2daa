'use client';

import { Ban, Play, Workflow } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, useEffect, useState } from 'react';
import { runQuery } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { keysOf, orAny } from '../../lib/collections.ts';
import { plural } from '../../lib/format.ts';
import { stringifyJson } from '../../lib/json.ts';
import { href, useUrl } from '../../lib/url.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Button } from '../../ui/button.tsx';
import { ClearFilters, Filter } from '../../ui/filter.tsx';
import { HeldRows } from '../../ui/held-rows.tsx';
import { ListBody, Page, Toolbar } from '../../ui/page.tsx';
import { Pager, PagerFragment, usePaging } from '../../ui/pager.tsx';
import { SearchFilter } from '../../ui/search-filter.tsx';
import { Code } from '../../ui/sentence.tsx';
import { Empty, Loaded, NoMatch } from '../../ui/states.tsx';
import { LEVELS, levelLabel } from '../../words/labels.ts';
import { RUN_LOOKS } from '../../words/looks.ts';
import { TIME_PARAMS, TimeFilter, useTimeRange, WorkflowFilter } from '../shell/filters.tsx';
import { ForOperators, useViewer } from '../shell/viewer.tsx';
import { CancelDialog } from './cancel-runs.tsx';
import { lastList } from './last-list.ts';
import { isCancellable, RunRowFragment, RunTable } from './run-table.tsx';
import { StartDialog } from './start-dialog.tsx';

const RunsQuery = graphql(
  `query Runs($filter: RunFilter, $first: Int, $after: String, $last: Int, $before: String, $countUpTo: Int) {
    runs(filter: $filter, first: $first, after: $after, last: $last, before: $before) {
      totalCount(upTo: $countUpTo) pageInfo { ...Pager } nodes { ...RunRow }
    }
  }`,
  [RunRowFragment, PagerFragment],
);

const UnfinishedQuery = graphql(`query UnfinishedRuns($filter: RunFilter) { unfinishedRunIds(filter: $filter) }`);

/** Counting all that a common word finds takes longer than finding the page. A bulk cancel still gets the whole count. */
const MOST_COUNTED = 200;
const STATES = keysOf(RUN_LOOKS);
const TROUBLES = { retrying: 'A node is retrying', waiting: 'A node waits for a person' };
const DEGRADED = { yes: 'Yes', no: 'No' };
const FILTERS = ['search', 'workflow', 'status', 'level', 'trouble', 'degraded', ...TIME_PARAMS];

export function RunsPage(): ReactNode {
  const url = useUrl();
  const search = useSearchParams();
  const status = url.all('status', STATES);
  const [degraded] = url.all('degraded', keysOf(DEGRADED));
  const filter = {
    search: url.get('search'),
    workflow: url.get('workflow'),
    status: orAny(status),
    level: orAny(url.all('level', LEVELS).map(Number)),
    retrying: url.get('trouble') === 'retrying' || undefined,
    waiting: url.get('trouble') === 'waiting' || undefined,
    degraded: degraded && degraded === 'yes',
    ...useTimeRange(),
  };
  const allCancellable = status.length > 0 && status.every((each) => isCancellable({ status: each }));
  const countUpTo = filter.search && !allCancellable ? MOST_COUNTED : undefined;
  const query = useLive(RunsQuery, { filter, countUpTo, ...usePaging() }, ['runChanged']);
  const address = href('/runs/', { start: null }, String(search));
  useEffect(() => lastList.set(address), [address]);

  // A selected run stays so when newer runs push it off the page.
  const [selected, setSelected] = useState([...new Set(search.getAll('selected'))]);
  const select = (ids: string[]): void => {
    setSelected(ids);
    url.set({ selected: ids, page: url.get('page') });
  };
  const [cancelling, setCancelling] = useState<string[]>();

  const count = allCancellable && !query.outdated ? (query.data?.runs.totalCount ?? 0) : 0;
  const cancelMatching = async (): Promise<void> => {
    const { unfinishedRunIds } = await runQuery(UnfinishedQuery, { filter });
    if (unfinishedRunIds.length === 0) throw new Error('Those runs have all ended meanwhile.');
    setCancelling(unfinishedRunIds);
  };
  const selection = useViewer().canOperate ? { ids: selected, onChange: select } : undefined;
  const actions = (
    <ForOperators>
      {selected.length > 0 && (
        <>
          <Button variant="quiet" onClick={() => select([])}>
            Deselect
          </Button>
          <Button icon={Ban} onClick={() => setCancelling(selected)}>
            Cancel {plural(selected.length, 'selected run')}
          </Button>
        </>
      )}
      {selected.length === 0 && count > 0 && (
        <ActionButton icon={Ban} action={cancelMatching}>
          Cancel {plural(count, 'run')}
        </ActionButton>
      )}
      <Button variant="primary" icon={Play} onClick={() => url.go({ start: filter.workflow ?? '*' })}>
        Start a run
      </Button>
      {cancelling && (
        <CancelDialog ids={cancelling} onCancelled={() => select([])} onClose={() => setCancelling(undefined)} />
      )}
      {url.get('start') && <StartDialog suggested={url.get('start')} onClose={() => url.set({ start: null })} />}
    </ForOperators>
  );
  return (
    <Page title="Runs" actions={actions}>
      <Toolbar>
        <SearchFilter name="search" label="Search runs" placeholder="Search by id, key, title or input" />
        <WorkflowFilter />
        <Filter name="status" label="State" values={STATES} labelOf={(state) => RUN_LOOKS[state].label} multiple />
        <Filter name="trouble" label="Trouble" values={keysOf(TROUBLES)} labelOf={(trouble) => TROUBLES[trouble]} />
        <Filter name="level" label="Repair level" values={LEVELS} labelOf={levelLabel} multiple />
        <Filter name="degraded" label="Degraded" values={keysOf(DEGRADED)} labelOf={(value) => DEGRADED[value]} />
        <TimeFilter />
        <ClearFilters names={FILTERS} />
      </Toolbar>
      <Loaded query={query}>
        {({ runs }) => (
          <>
            <ListBody>
              <HeldRows of={query.outdated ? 'outdated' : stringifyJson(filter)} rows={runs.nodes}>
                {(rows, gone) => {
                  if (rows.length > 0) return <RunTable runs={rows} gone={gone} selection={selection} />;
                  return FILTERS.some(url.get) ? <NoMatch things="runs" /> : <NoRuns />;
                }}
              </HeldRows>
            </ListBody>
            <Pager list={runs} noun="run" countedUpTo={countUpTo} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function NoRuns(): ReactNode {
  return (
    <Empty icon={Workflow} title="No runs yet">
      Put a workflow in <Code>workflows/</Code> and start it here, or with <Code>reweave run</Code>. It will show up at
      once.
    </Empty>
  );
}
