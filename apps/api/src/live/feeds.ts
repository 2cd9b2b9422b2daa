import type { EscalationView, GraphMutationView, ReplayJob, Row, Runtime, Topic } from '@reweave/runtime';
import type { ById } from '../loaders/batch.ts';
import type { Loaders } from '../loaders/index.ts';
import type { DeadLetterRecord, RunRecord } from '../records.ts';
import { TopicFeed } from './feed.ts';

const REMEMBERED_MUTATIONS = 20_000;
/** A mutation's first change arrives within this time of its being applied, from any process. */
const FRESH_MS = 10_000;

export interface Feeds {
  run: TopicFeed<RunRecord>;
  mutation: TopicFeed<GraphMutationView>;
  escalation: TopicFeed<EscalationView>;
  deadLetter: TopicFeed<DeadLetterRecord>;
  breaker: TopicFeed<Row.Breaker>;
  replay: TopicFeed<ReplayJob>;
}

/** A mutation's row changes again when its repair is judged, and that is not a new mutation. */
function onlyNew(mutations: ById<GraphMutationView>): ById<GraphMutationView> {
  const sent = new Set<string>();
  return {
    async load(id) {
      if (sent.has(id)) return undefined;
      const mutation = await mutations.load(id);
      sent.add(id);
      if (sent.size > REMEMBERED_MUTATIONS) sent.delete(sent.values().next().value as string);
      const isOld = mutation && mutation.helped !== null && Date.parse(mutation.at) < Date.now() - FRESH_MS;
      return isOld ? undefined : mutation;
    },
  };
}

export function createFeeds({ store: { changes }, log }: Runtime, loaders: Loaders): Feeds {
  const feed = <Value>(topic: Topic, loader: ById<Value>): TopicFeed<Value> =>
    new TopicFeed({ changes, topic, log }, (id) => loader.load(id));
  return {
    run: feed('run', loaders.run),
    mutation: feed('mutation', onlyNew(loaders.mutation)),
    escalation: feed('escalation', loaders.escalation),
    deadLetter: feed('deadLetter', loaders.deadLetter),
    breaker: feed('breaker', loaders.breaker),
    replay: feed('replay', loaders.replay),
  };
}
