import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { runTopic } from '../../api/changes.ts';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber, shorten } from '../../lib/format.ts';
import { stringifyJson } from '../../lib/json.ts';
import { useUrl } from '../../lib/url.ts';
import { StateIcon } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Section } from '../../ui/card.tsx';
import { Segmented } from '../../ui/segmented.tsx';
import { Loaded } from '../../ui/states.tsx';
import { label } from '../../words/labels.ts';
import { NODE_LOOKS } from '../../words/looks.ts';
import { type Progress, ProgressLine } from '../graph/progress.tsx';
import { NodeStateFragment, stateIn } from './node-state.ts';
import type { Run } from './use-run.ts';

const PAGE = 10;

const ItemsQuery = graphql(
  `query Items($runId: ID!, $id: String!, $state: ItemState, $first: Int, $skip: Int) {
    run(id: $runId) {
      node(id: $id) {
        progress { items(state: $state, first: $first, skip: $skip) { ...NodeState item attempts { failure { message } } } }
      }
    }
  }`,
  [NodeStateFragment],
);

type View = 'ALL' | 'FAILED' | 'WAITING' | 'SKIPPED';

interface ItemsProps {
  run: Run;
  id: string;
  of: 'item' | 'round';
  progress: Progress;
}

/** The items or rounds of a node, a page at a time. It opens on those that failed. */
export function Items({ run, id, of, progress }: ItemsProps): ReactNode {
  const url = useUrl();
  const [chosen, setChosen] = useState<{ view: View; page: number }>({ view: 'FAILED', page: 0 });
  const counts = { ALL: progress.total, FAILED: progress.failed, WAITING: progress.waiting, SKIPPED: progress.skipped };
  const view = counts[chosen.view] > 0 ? chosen.view : 'ALL';
  const pages = Math.ceil(counts[view] / PAGE);
  const page = Math.max(0, Math.min(chosen.page, pages - 1));
  const state = view === 'ALL' ? undefined : view;
  const query = useLive(ItemsQuery, { runId: run.id, id, state, first: PAGE, skip: page * PAGE }, [runTopic(run.id)]);
  const options = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => [name, `${label(name)} ${formatNumber(count)}`]);
  const stateOf = stateIn(run);
  return (
    <Section title={of === 'item' ? 'Items' : 'Rounds'}>
      <ProgressLine progress={progress} of={of} />
      {options.length > 1 && (
        <Segmented<View>
          label="Show"
          value={view}
          options={Object.fromEntries(options)}
          onChange={(next) => setChosen({ view: next, page: 0 })}
        />
      )}
      <Loaded query={query}>
        {(data) => (
          <ul className="divide-y overflow-hidden rounded-lg border empty:hidden">
            {data.run?.node?.progress?.items.map((item) => {
              const failure = item.status !== 'COMPLETED' && item.attempts.at(-1)?.failure?.message;
              return (
                <li key={item.id}>
                  <button
                    type="button"
                    onClick={() => url.go({ node: item.id })}
                    className="flex w-full flex-col gap-0.5 px-3 py-1.5 text-left text-xs -outline-offset-2 hover:bg-hover"
                  >
                    <span className="flex w-full items-center gap-2 font-mono">
                      <StateIcon
                        {...NODE_LOOKS[
                          view === 'FAILED'
                            ? view
                            : view === 'WAITING' && item.status === 'RUNNING'
                              ? 'ASLEEP'
                              : stateOf(item)
                        ]}
                      />
                      <span className="max-w-2/3 shrink-0 truncate">{item.id}</span>
                      {of === 'item' && (
                        <span className="truncate text-muted">{shorten(stringifyJson(item.item), 120)}</span>
                      )}
                    </span>
                    {failure && <span className="wrap-anywhere line-clamp-2 text-muted">{failure}</span>}
                  </button>
                </li>
              );
            })}
          </ul>
        )}
      </Loaded>
      {pages > 1 && (
        <div className="flex items-center gap-2 text-muted text-xs">
          <span className="grow">
            Page {formatNumber(page + 1)} of {formatNumber(pages)}
          </span>
          <Button
            icon={ChevronLeft}
            aria-label="Previous page"
            disabled={page === 0}
            onClick={() => setChosen({ view, page: page - 1 })}
          />
          <Button
            icon={ChevronRight}
            aria-label="Next page"
            disabled={page === pages - 1}
            onClick={() => setChosen({ view, page: page + 1 })}
          />
        </div>
      )}
    </Section>
  );
}
