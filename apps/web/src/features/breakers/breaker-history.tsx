import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { State } from '../../ui/badge.tsx';
import { Card } from '../../ui/card.tsx';
import { HeldRows } from '../../ui/held-rows.tsx';
import { Pager, PagerFragment, usePaging } from '../../ui/pager.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Ago } from '../../ui/time.tsx';
import { BREAKER_LOOKS } from '../../words/looks.ts';

const HistoryQuery = graphql(
  `query BreakerHistory($first: Int, $after: String, $last: Int, $before: String) {
    breakerHistory(first: $first, after: $after, last: $last, before: $before) {
      totalCount pageInfo { ...Pager } nodes { id breakerId at from to reason by }
    }
  }`,
  [PagerFragment],
);

export function BreakerHistory({ names }: { names: ReadonlyMap<string, string> }): ReactNode {
  return (
    <Card title="History">
      <Loaded query={useLive(HistoryQuery, usePaging(15), ['breakerChanged'])}>
        {({ breakerHistory }) => (
          <>
            {breakerHistory.totalCount === 0 && <p className="p-4 text-muted">No breaker has changed its state yet.</p>}
            <HeldRows rows={breakerHistory.nodes}>
              {(rows) => (
                <ol className="divide-y">
                  {rows.map(({ id, breakerId, at, to, reason, by }) => (
                    <li key={id} className="flex flex-col gap-0.5 px-4 py-2.5">
                      <p className="flex items-center gap-2">
                        <State {...BREAKER_LOOKS[to]} />
                        <span className="grow truncate">{names.get(breakerId) ?? breakerId}</span>
                        <span className="text-muted text-xs">
                          <Ago at={at} />
                        </span>
                      </p>
                      <p className="wrap-anywhere line-clamp-2 text-muted text-xs">
                        {by && `${by}: `}
                        <Sentence text={reason} />
                      </p>
                    </li>
                  ))}
                </ol>
              )}
            </HeldRows>
            <Pager list={breakerHistory} noun="change" />
          </>
        )}
      </Loaded>
    </Card>
  );
}
