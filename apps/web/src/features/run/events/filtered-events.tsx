import type { ReactNode } from 'react';
import { runTopic } from '../../../api/changes.ts';
import { graphql } from '../../../api/graphql.ts';
import { useLive } from '../../../api/live.ts';
import { Pager, PagerFragment, usePaging } from '../../../ui/pager.tsx';
import { Loaded, NoMatch } from '../../../ui/states.tsx';
import { VirtualList } from '../../../ui/virtual-list.tsx';
import { EVENT_ROW_HEIGHT, EventRow } from './event-row.tsx';

const FilteredQuery = graphql(
  `query FilteredEvents($id: ID!, $filter: RunEventFilter, $first: Int, $after: String, $last: Int, $before: String) {
    run(id: $id) {
      events(filter: $filter, first: $first, after: $after, last: $last, before: $before) {
        totalCount pageInfo { ...Pager } nodes { seq type at data hash }
      }
    }
  }`,
  [PagerFragment],
);

interface FilteredEventsProps {
  runId: string;
  filter: { type?: string[]; nodeId?: string };
  selected?: number;
}

export function FilteredEvents({ runId, filter, selected }: FilteredEventsProps): ReactNode {
  const query = useLive(FilteredQuery, { id: runId, filter, ...usePaging(100) }, [runTopic(runId)]);
  return (
    <Loaded query={query}>
      {({ run }) => {
        if (!run?.events.totalCount) return <NoMatch things="events" />;
        const { nodes, pageInfo } = run.events;
        return (
          <>
            <VirtualList
              key={pageInfo.startCursor}
              label="Events"
              count={nodes.length}
              rowHeight={EVENT_ROW_HEIGHT}
              className="@container"
              row={(index) => {
                const event = nodes[index];
                return event && <EventRow seq={event.seq} event={event} selected={event.seq === selected} />;
              }}
            />
            <Pager list={run.events} noun="event" />
          </>
        );
      }}
    </Loaded>
  );
}
