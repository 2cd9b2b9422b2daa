import { print } from 'graphql';
import { type Client, createClient } from 'graphql-ws';
import { createStore } from '../lib/store.ts';
import type { TadaDocumentNode } from './graphql.ts';
import { session } from './session.ts';

/** A subscription's field. Its messages only say that something changed: views then read again, so none can drift. */
export type ChangeTopic =
  | 'runChanged'
  | `runChanged(id: ${string})`
  | 'mutationApplied'
  | 'breakerChanged'
  | 'deadLetterChanged'
  | 'escalationChanged'
  | 'replayChanged';

export function runTopic(id: string): ChangeTopic {
  return `runChanged(id: ${JSON.stringify(id)})`;
}

const SIGNED_OUT = 4403;
const PING_EVERY_MS = 10_000;
const LONGEST_RETRY_MS = 3000;
/** The protocol does not say when a subscription has taken hold, so views read once more after this long. */
const SETTLE_MS = 600;

export const connection = createStore<'connecting' | 'live' | 'lost'>('connecting');

const everything = createStore(undefined);
const topics = new Map<ChangeTopic, { listeners: Set<() => void>; stop(): void }>();
let socket: Client | undefined;

export function refreshAll(): void {
  everything.set(undefined);
}

export function socketUrl(): string {
  return `${location.origin.replace('http', 'ws')}/graphql`;
}

/** The WebSocket that all views share. It reconnects for as long as the page is signed in. */
function openSocket(): Client {
  let silence: ReturnType<typeof setTimeout> | undefined;
  socket ??= createClient({
    url: socketUrl(),
    lazyCloseTimeout: SETTLE_MS,
    keepAlive: PING_EVERY_MS,
    retryAttempts: Number.POSITIVE_INFINITY,
    shouldRetry: () => session.get() === 'in',
    retryWait: (tries) => new Promise((wake) => setTimeout(wake, Math.min(250 * 2 ** tries, LONGEST_RETRY_MS))),
    on: {
      connected() {
        connection.set('live');
        setTimeout(refreshAll, SETTLE_MS);
      },
      closed(event) {
        clearTimeout(silence);
        if ((event as CloseEvent).code === SIGNED_OUT) session.set('out');
        connection.set(session.get() === 'in' ? 'lost' : 'connecting');
      },
      // A network that has gone quiet closes nothing by itself.
      ping(received) {
        if (!received) silence = setTimeout(() => socket?.terminate(), PING_EVERY_MS);
      },
      pong: (received) => received && clearTimeout(silence),
    },
  });
  return socket;
}

function listen(topic: ChangeTopic, listener: () => void): () => void {
  const shared = topics.get(topic) ?? subscribe(topic);
  topics.set(topic, shared);
  shared.listeners.add(listener);
  return () => {
    shared.listeners.delete(listener);
    if (shared.listeners.size > 0) return;
    shared.stop();
    topics.delete(topic);
  };
}

function subscribe(topic: ChangeTopic): { listeners: Set<() => void>; stop(): void } {
  const listeners = new Set<() => void>();
  const notify = (): void => {
    for (const listener of listeners) listener();
  };
  setTimeout(notify, SETTLE_MS);
  const stop = openSocket().subscribe(
    { query: `subscription { ${topic} { id } }` },
    { next: notify, error: notify, complete: notify },
  );
  return { listeners, stop };
}

/** For the subscriptions whose messages are themselves what is shown. Returns the function that ends it. */
export function follow<Data, V extends Record<string, unknown>>(
  subscription: TadaDocumentNode<Data, V>,
  variables: NoInfer<V>,
  listener: (data: Data) => void,
): () => void {
  return openSocket().subscribe<Data>(
    { query: print(subscription), variables },
    // If it ends, the view still gets the whole from its query.
    { next: ({ data }) => data && listener(data), error() {}, complete() {} },
  );
}

/** Calls the listener whenever one of the topics may have changed. */
export function onChange(wanted: readonly ChangeTopic[], listener: () => void): () => void {
  const stops = [everything.subscribe(listener), ...wanted.map((topic) => listen(topic, listener))];
  return () => {
    for (const stop of stops) stop();
  };
}
