import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../api/graphql.ts';
import { plural } from '../lib/format.ts';
import { useUrl } from '../lib/url.ts';
import { Button } from './button.tsx';

export const PagerFragment = graphql(`
  fragment Pager on PageInfo { hasNextPage hasPreviousPage startCursor endCursor }
`);

type Paging = { first: number; after?: string } | { last: number; before: string };

/** The arguments for the page that the URL names. */
export function usePaging(size = 50): Paging {
  const [, side, cursor] =
    useUrl()
      .get('page')
      ?.match(/^(after|before)\.(.+)$/) ?? [];
  return side === 'before' && cursor ? { last: size, before: cursor } : { first: size, after: cursor };
}

interface PagerProps {
  list: { pageInfo: ResultOf<typeof PagerFragment>; totalCount: number };
  noun: string;
  /** The count stopped here, if it got so far. */
  countedUpTo?: number;
}

export function Pager({ list: { pageInfo, totalCount }, noun, countedUpTo }: PagerProps): ReactNode {
  const url = useUrl();
  const paged = url.get('page') !== undefined;
  // A page can empty while it is open, and then has no cursor to go back from.
  const previous = pageInfo.startCursor && `before.${pageInfo.startCursor}`;
  if (totalCount === 0) return null;
  return (
    <footer className="flex min-h-10 items-center gap-2 border-t px-4 py-1.5 text-muted text-xs md:px-5">
      <span className="mr-auto">
        {plural(totalCount, noun)}
        {totalCount === countedUpTo && ' or more'}
      </span>
      {(paged || pageInfo.hasNextPage) && (
        <>
          <Button
            icon={ChevronLeft}
            aria-label="Previous page"
            disabled={!paged}
            onClick={() => url.go({ page: pageInfo.hasPreviousPage ? previous : null })}
          />
          <Button
            icon={ChevronRight}
            aria-label="Next page"
            disabled={!pageInfo.hasNextPage}
            onClick={() => url.go({ page: `after.${pageInfo.endCursor}` })}
          />
        </>
      )}
    </footer>
  );
}
