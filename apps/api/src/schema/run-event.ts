import { ReweaveError } from '@reweave/engine';
import type { Row } from '@reweave/runtime';
import { found } from '../found.ts';
import { ofRun } from '../guards/scoping.ts';
import { filteredEvents } from '../lists/event-filter.ts';
import { withoutNulls } from '../lists/filters.ts';
import { paginate } from '../lists/paging.ts';
import { followEvents } from '../live/events.ts';
import { builder } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';
import { Run } from './refs.ts';

const RunEvent = builder.objectRef<Row.Event>('RunEvent').implement({
  description: "An entry of a run's hash-chained log.",
  fields: (t) => ({
    runId: t.exposeID('runId', { description: 'Its run.' }),
    seq: t.exposeInt('seq', { description: 'Its number in that run, from 1.' }),
    type: t.exposeString('type', { description: 'Such as `RunStarted`. New types may be added.' }),
    at: t.expose('at', { type: 'DateTime', description: 'When it happened.' }),
    data: t.field({
      type: 'JSON',
      description: 'What it records.',
      resolve: async ({ runId, data }, _, { loaders }) => (await loaders.records(runId, [data]))[0],
    }),
    hash: t.exposeString('hash', { description: 'SHA-256 over it and the hash before it.' }),
  }),
});

const RunEventFilter = builder.inputType('RunEventFilter', {
  description: 'An event must meet every condition that is given.',
  fields: (t) => ({
    type: t.stringList({ description: 'It is of one of these types.' }),
    nodeId: t.string({ description: 'Its data has this `nodeId`.' }),
  }),
});

builder.objectField(Run, 'eventTypes', (t) =>
  t.stringList({
    description: 'The types of its events, in alphabetical order.',
    resolve: ({ id, nodeCount }, _, { loaders, allowance }) => {
      allowance.spendNodes(nodeCount);
      return loaders.eventTypes.load(id);
    },
  }),
);

const RunEventConnection = connectionOf(RunEvent);

builder.objectField(Run, 'events', (t) =>
  t.field({
    type: RunEventConnection,
    description: "Its events, oldest first. Here a cursor is an event's `seq` in decimal, so any page is one query.",
    args: { filter: t.arg({ type: RunEventFilter, description: 'Which events.' }), ...pageArguments },
    resolve: ({ id: runId, seq: lastSeq, nodeCount }, args, { loaders, settings, runtime, allowance }) => {
      if (args.filter) {
        allowance.spendNodes(nodeCount);
        return paginate(args, settings.limits, filteredEvents(runtime.store, runId, withoutNulls(args.filter)));
      }
      return paginate<Row.Event, Row.Event>(args, settings.limits, {
        order: { seq: 'number' },
        oldestFirst: true,
        // Events are numbered with no gap, so a page is a range, and the pages of many runs are one query.
        read: async ({ above, below, direction, take }) => {
          const [low, high] = [Math.floor(Number(above?.[0] ?? 0)) + 1, Math.ceil(Number(below?.[0] ?? Infinity)) - 1];
          const [from, to] = [Math.min(Math.max(low, 1), lastSeq + 1), Math.max(Math.min(high, lastSeq), 0)];
          if (direction === 'asc') return loaders.events.load({ runId, from, to: Math.min(to, from + take - 1) });
          return (await loaders.events.load({ runId, from: Math.max(from, to - take + 1), to })).toReversed();
        },
        count: async () => lastSeq,
        view: (row) => row,
      });
    },
  }),
);

builder.subscriptionField('runEvents', (t) =>
  t.field({
    extensions: ofRun('runId'),
    type: RunEvent,
    description: 'Every event of a run after the given number, then live ones: no gap and no repeat.',
    args: {
      runId: t.arg.id({ required: true, description: "The run's id." }),
      after: t.arg.int({ description: 'The last `seq` that the client has. The default, 0, gives every event.' }),
    },
    subscribe: async (_, { runId, after }, context) => {
      if ((after ?? 0) < 0) throw new ReweaveError('BAD_USER_INPUT', 'after cannot be negative.');
      found(await context.loaders.run.load(runId), 'run', runId);
      return followEvents(context, runId, after ?? 0);
    },
    resolve: (event) => event,
  }),
);
