import {
  type FailureKind,
  ReweaveError,
  type BreakerScope as Scope,
  type BreakerState as State,
} from '@reweave/engine';
import { failureView, type Row, splitModelId } from '@reweave/runtime';
import { divertsTo } from '../diversions.ts';
import { stateOf, type Traffic } from '../records.ts';
import { builder, found } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';
import { BreakerScope, BreakerState } from './enums.ts';
import { Failure } from './failure.ts';
import { tableListing } from './listings.ts';
import { connect } from './paging.ts';

const WORST_FIRST: State[] = ['OPEN', 'HALF_OPEN', 'CLOSED'];

const BreakerTraffic = builder.objectRef<Traffic>('BreakerTraffic').implement({
  description: "One minute of a breaker's attempts.",
  fields: (t) => ({
    at: t.expose('at', { type: 'DateTime', description: 'The start of the minute.' }),
    successes: t.exposeInt('successes', { description: 'Those that did not count against it.' }),
    failures: t.exposeInt('failures', { description: 'Those that did.' }),
  }),
});

const Breaker = builder.objectRef<Row.Breaker>('Breaker').implement({
  description: 'Guards one failure domain, for all runs of a tenant.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Such as `provider:openai` or `model:openai/gpt-5`.' }),
    scope: t.field({
      type: BreakerScope,
      description: 'The kind of thing it guards.',
      resolve: ({ scope }) => scope as Scope,
    }),
    name: t.exposeString('name', { description: "That thing's name." }),
    state: t.field({ type: BreakerState, description: 'What it admits.', resolve: stateOf }),
    consecutiveFailures: t.exposeInt('consecutiveFailures', { description: 'Since its last success.' }),
    threshold: t.int({
      description: 'How many of those open it.',
      resolve: (_, __, { settings }) => settings.breaker.threshold,
    }),
    probeAt: t.expose('probeAt', { type: 'DateTime', nullable: true, description: 'When it next admits a probe.' }),
    waitUntil: t.expose('waitUntil', {
      type: 'DateTime',
      nullable: true,
      description: 'The end of a wait that the provider asked for. Nothing is admitted before it, in any state.',
    }),
    forced: t.boolean({
      description: 'An operator opened it, and it stays open until it is set again.',
      resolve: ({ state, changedBy }) => state === 'OPEN' && changedBy !== null,
    }),
    changedAt: t.expose('changedAt', { type: 'DateTime', nullable: true, description: 'When it came to this state.' }),
    changedBy: t.exposeString('changedBy', { nullable: true, description: 'The operator who put it in this state.' }),
    reason: t.exposeString('reason', { nullable: true, description: 'Why it came to this state.' }),
    lastFailure: t.field({
      type: Failure,
      nullable: true,
      description: 'The last that counted against it.',
      resolve: ({ lastErrorKind, lastError, scope }) =>
        lastErrorKind
          ? failureView({
              kind: lastErrorKind as FailureKind,
              message: lastError ?? '',
              countedAgainst: scope as Scope,
            })
          : null,
    }),
    lastFailureAt: t.expose('lastErrorAt', { type: 'DateTime', nullable: true, description: 'When that was.' }),
    simulated: t.boolean({
      description: 'It guards a simulated provider, or a model of one.',
      resolve: ({ scope, name }, _, { settings }) =>
        (scope === 'PROVIDER' || scope === 'MODEL') &&
        (settings.providers.get(splitModelId(name).provider)?.simulated ?? false),
    }),
    divertsTo: t.stringList({
      description:
        'The healthy models or skills that get its traffic while it is open. Empty if that work has to wait.',
      resolve: (breaker, _, context) => divertsTo(breaker, context),
    }),
    traffic: t.field({
      type: [BreakerTraffic],
      description: 'Each of the last 15 minutes, oldest first.',
      resolve: ({ id }, _, { loaders }) => loaders.traffic.load(id),
    }),
  }),
});

const BreakerChange = builder.objectRef<Row.BreakerChange>('BreakerChange').implement({
  description: "A change of a breaker's state.",
  fields: (t) => ({
    id: t.id({ description: 'Unique among all breakers.', resolve: ({ breakerId, epoch }) => `${breakerId}#${epoch}` }),
    breakerId: t.exposeID('breakerId', { description: 'The breaker.' }),
    at: t.expose('at', { type: 'DateTime', description: 'When it changed.' }),
    from: t.field({ type: BreakerState, description: 'Its state before.', resolve: (row) => row.fromState as State }),
    to: t.field({ type: BreakerState, description: 'Its state after.', resolve: (row) => row.toState as State }),
    reason: t.exposeString('reason', { description: 'Why.' }),
    by: t.exposeString('changedBy', { nullable: true, description: 'The operator, if one did it.' }),
  }),
});

const BreakerChangeConnection = connectionOf(BreakerChange);

builder.queryFields((t) => ({
  breakers: t.field({
    type: [Breaker],
    description:
      'Worst first. A provider or model has one from its first call, a skill or node from its first failure.',
    resolve: async (_, __, { db }) => {
      const rows = await db.breaker.findMany({ orderBy: [{ consecutiveFailures: 'desc' }, { id: 'asc' }] });
      return rows.sort((a, b) => WORST_FIRST.indexOf(stateOf(a)) - WORST_FIRST.indexOf(stateOf(b)));
    },
  }),
  breakerHistory: t.field({
    type: BreakerChangeConnection,
    description: "Changes of breakers' states, newest first.",
    args: { breakerId: t.arg.id({ description: 'Only those of this breaker.' }), ...pageArguments },
    resolve: (_, args, { db, settings }) => {
      const listing = tableListing(
        db.breakerChange,
        { breakerId: args.breakerId ?? undefined },
        {
          order: { at: 'number', epoch: 'number', breakerId: 'string' },
          view: (row: Row.BreakerChange) => row,
        },
      );
      return connect(args, settings.limits, listing);
    },
  }),
}));

builder.mutationField('setBreaker', (t) =>
  t.field({
    type: Breaker,
    description: 'Forces a breaker open until it is set again, resets it with `CLOSED`, or lets a probe through.',
    args: {
      id: t.arg.id({ required: true, description: "The breaker's id." }),
      state: t.arg({ type: BreakerState, required: true, description: 'Its new state.' }),
      reason: t.arg.string({ required: true, description: 'Why, for the record.' }),
    },
    resolve: async (_, { id, state, reason }, { runtime, viewer, loaders, audit }) => {
      if (reason.trim() === '') throw new ReweaveError('BAD_USER_INPUT', 'Give a reason, for whoever sees this next.');
      await runtime.breakers.set(id, state, { by: viewer.name, reason });
      await audit({ action: 'setBreaker', subject: id, reason, details: { state } });
      return found(await loaders.breaker.load(id), 'breaker', id);
    },
  }),
);

builder.subscriptionField('breakerChanged', (t) =>
  t.field({
    type: Breaker,
    description: 'A breaker, each time that its state or its count of failures changes.',
    subscribe: (_, __, { feeds, onOverflow }) => feeds.breaker.follow(onOverflow),
    resolve: (breaker) => breaker,
  }),
);
