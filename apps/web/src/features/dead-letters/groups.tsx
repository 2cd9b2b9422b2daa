import { Archive, ChevronRight, MailCheck, RotateCcw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { keysOf, orAny } from '../../lib/collections.ts';
import { formatNumber } from '../../lib/format.ts';
import { useUrl } from '../../lib/url.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { ClearFilters, Filter } from '../../ui/filter.tsx';
import { HeldRows } from '../../ui/held-rows.tsx';
import { ListBody, Toolbar } from '../../ui/page.tsx';
import { Pager, PagerFragment, usePaging } from '../../ui/pager.tsx';
import { Segmented } from '../../ui/segmented.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Empty, Loaded, NoMatch } from '../../ui/states.tsx';
import { Ago } from '../../ui/time.tsx';
import { label } from '../../words/labels.ts';
import { WorkflowFilter } from '../shell/filters.tsx';
import { ReadOnlyNote } from '../shell/read-only-note.tsx';
import { ForOperators } from '../shell/viewer.tsx';
import { DismissDialog } from './dismiss-dialog.tsx';
import { Letters } from './letters.tsx';
import { ReplayGroupDialog, ReplayOneDialog } from './replay-dialogs.tsx';
import type { LetterFilter, Selection } from './selection.ts';

const GroupsQuery = graphql(
  `query DeadLetterGroups($filter: DeadLetterFilter, $first: Int, $after: String, $last: Int, $before: String) {
    deadLetterGroups(filter: $filter, first: $first, after: $after, last: $last, before: $before) {
      totalCount pageInfo { ...Pager }
      nodes { id: fingerprint count repeats firstSeenAt lastSeenAt latest { workflow category mode message retryable } }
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
const VIEWS = { waiting: 'Not recovered', recovered: 'Recovered', dismissed: 'Dismissed' };
const EMPTY = {
  waiting: ['No dead letters', 'A run that fails leaves one here, to be replayed once the cause is mended.'],
  recovered: ['Nothing has been recovered', 'A dead letter moves here once its replay has succeeded.'],
  dismissed: ['Nothing has been dismissed', 'A dead letter that needs no replay can be dismissed, with a reason.'],
} as const;
const FILTERS = ['workflow', 'category', 'run'];

export function Groups(): ReactNode {
  const url = useUrl();
  const [show = 'waiting'] = url.all('show', keysOf(VIEWS));
  const filter = {
    ...(show === 'dismissed' ? { dismissed: true } : { recovered: show === 'recovered' }),
    runId: url.get('run'),
    workflow: url.get('workflow'),
    category: orAny(url.all('category', CATEGORIES)),
  };
  const query = useLive(GroupsQuery, { filter, ...usePaging() }, ['deadLetterChanged']);
  const [selection, setSelection] = useState<Selection>();
  return (
    <>
      <Toolbar>
        <Segmented label="Show" value={show} options={VIEWS} onChange={(show) => url.set({ show })} />
        <WorkflowFilter />
        <Filter name="category" label="Category" values={CATEGORIES} labelOf={label} multiple />
        {filter.runId && <Badge label={`Run ${filter.runId}`} />}
        <ClearFilters names={FILTERS} />
        <ReadOnlyNote task="replay or dismiss" />
      </Toolbar>
      <Loaded query={query}>
        {({ deadLetterGroups: groups }) => {
          if (groups.totalCount === 0)
            return FILTERS.some(url.get) ? (
              <NoMatch things="dead letters" />
            ) : (
              <Empty icon={MailCheck} title={EMPTY[show][0]}>
                {EMPTY[show][1]}
              </Empty>
            );
          return (
            <>
              <ListBody>
                <HeldRows rows={groups.nodes}>
                  {(rows, gone) => (
                    <ul aria-label="Causes" className="divide-y border-b">
                      {rows.map((group) => (
                        <GroupRow
                          key={group.id}
                          group={group}
                          filter={{ ...filter, fingerprint: group.id }}
                          gone={gone.has(group.id)}
                          onSelect={show === 'waiting' && !query.outdated ? setSelection : undefined}
                        />
                      ))}
                    </ul>
                  )}
                </HeldRows>
              </ListBody>
              <Pager list={groups} noun="cause" />
            </>
          );
        }}
      </Loaded>
      {selection && <SelectionDialog selection={selection} onClose={() => setSelection(undefined)} />}
    </>
  );
}

function SelectionDialog({ selection, onClose }: { selection: Selection; onClose(): void }): ReactNode {
  const { action, id, filter } = selection;
  if (action === 'dismiss') return <DismissDialog selection={selection} onClose={onClose} />;
  return id ? <ReplayOneDialog id={id} onClose={onClose} /> : <ReplayGroupDialog filter={filter} onClose={onClose} />;
}

function GroupRow({
  group,
  filter,
  gone,
  onSelect,
}: {
  group: Group;
  filter: LetterFilter;
  /** It has left the list, and is only held in place under the pointer. */
  gone: boolean;
  onSelect?(selection: Selection): void;
}): ReactNode {
  const url = useUrl();
  const open = url.get('group') === group.id;
  const { workflow, category, mode, message, retryable } = group.latest;
  const count = group.count - group.repeats;
  // Letters that come after the press are no part of what was shown.
  const whole = { filter: { ...filter, until: group.lastSeenAt }, message, category };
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
        {gone ? (
          <p className="ml-auto font-medium text-muted">No longer in this list</p>
        ) : (
          <p className="ml-auto text-right text-muted text-xs">
            <span className="font-semibold text-base text-ink tabular-nums">{formatNumber(count)}</span>{' '}
            {count === 1 ? 'letter' : 'letters'}
            {group.repeats > 0 && (
              <span className="block">and {formatNumber(group.repeats)} from their failed replays</span>
            )}
          </p>
        )}
        {onSelect && !gone && (
          <ForOperators>
            <div className="flex items-center justify-end gap-2 md:w-56">
              {retryable ? (
                <Button icon={RotateCcw} onClick={() => onSelect({ ...whole, action: 'replay' })} className="relative">
                  Replay all
                </Button>
              ) : (
                <span className="text-muted text-xs">Not replayable</span>
              )}
              <Button icon={Archive} onClick={() => onSelect({ ...whole, action: 'dismiss' })} className="relative">
                Dismiss all
              </Button>
            </div>
          </ForOperators>
        )}
      </div>
      {open && (
        <div className="border-t bg-sunken md:pl-5.5">
          <Letters filter={filter} onSelect={onSelect} />
        </div>
      )}
    </li>
  );
}
