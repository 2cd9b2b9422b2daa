import { useCallback, useEffect, useState } from 'react';
import { onChange } from '../../../api/changes.ts';
import { runQuery } from '../../../api/client.ts';
import { graphql, type ResultOf } from '../../../api/graphql.ts';

export const EventsQuery = graphql(`
  query Events($id: ID!, $after: String, $first: Int) {
    run(id: $id) { events(after: $after, first: $first) { nodes { seq type at data hash } } }
  }
`);

export type RunEvent = NonNullable<ResultOf<typeof EventsQuery>['run']>['events']['nodes'][number];

const PAGE_SIZE = 200;
/** Bounds the memory that a long scroll takes. */
const KEPT_PAGES = 40;

export async function fetchEvents(id: string, afterSeq: number, first = PAGE_SIZE): Promise<RunEvent[]> {
  const { run } = await runQuery(EventsQuery, { id, after: String(afterSeq), first });
  return run?.events.nodes ?? [];
}

interface Page {
  /** The last event that existed when it was read. */
  upTo: number;
  events: Map<number, RunEvent>;
}

interface EventPages {
  /** `undefined` while it loads, and `null` if compaction has removed it. */
  eventAt(seq: number): RunEvent | null | undefined;
  show(firstIndex: number, lastIndex: number): void;
  error?: Error;
}

const pageOf = (index: number): number => Math.floor(Math.max(index, 0) / PAGE_SIZE);

/** Loads the pages in view and near it, one at a time, so a drag through a long log asks for few of them. */
export function useEventPages(runId: string, count: number): EventPages {
  const [wanted, setWanted] = useState([0]);
  const [pages, setPages] = useState<ReadonlyMap<number, Page>>(new Map());
  const [request, setRequest] = useState<{ error?: Error }>();
  const endOf = (page: number): number => Math.min((page + 1) * PAGE_SIZE, count);
  const missing = wanted.find((page) => endOf(page) > (pages.get(page)?.upTo ?? page * PAGE_SIZE));
  useEffect(() => {
    if (missing === undefined || request) return;
    setRequest({});
    fetchEvents(runId, missing * PAGE_SIZE).then(
      (events) => {
        const page = { upTo: count, events: new Map(events.map((event) => [event.seq, event])) };
        setPages((known) => new Map([...[...known].slice(-KEPT_PAGES), [missing, page]]));
        setRequest(undefined);
      },
      (error) => setRequest({ error }),
    );
  }, [runId, missing, request, count]);
  useEffect(() => onChange([], () => setRequest((last) => (last?.error ? undefined : last))), []);
  return {
    error: request?.error,
    show: useCallback((first, last) => {
      const next = [first, last, last + PAGE_SIZE / 2, first - PAGE_SIZE / 2].map(pageOf);
      setWanted((previous) => (String(previous) === String(next) ? previous : next));
    }, []),
    eventAt(seq) {
      const page = pages.get(pageOf(seq - 1));
      return page?.events.get(seq) ?? (page && seq <= page.upTo ? null : undefined);
    },
  };
}
