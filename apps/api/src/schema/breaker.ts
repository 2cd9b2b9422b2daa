import {
  type FailureKind,
  isAdvisory,
  ReweaveError,
  type BreakerScope as Scope,
  type BreakerState as State,
} from '@reweave/engine';
import { failureView, type Row, splitModelId } from '@reweave/runtime';
import { type BreakerRecord, breakerStateOf, listBreakers, providerBreakers, statedWaitOf } from '../breaker-rows.ts';
import { DIVERSION_OUTCOMES, type Diversion as Diverted, diversionsOf } from '../diversions.ts';
import { found } from '../found.ts';
import { WHOLE_TENANT } from '../guards/scoping.ts';
import { tableListing } from '../lists/listings.ts';
import { paginate } from '../lists/paging.ts';
import type { TrafficMinute } from '../records.ts';
import { builder } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';
import { BreakerScope, BreakerState, enumOf } from './enums.ts';
import { Failure } from './failure.ts';

const DiversionOutcome = enumOf(
  'DiversionOutcome',
  DIVERSION_OUTCOMES,
  '`DIVERTED` work takes another model or skill. A `SKIPPED` node is optional. `PARKED` work has no other route, and waits.',
);

const Diversion = builder.objectRef<Diverted>('Diversion').implement({
  description: 'What a workflow does with work that a breaker refuses.',
  fields: (t) => ({
    workflow: t.exposeString('workflow', { description: 'Its name.' }),
    outcome: t.expose('outcome', { type: DiversionOutcome, description: 'What becomes of the work.' }),
    to: t.exposeString('to', { nullable: true, description: 'The model or skill that diverted work goes to.' }),
  }),
});

const BreakerTraffic = builder.objectRef<TrafficMinute>('BreakerTraffic').implement({
  description: "One minute of a breaker's attempts.",
  fields: (t) => ({
    at: t.expose('at', { type: 'DateTime', description: 'The start of the minute.' }),
    successes: t.exposeInt('successes', { description: 'Those that succeeded.' }),
    failures: t.exposeInt('failures', { description: 'Those that failed, whichever breaker they counted against.' }),
  }),
});

const Breaker = builder.objectRef<BreakerRecord>('Breaker').implement({
  description: 'Guards one failure domain, for all runs of a tenant.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Such as `provider:openai` or `model:openai/gpt-6.1-sol`.' }),
    scope: t.field({
      type: BreakerScope,
      description: 'The kind of thing it guards.',
      resolve: ({ scope }) => scope as Scope,
    }),
    name: t.exposeString('name', { description: "That thing's name." }),
    state: t.field({ type: BreakerState, description: 'What it admits.', resolve: breakerStateOf }),
    consecutiveFailures: t.exposeInt('consecutiveFailures', { description: 'Since its last success.' }),
    threshold: t.int({
      description: 'How many of those open it.',
      resolve: (_, __, { settings }) => settings.breaker.threshold,
    }),
    probeAt: t.expose('probeAt', { type: 'DateTime', nullable: true, description: 'When it next admits a probe.' }),
    waitUntil: t.field({
      type: 'DateTime',
      nullable: true,
      description:
        'The end of a wait that the provider asked for, while it lasts. Nothing is admitted before it, in any state.',
      resolve: statedWaitOf,
    }),
    advisory: t.boolean({
      description: 'Only bad inputs or rejected outputs opened it, so it keeps no run from trying.',
      resolve: (breaker) =>
        breaker.state !== 'CLOSED' &&
        isAdvisory(
          {
            changedBy: breaker.changedBy ?? undefined,
            lastErrorKind: (breaker.lastErrorKind ?? undefined) as FailureKind,
          },
          breaker.scope as Scope,
        ),
    }),
    forced: t.boolean({
      description: 'An operator opened it, and it stays open until it is set again.',
      resolve: ({ state, changedBy }) => state === 'OPEN' && Boolean(changedBy),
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
      resolve: ({ id }, _, context) => [...new Set(diversionsOf(id, context).flatMap(({ to }) => to ?? []))],
    }),
    diversions: t.field({
      type: [Diversion],
      description:
        'What each workflow does while it is open, or would do. One whose nodes fare differently is listed for each way.',
      resolve: ({ id }, _, context) => diversionsOf(id, context),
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
    extensions: WHOLE_TENANT,
    type: [Breaker],
    description:
      'Worst first. A provider that is set up always has one, a model from its first call, and a skill or node from its first failure.',
    resolve: (_, __, context) => listBreakers(context),
  }),
  breakerHistory: t.field({
    extensions: WHOLE_TENANT,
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
      return paginate(args, settings.limits, listing);
    },
  }),
}));

builder.mutationField('setBreaker', (t) =>
  t.field({
    extensions: WHOLE_TENANT,
    type: Breaker,
    description: 'Forces a breaker open until it is set again, resets it with `CLOSED`, or lets a probe through.',
    args: {
      id: t.arg.id({ required: true, description: "The breaker's id." }),
      state: t.arg({ type: BreakerState, required: true, description: 'Its new state.' }),
      reason: t.arg.string({ required: true, description: 'Why, for the record.' }),
    },
    resolve: async (_, { id, state, reason }, context) => {
      const { runtime, viewer, loaders, audit } = context;
      if (reason.trim() === '') throw new ReweaveError('BAD_USER_INPUT', 'Give a reason, for whoever sees this next.');
      await runtime.breakers.set(providerBreakers(context).find((ref) => ref.id === id) ?? id, state, {
        by: viewer.name,
        reason: await context.masked(reason),
      });
      await audit({ action: 'setBreaker', subject: id, reason, details: { state } });
      return found(await loaders.breaker.load(id), 'breaker', id);
    },
  }),
);

builder.subscriptionField('breakerChanged', (t) =>
  t.field({
    extensions: WHOLE_TENANT,
    type: Breaker,
    description: 'A breaker, each time that its state or its count of failures changes.',
    subscribe: (_, __, { feeds, onOverflow }) => feeds.breaker.follow(onOverflow),
    resolve: (breaker) => breaker,
  }),
);
