import {
  type DeadLetterFilter,
  deadLetterWhere,
  type EscalationView,
  type GraphMutationView,
  MINUTE_MS,
  type ReplayJob,
  type Row,
  replayJobs,
  type Store,
} from '@reweave/runtime';
import { lookupBy } from '../lookup.ts';
import {
  type DeadLetterRecord,
  deadLetterRecord,
  escalationRecord,
  type IncidentRecord,
  mutationRecord,
  type RunRecord,
  runRecord,
  type TrafficMinute,
} from '../records.ts';
import { type ById, batched, byId, type Loader } from './batch.ts';
import { readIncidents } from './incidents.ts';
import { inputCaptions } from './input-caption.ts';
import { type RunLoaders, runLoaders } from './run-parts.ts';

const TRAFFIC_MINUTES = 15;

export interface Loaders extends RunLoaders {
  run: ById<RunRecord>;
  inputCaption: ById<string>;
  mutation: ById<GraphMutationView>;
  escalation: ById<EscalationView>;
  incident: ById<IncidentRecord>;
  deadLetter: ById<DeadLetterRecord>;
  breaker: ById<Row.Breaker>;
  replay: ById<ReplayJob>;
  traffic: Loader<string, TrafficMinute[]>;
  latestLetter: Loader<{ fingerprint: string; at: number; filter: DeadLetterFilter }, DeadLetterRecord | undefined>;
}

function trafficOfBreaker({ db }: Store): Loaders['traffic'] {
  return batched(async (ids) => {
    const from = (Math.floor(Date.now() / MINUTE_MS) - TRAFFIC_MINUTES + 1) * MINUTE_MS;
    const rows = await db.breakerTraffic.findMany({ where: { breakerId: { in: ids }, minute: { gte: from } } });
    const rowsOf = lookupBy(rows, (row) => row.breakerId);
    return (id) =>
      Array.from({ length: TRAFFIC_MINUTES }, (_, index) => {
        const at = from + index * MINUTE_MS;
        const { calls = 0, errors = 0 } = rowsOf(id).find(({ minute }) => minute === at) ?? {};
        return { at, successes: calls - errors, failures: errors };
      });
  });
}

function latestLetterOfGroup({ db }: Store): Loaders['latestLetter'] {
  return batched(async (keys) => {
    const pages = lookupBy(keys, ({ filter }) => JSON.stringify(filter));
    const letters = new Map<string, Row.DeadLetter>();
    for (const filter of new Set(keys.map((key) => JSON.stringify(key.filter)))) {
      const at = { in: pages(filter).map((key) => key.at) };
      for (const row of await db.deadLetter.findMany({ where: { ...deadLetterWhere(JSON.parse(filter)), at } })) {
        letters.set(`${filter} ${row.fingerprint} ${row.at}`, row);
      }
    }
    return ({ filter, fingerprint, at }) => {
      const row = letters.get(`${JSON.stringify(filter)} ${fingerprint} ${at}`);
      return row && deadLetterRecord(row);
    };
  });
}

export function createLoaders(store: Store): Loaders {
  const { db } = store;
  return {
    run: byId((query) => db.run.findMany(query), runRecord),
    mutation: byId((query) => db.graphMutation.findMany(query), mutationRecord),
    escalation: byId((query) => db.escalation.findMany(query), escalationRecord),
    deadLetter: byId((query) => db.deadLetter.findMany(query), deadLetterRecord),
    breaker: byId(
      (query) => db.breaker.findMany(query),
      (row) => row,
    ),
    replay: byId(
      async (query) => replayJobs(store, await db.replay.findMany(query)),
      (job) => job,
    ),
    incident: batched((ids) => readIncidents(store, ids)),
    inputCaption: inputCaptions(store),
    traffic: trafficOfBreaker(store),
    latestLetter: latestLetterOfGroup(store),
    ...runLoaders(store),
  };
}
