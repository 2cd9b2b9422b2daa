import { ChevronRight, MailCheck, RotateCcw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { orAny } from '../../lib/collections.ts';
import { formatNumber } from '../../lib/format.ts';
import { useUrl } from '../../lib/url.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { ClearFilters, Filter } from '../../ui/filter.tsx';
import { ListBody, Toolbar } from '../../ui/page.tsx';
import { Pager, PagerFragment, usePaging } from '../../ui/pager.tsx';
import { Segmented } from '../../ui/segmented.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Empty, Loaded, NoMatch } from '../../ui/states.tsx';
import { Steady } from '../../ui/steady.tsx';
import { Ago } from '../../ui/time.tsx';
import { label } from '../../words/labels.ts';
import { WorkflowFilter } from '../shell/filters.tsx';
import { ForOperators } from '../shell/viewer.tsx';
import { Letters } from './letters.tsx';
import { type LetterFilter, ReplayGroupDialog } from './replay-dialogs.tsx';

const GroupsQuery = graphql(
  `query DeadLetterGroups($filter: DeadLetterFilter, $first: Int, $after: String, $last: Int, $before: String) {
    deadLetterGroups(filter: $filter, first: $first, after: $after, last: $last, before: $before) {
      totalCount pageInfo { ...Pager }
      nodes { id: fingerprint count firstSeenAt lastSeenAt latest { workflow category mode message retryable } }
    }
  }`,
  [PagerFragment],
);

type Group = ResultOf<typeof GroupsQuery>['deadLetterGroups']['nodes'][number];

const CATEGORIES = [
  'LLM',
  'TOOL',
  'EXECUTION',
  'VERIFICATION',
  'CIRCUIT_BREAKER',
  'COMPENSATION',
  'SEMANTIC_DRIFT',
] as const;
const FILTERS = ['workflow', 'category', 'run'];

export function Groups(): ReactNode {
  const url = useUrl();
  const recovered = url.get('show') === 'recovered';
  const filter = {
    recovered,
    runId: url.get('run'),
    workflow: url.get('workflow'),
    category: orAny(url.all('category', CATEGORIES)),
  };
  const query = useLive(GroupsQuery, { filter, ...usePaging() }, ['deadLetterChanged']);
  const [replaying, setReplaying] = useState<LetterFilter>();
  return (
    <>
      <Toolbar>
        <Segmented
          label="Show"
          value={recovered ? 'recovered' : 'waiting'}
          options={{ waiting: 'Not recovered', recovered: 'Recovered' }}
          onChange={(show) => url.set({ show })}
        />
        <WorkflowFilter />
        <Filter name="category" label="Category" values={CATEGORIES} labelOf={label} multiple />
        {filter.runId && <Badge label={`Run ${filter.runId}`} />}
        <ClearFilters names={FILTERS} />
      </Toolbar>
      <Loaded query={query}>
        {({ deadLetterGroups: groups }) => {
          if (groups.totalCount === 0)
            return FILTERS.some(url.get) ? <NoMatch things="dead letters" /> : <NoLetters recovered={recovered} />;
          return (
            <>
              <ListBody>
                <Steady rows={groups.nodes}>
                  {(rows) => (
                    <ul aria-label="Causes" className="divide-y border-b">
                      {rows.map((group) => (
                        <GroupRow
                          key={group.id}
                          group={group}
                          filter={{ ...filter, fingerprint: group.id }}
                          onReplay={setReplaying}
                        />
                      ))}
                    </ul>
                  )}
                </Steady>
              </ListBody>
              <Pager list={groups} noun="cause" />
            </>
          );
        }}
      </Loaded>
      {replaying && <ReplayGroupDialog filter={replaying} onClose={() => setReplaying(undefined)} />}
    </>
  );
}

function NoLetters({ recovered }: { recovered: boolean }): ReactNode {
  return recovered ? (
    <Empty icon={MailCheck} title="Nothing has been recovered">
      A dead letter moves here once its replay has succeeded.
    </Empty>
  ) : (
    <Empty icon={MailCheck} title="No dead letters">
      A run that fails leaves one here, to be replayed once the cause is mended.
    </Empty>
  );
}

function GroupRow({
  group,
  filter,
  onReplay,
}: {
  group: Group;
  filter: LetterFilter;
  onReplay(filter: LetterFilter): void;
}): ReactNode {
  const url = useUrl();
  const open = url.get('group') === group.id;
  const { workflow, category, mode, message, retryable } = group.latest;
  return (
    <li>
      <div className="relative flex flex-wrap items-center gap-x-6 gap-y-2 px-4 py-3 hover:bg-sunken md:px-5">
        <div className="flex min-w-0 grow basis-80 gap-2">
          <ChevronRight className={`mt-0.75 text-muted ${open ? 'rotate-90' : ''}`} />
          <div className="flex min-w-0 flex-col gap-1">
            <button
              type="button"
              aria-expanded={open}
              onClick={() => url.go({ group: open ? null : group.id })}
              className="stretched wrap-anywhere text-left"
            >
              <span className={open ? '' : 'line-clamp-2'}>
                <Sentence text={message} />
              </span>
            </button>
            <p className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted text-xs">
              <Badge label={`${label(category)} · ${label(mode)}`} />
              <span>
                {workflow && `${workflow} · `}first seen <Ago at={group.firstSeenAt} /> · last{' '}
                <Ago at={group.lastSeenAt} />
              </span>
            </p>
          </div>
        </div>
        <p className="ml-auto text-muted text-xs">
          <span className="font-semibold text-base text-ink tabular-nums">{formatNumber(group.count)}</span>{' '}
          {group.count === 1 ? 'letter' : 'letters'}
        </p>
        {!filter.recovered && (
          <ForOperators>
            <div className="flex w-28 justify-end">
              {retryable ? (
                <Button icon={RotateCcw} onClick={() => onReplay(filter)} className="relative">
                  Replay all
                </Button>
              ) : (
                <span className="text-muted text-xs">Not replayable</span>
              )}
            </div>
          </ForOperators>
        )}
      </div>
      {open && (
        <div className="border-t bg-sunken md:pl-5.5">
          <Letters filter={filter} />
        </div>
      )}
    </li>
  );
}
