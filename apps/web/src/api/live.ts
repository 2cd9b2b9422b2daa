import { keepPreviousData, QueryClient, type UseQueryOptions, useQuery } from '@tanstack/react-query';
import { print } from 'graphql';
import { useEffect, useEffectEvent, useId } from 'react';
import { stringifyJson } from '../lib/json.ts';
import { pace } from '../lib/pace.ts';
import { type ChangeTopic, onChange, refreshAll } from './changes.ts';
import { runQuery } from './client.ts';
import type { TadaDocumentNode } from './graphql.ts';
import { session } from './session.ts';

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      // For what changes with time alone, such as a chart's window or a queue's last poll.
      refetchInterval: 15_000,
      // The server may be on this machine, and so in reach while the browser is offline.
      networkMode: 'always',
      // A failure is shown at once. The next change, reconnection or interval asks again.
      retry: false,
      // It copies users' values, and the copy loses a key named `__proto__`.
      structuralSharing: false,
    },
  },
});

// The next person to sign in may have another role or tenant.
session.subscribe(() => session.get() === 'out' && queries.clear());

export interface Live<T> {
  data: T | undefined;
  error?: Error;
  /** It is the answer for the previous key, or from an earlier visit, kept up until the fresh one arrives. */
  outdated: boolean;
  retry(): void;
}

function useFollowedQuery<T>(options: UseQueryOptions<T, Error, T, string[]>, topics: readonly ChangeTopic[]): Live<T> {
  const { data, error, isPlaceholderData, isFetchedAfterMount } = useQuery({
    ...options,
    placeholderData: keepPreviousData,
  });
  const [scope = '', key = ''] = options.queryKey;
  const listen = useEffectEvent((listener: () => void) => onChange(topics, listener));
  useEffect(() => {
    const filter = { queryKey: [scope, key], type: 'active' } as const;
    const read = (): Promise<void> => queries.refetchQueries(filter, { cancelRefetch: false });
    return listen(
      pace(async () => {
        // A request already under way may have been answered before the change.
        if (queries.isFetching(filter)) await read();
        await read();
      }),
    );
  }, [scope, key]);
  return { data, error: error ?? undefined, outdated: isPlaceholderData || !isFetchedAfterMount, retry: refreshAll };
}

/** Asks now, and again whenever a topic changes. A view that is opened again shows its last answer meanwhile. */
export function useLive<Data, V extends Record<string, unknown>>(
  query: TadaDocumentNode<Data, V>,
  variables: NoInfer<V>,
  topics: readonly ChangeTopic[] = [],
  options: { refetchInterval?: number } = {},
): Live<Data> {
  return useFollowedQuery(
    { ...options, queryKey: [print(query), stringifyJson(variables)], queryFn: () => runQuery(query, variables) },
    topics,
  );
}

/**
 * Loads now, and again whenever a topic changes. `load` gets its last answer for the same key.
 * Keys and answers belong to the calling component, and go when it does.
 */
export function useFollowed<T>(
  key: string,
  load: (previous?: T) => Promise<T>,
  topics: readonly ChangeTopic[],
): Live<T> {
  const queryKey = [useId(), key];
  // The answer is wrapped because the cache cannot hold `undefined`.
  const queryFn = async () => ({ answer: await load(queries.getQueryData<{ answer: T }>(queryKey)?.answer) });
  const live = useFollowedQuery({ queryKey, queryFn, gcTime: 0 }, topics);
  return { ...live, data: live.data?.answer };
}

/** Loads once for each key, and again only after a failure. For what is costly, or must stay as it was shown. */
export function useOnce<T>(key: string, load: () => Promise<T>): Live<T> {
  return useFollowed<T>(key, async (previous) => previous ?? load(), []);
}

/** The same for a query, with its variables as the key. */
export function useAnswer<Data, V extends Record<string, unknown>>(
  query: TadaDocumentNode<Data, V>,
  variables: NoInfer<V>,
): Live<Data> {
  return useOnce(stringifyJson(variables), () => runQuery(query, variables));
}
