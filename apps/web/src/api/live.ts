import { useEffect, useEffectEvent, useState } from 'react';
import { pace } from '../lib/pace.ts';
import { connection, onChange, refreshAll, type Topic } from './changes.ts';
import { ask } from './client.ts';
import type { TadaDocumentNode } from './graphql.ts';

/** For what changes with time alone, such as a chart's window or a queue's last poll. */
const REREAD_EVERY_MS = 15_000;

export interface Live<T> {
  data: T | undefined;
  error?: Error;
  /** It is the answer for the previous key, kept up so that the view does not flash. */
  outdated: boolean;
  retry(): void;
}

/** Loads now, and again whenever a topic changes. `load` gets its last answer for the same key. */
export function useFollowed<T>(key: string, load: (previous?: T) => Promise<T>, topics: readonly Topic[]): Live<T> {
  const [state, setState] = useState<{ key?: string; data?: T; error?: Error }>({});
  const loadLatest = useEffectEvent(load);
  const listen = useEffectEvent((listener: () => void) => onChange(topics, listener));
  useEffect(() => {
    let active = true;
    let data: T | undefined;
    const refresh = pace(async () => {
      if (!active || (data && connection.get() === 'lost')) return;
      let error: Error | undefined;
      try {
        data = await loadLatest(data);
      } catch (caught) {
        error = caught as Error;
      }
      if (active) setState({ key, data, error });
    });
    refresh();
    const stop = listen(refresh);
    const timer = setInterval(() => document.hidden || refresh(), REREAD_EVERY_MS);
    return () => {
      active = false;
      stop();
      clearInterval(timer);
    };
  }, [key]);
  return { data: state.data, error: state.error, outdated: state.key !== key, retry: refreshAll };
}

export function useLive<Data, V extends Record<string, unknown>>(
  query: TadaDocumentNode<Data, V>,
  variables: NoInfer<V>,
  topics: readonly Topic[] = [],
): Live<Data> {
  return useFollowed(JSON.stringify(variables), () => ask(query, variables), topics);
}

/** Asks once for each set of variables, and again only after a failure. For what is costly, or cannot change. */
export function useAnswer<Data, V extends Record<string, unknown>>(
  query: TadaDocumentNode<Data, V>,
  variables: NoInfer<V>,
): Live<Data> {
  return useFollowed<Data>(JSON.stringify(variables), async (previous) => previous ?? ask(query, variables), []);
}
