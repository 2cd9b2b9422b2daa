import { ListTodo } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber, plural } from '../../lib/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { ListBody } from '../../ui/page.tsx';
import { Code } from '../../ui/sentence.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Ago } from '../../ui/time.tsx';

const QueuesQuery = graphql(
  `query Queues { workerQueues { name queued claimed oldestQueuedAt lastPollAt lastPolledBy unattended } }`,
);

const COLUMNS: Column<ResultOf<typeof QueuesQuery>['workerQueues'][number]>[] = [
  { title: 'Queue', className: 'font-medium', cell: ({ name }) => name },
  { title: 'Queued', className: 'w-18 tabular-nums md:w-32', cell: ({ queued }) => formatNumber(queued) },
  { title: 'Claimed', className: 'w-18 tabular-nums md:w-32', cell: ({ claimed }) => formatNumber(claimed) },
  {
    title: 'Oldest task',
    className: 'text-muted max-md:hidden',
    cell: ({ oldestQueuedAt }) => (oldestQueuedAt ? <Ago at={oldestQueuedAt} /> : '–'),
  },
  {
    title: 'Last poll',
    className: 'text-muted',
    cell: ({ lastPollAt, lastPolledBy }) =>
      lastPollAt ? (
        <>
          <Ago at={lastPollAt} /> by {lastPolledBy}
        </>
      ) : (
        'Never'
      ),
  },
];

export function WorkerQueues(): ReactNode {
  return (
    <Loaded query={useLive(QueuesQuery, {}, ['runChanged'])}>
      {({ workerQueues }) =>
        workerQueues.length === 0 ? (
          <Empty icon={ListTodo} title="No worker queues">
            Give a node <Code>worker: name</Code>, and a program in any language can claim its tasks over the API.
          </Empty>
        ) : (
          <ListBody>
            {workerQueues
              .filter(({ unattended }) => unattended)
              .map(({ name, queued }) => (
                <div key={name} className="m-4">
                  <Notice tone="warn">
                    No worker polls <Code>{name}</Code>, which holds {plural(queued, 'task')}. Start one, or its runs
                    will wait.
                  </Notice>
                </div>
              ))}
            <Table label="Worker queues" columns={COLUMNS} rows={workerQueues} keyOf={({ name }) => name} />
          </ListBody>
        )
      }
    </Loaded>
  );
}
