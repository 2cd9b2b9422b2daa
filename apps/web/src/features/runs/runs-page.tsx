'use client';

import { Ban, Play, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { change } from '../../api/client.ts';
import { graphql, type VariablesOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { keysOf, orAny } from '../../lib/collections.ts';
import { plural } from '../../lib/format.ts';
import { useUrl } from '../../lib/url.ts';
import { Button } from '../../ui/button.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { TextField } from '../../ui/field.tsx';
import { ClearFilters, Filter } from '../../ui/filter.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { ListBody, Page, Toolbar } from '../../ui/page.tsx';
import { Pager, PagerFragment, usePaging } from '../../ui/pager.tsx';
import { Code } from '../../ui/sentence.tsx';
import { Empty, Loaded, NoMatch } from '../../ui/states.tsx';
import { Steady } from '../../ui/steady.tsx';
import { toast } from '../../ui/toast.tsx';
import { LEVELS, levelLabel } from '../../words/labels.ts';
import { RUN_LOOKS } from '../../words/looks.ts';
import { TIME_PARAMS, TimeFilter, useTimeRange, WorkflowFilter } from '../shell/filters.tsx';
import { ForOperators } from '../shell/viewer.tsx';
import { RunRowFragment, RunTable } from './run-table.tsx';
import { StartDialog } from './start-dialog.tsx';

const RunsQuery = graphql(
  `query Runs($filter: RunFilter, $first: Int, $after: String, $last: Int, $before: String) {
    runs(filter: $filter, first: $first, after: $after, last: $last, before: $before) {
      totalCount pageInfo { ...Pager } nodes { ...RunRow }
    }
  }`,
  [RunRowFragment, PagerFragment],
);

const CancelRuns = graphql(`
  mutation CancelRuns($filter: RunFilter, $reason: String) { cancelRuns(filter: $filter, reason: $reason) { succeeded refused } }
`);

const STATES = keysOf(RUN_LOOKS);
const TROUBLES = { retrying: 'A node is retrying', waiting: 'A node is waiting' };
const FILTERS = ['workflow', 'status', 'level', 'trouble', ...TIME_PARAMS];

export function RunsPage(): ReactNode {
  const url = useUrl();
  const status = url.all('status', STATES);
  const filter = {
    workflow: url.get('workflow'),
    status: orAny(status),
    level: orAny(url.all('level', LEVELS).map(Number)),
    retrying: url.get('trouble') === 'retrying' || undefined,
    waiting: url.get('trouble') === 'waiting' || undefined,
    ...useTimeRange(),
  };
  const query = useLive(RunsQuery, { filter, ...usePaging() }, ['runChanged']);
  const cancellable =
    status.length > 0 && status.every((state) => ['EXECUTING', 'VERIFYING', 'PAUSED'].includes(state));
  const count = query.outdated ? 0 : (query.data?.runs.totalCount ?? 0);
  const actions = (
    <ForOperators>
      {cancellable && count > 0 && <CancelAll filter={filter} count={count} />}
      <Button variant="primary" icon={Play} onClick={() => url.go({ start: filter.workflow ?? '*' })}>
        Start a run
      </Button>
      {url.get('start') && <StartDialog suggested={url.get('start')} onClose={() => url.set({ start: null })} />}
    </ForOperators>
  );
  return (
    <Page title="Runs" actions={actions}>
      <Toolbar>
        <WorkflowFilter />
        <Filter name="status" label="State" values={STATES} labelOf={(state) => RUN_LOOKS[state].label} multiple />
        <Filter name="trouble" label="Trouble" values={keysOf(TROUBLES)} labelOf={(trouble) => TROUBLES[trouble]} />
        <Filter name="level" label="Repair level" values={LEVELS} labelOf={levelLabel} multiple />
        <TimeFilter />
        <ClearFilters names={FILTERS} />
      </Toolbar>
      <Loaded query={query}>
        {({ runs }) => {
          if (runs.totalCount === 0) return FILTERS.some(url.get) ? <NoMatch things="runs" /> : <NoRuns />;
          return (
            <>
              <ListBody>
                <Steady rows={runs.nodes}>{(rows) => <RunTable runs={rows} />}</Steady>
              </ListBody>
              <Pager list={runs} noun="run" />
            </>
          );
        }}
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

function CancelAll({ filter, count }: { filter: VariablesOf<typeof CancelRuns>['filter']; count: number }): ReactNode {
  const cancel = async (reason?: string): Promise<void> => {
    const { succeeded, refused } = (await change(CancelRuns, { filter, reason })).cancelRuns;
    toast(
      `Cancelled ${plural(succeeded, 'run')}.${refused > 0 ? ` ${refused} could not be cancelled.` : ''}`,
      refused > 0 ? 'bad' : 'good',
    );
  };
  const title = `Cancel ${plural(count, 'run')}`;
  const dialog = (close: () => void): ReactNode => (
    <FormDialog
      title={title}
      description="Every run that matches the filters stops, and its side effects are undone where they can be."
      submitLabel={title}
      danger
      onClose={close}
      onSubmit={({ reason }) => cancel(reason)}
    >
      <TextField label="Reason (optional)" name="reason" />
    </FormDialog>
  );
  return (
    <DialogButton icon={Ban} dialog={dialog}>
      {title}
    </DialogButton>
  );
}
