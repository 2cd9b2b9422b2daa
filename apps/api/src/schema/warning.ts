import { type Prisma, type Row, warningView } from '@reweave/runtime';
import { SCOPED } from '../guards/scoping.ts';
import { inList, withoutNulls } from '../lists/filters.ts';
import { tableListing } from '../lists/listings.ts';
import { paginate } from '../lists/paging.ts';
import { builder } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';
import { WarningKind } from './enums.ts';
import { Warning } from './refs.ts';

Warning.implement({
  description: 'A guard had to act, or something else happened that a person should see.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Unique among all runs.' }),
    runId: t.exposeID('runId', { description: 'Its run.' }),
    workflow: t.exposeString('workflow', { description: "That run's workflow." }),
    nodeId: t.exposeString('nodeId', { description: 'The node that it is about.' }),
    at: t.expose('at', { type: 'DateTime', description: 'When it was raised.' }),
    kind: t.expose('kind', { type: WarningKind, description: 'What raised it.' }),
    message: t.exposeString('message', { description: 'What happened, in a sentence.' }),
  }),
});

const WarningFilter = builder.inputType('WarningFilter', {
  description: 'A warning must meet every condition that is given.',
  fields: (t) => ({
    runId: t.id({ description: 'Its run.' }),
    workflow: t.string({ description: "That run's workflow." }),
    kind: t.field({ type: [WarningKind], description: 'One of these kinds.' }),
    from: t.field({ type: 'DateTime', description: 'At or after this time.' }),
    to: t.field({ type: 'DateTime', description: 'Before this time.' }),
  }),
});

const WarningConnection = connectionOf(Warning);

builder.queryField('warnings', (t) =>
  t.field({
    extensions: SCOPED,
    type: WarningConnection,
    description: 'The warnings of all runs, newest first.',
    args: { filter: t.arg({ type: WarningFilter, description: 'Which warnings.' }), ...pageArguments },
    resolve: (_, args, { db, settings, scope }) => {
      const { kind, from, to, ...equal } = withoutNulls(args.filter);
      const where: Prisma.WarningWhereInput = {
        ...equal,
        workflow: scope.where(equal.workflow),
        kind: inList(kind),
        at: { gte: from, lt: to },
      };
      const listing = tableListing(db.warning, where, {
        order: { at: 'number', id: 'string' },
        view: (row: Row.Warning) => warningView(JSON.parse(row.record), row),
      });
      return paginate(args, settings.limits, listing);
    },
  }),
);
