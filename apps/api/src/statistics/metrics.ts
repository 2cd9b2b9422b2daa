import {
  AUDIENCES,
  BREAKER_SCOPES,
  BREAKER_STATES,
  DEAD_LETTER_CATEGORIES,
  isFinished,
  RUN_STATUSES,
} from '@reweave/engine';
import { checkpoints, deadLetterWhere, listLearnedPaces, listWorkerQueues, type Store } from '@reweave/runtime';
import { breakerStateOf } from '../breaker-rows.ts';
import type { TallyFigures } from './entries.ts';
import { readSums, type Sum } from './sums.ts';

type Sample = [labels: Record<string, string | number>, value: number];

export interface Metric {
  /** One that ends in `_total` is a counter, unless it may fall. */
  name: string;
  mayFall?: boolean;
  help: string;
  labels?: string[];
  /** It holds a name that a user chose, or money, so it needs a token. */
  secret?: boolean;
  /** `sums` are of all the store's runs. */
  read(store: Store, sums: Sum[]): Sample[] | Promise<Sample[]>;
}

const zeros = (label: string, values: readonly (string | number)[]): Sample[] =>
  values.map((value) => [{ [label]: value }, 0]);
const total = (sums: Sum[], figure: keyof TallyFigures): Sample[] => [
  [{}, sums.reduce((sum, cell) => sum + cell[figure], 0)],
];

function byStatus(sums: Sum[], finished: boolean): Sample[] {
  return RUN_STATUSES.filter((status) => isFinished(status) === finished).map((status) => [
    { status },
    sums.reduce((sum, { name, count }) => sum + (name === status ? count : 0), 0),
  ]);
}

/** All are read from the store, so they count what every process has done, and survive a restart. */
export const METRICS: Metric[] = [
  {
    name: 'runs_finished_total',
    // A run that is undone or retried leaves the state in which it had ended.
    mayFall: true,
    help: 'Runs that have ended, by the state that they are in now.',
    labels: ['status'],
    read: (_, sums) => byStatus(sums, true),
  },
  {
    name: 'runs_unfinished',
    help: 'Runs that have not ended.',
    labels: ['status'],
    read: (_, sums) => byStatus(sums, false),
  },
  {
    name: 'runs_degraded',
    help: 'Runs that completed without an optional node, or on a draft.',
    read: (_, sums) =>
      total(
        sums.filter(({ name }) => name === 'COMPLETED'),
        'degraded',
      ),
  },
  {
    name: 'runs_unpriced_total',
    help: 'Runs that called a model with no price, whose spend is not whole.',
    read: (_, sums) => total(sums, 'unpriced'),
  },
  {
    name: 'repairs_total',
    help: 'Repairs applied, by level of the ladder.',
    labels: ['level'],
    read: async (store) => [
      ...zeros('level', [1, 2, 3, 4, 5]),
      ...(await readSums(store, { topic: 'repair' })).map(({ level, count }): Sample => [{ level }, count]),
    ],
  },
  { name: 'spend_usd_total', help: 'Spend on model calls.', secret: true, read: (_, sums) => total(sums, 'costUsd') },
  {
    name: 'repair_spend_usd_total',
    help: 'Spend not on first tries.',
    secret: true,
    read: (_, sums) => total(sums, 'repairCostUsd'),
  },
  { name: 'tokens_total', help: 'Tokens of model calls.', secret: true, read: (_, sums) => total(sums, 'tokens') },
  {
    name: 'breakers',
    help: 'Breakers in each state.',
    labels: ['scope', 'state'],
    read: async ({ db }) => [
      ...BREAKER_SCOPES.flatMap((scope) => BREAKER_STATES.map((state): Sample => [{ scope, state }, 0])),
      ...(await db.breaker.findMany()).map((row): Sample => [{ scope: row.scope, state: breakerStateOf(row) }, 1]),
    ],
  },
  {
    name: 'breakers_waiting',
    help: 'Breakers that admit nothing until the end of a wait that their provider stated.',
    read: async ({ db }) => [[{}, await db.breaker.count({ where: { waitUntil: { gt: Date.now() } } })]],
  },
  {
    name: 'breaker_state',
    help: 'Each breaker: 0 closed, 1 open, 2 half-open.',
    labels: ['breaker'],
    secret: true,
    read: async ({ db }) =>
      (await db.breaker.findMany()).map((row) => [{ breaker: row.id }, BREAKER_STATES.indexOf(breakerStateOf(row))]),
  },
  {
    name: 'routes_paced',
    help: 'Models and services that are called at a pace learned from their rate limit.',
    read: async (store) => [[{}, (await listLearnedPaces(store)).length]],
  },
  {
    name: 'route_calls_per_second',
    help: 'The learned pace of each of those.',
    labels: ['route'],
    secret: true,
    read: async (store) =>
      (await listLearnedPaces(store)).flatMap(({ route, perSecond }): Sample[] =>
        perSecond ? [[{ route }, perSecond]] : [],
      ),
  },
  {
    name: 'dead_letters',
    help: 'Dead letters that are neither recovered nor dismissed.',
    labels: ['category'],
    read: async ({ db }) => {
      const groups = await db.deadLetter.groupBy({
        by: ['category'],
        where: deadLetterWhere({ recovered: false }),
        _count: true,
      });
      return [
        ...zeros('category', DEAD_LETTER_CATEGORIES),
        ...groups.map(({ _count, ...labels }): Sample => [labels, _count]),
      ];
    },
  },
  {
    name: 'escalations_open',
    help: 'Escalations that wait for a decision.',
    labels: ['audience'],
    read: async ({ db }) => {
      const groups = await db.escalation.groupBy({ by: ['audience'], where: { status: 'OPEN' }, _count: true });
      return [...zeros('audience', AUDIENCES), ...groups.map(({ _count, ...labels }): Sample => [labels, _count])];
    },
  },
  {
    name: 'checkpoints_stale',
    help: 'Runs whose checkpoint is stale.',
    read: async (store) => [[{}, (await checkpoints(store)).stale]],
  },
  {
    name: 'notifications_pending',
    help: 'Notifications that no receiver has taken yet.',
    read: async ({ db }) => [[{}, await db.notification.count()]],
  },
  {
    name: 'tasks_queued',
    help: 'Tasks that wait for a worker.',
    labels: ['queue'],
    secret: true,
    read: async (store) => (await listWorkerQueues(store)).map(({ name, queued }) => [{ queue: name }, queued]),
  },
];
