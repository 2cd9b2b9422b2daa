import { parseJson } from '@reweave/engine';
import { auditedActions, type Row } from '@reweave/runtime';
import { forRoles } from '../guards/root-fields.ts';
import { WHOLE_TENANT } from '../guards/scoping.ts';
import { withoutNulls } from '../lists/filters.ts';
import { tableListing } from '../lists/listings.ts';
import { paginate } from '../lists/paging.ts';
import { builder } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';
import { Escalation, Incident, Run } from './refs.ts';

const AuditEntry = builder.objectRef<Row.AuditEntry>('AuditEntry').implement({
  description: 'Something that a person or a client did.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Unique.' }),
    at: t.expose('at', { type: 'DateTime', description: 'When.' }),
    by: t.exposeString('by', { description: 'Who.' }),
    action: t.exposeString('action', { description: "The mutation's name, `signIn` or `signOut`." }),
    subject: t.exposeString('subject', { description: 'The id of what it acted on.' }),
    reason: t.exposeString('reason', { nullable: true, description: 'Why, if they said.' }),
    details: t.field({
      type: 'JSON',
      nullable: true,
      description: 'More on what was done. Never an input or an output.',
      resolve: ({ details }) => details && parseJson(details),
    }),
    run: t.field({
      type: Run,
      nullable: true,
      description: 'Its subject, if that is a run that is still kept.',
      resolve: ({ subject }, _, { loaders }) => loaders.run.load(subject),
    }),
    escalation: t.field({
      type: Escalation,
      nullable: true,
      description: 'Its subject, if that is an escalation that is still kept.',
      resolve: ({ subject }, _, { loaders }) => loaders.escalation.load(subject),
    }),
    incident: t.field({
      type: Incident,
      nullable: true,
      description: 'Its subject, if that is an incident that is still kept.',
      resolve: ({ subject }, _, { loaders }) => loaders.incident.load(subject),
    }),
  }),
});

const AuditFilter = builder.inputType('AuditFilter', {
  description: 'An entry must meet every condition that is given.',
  fields: (t) => ({
    by: t.string({ description: 'Who did it.' }),
    action: t.string({ description: 'What they did.' }),
    actions: t.stringList({ description: 'One of these actions.' }),
    except: t.stringList({ description: 'None of these actions, such as `startRun`.' }),
    subject: t.string({ description: 'What they did it to.' }),
    from: t.field({ type: 'DateTime', description: 'At or after this time.' }),
    to: t.field({ type: 'DateTime', description: 'Before this time.' }),
  }),
});

const AuditEntryConnection = connectionOf(AuditEntry);

builder.queryField('auditTrail', (t) =>
  t.field({
    type: AuditEntryConnection,
    extensions: { ...forRoles('ADMIN'), ...WHOLE_TENANT },
    description: 'What people and clients did, newest first. For admins.',
    args: { filter: t.arg({ type: AuditFilter, description: 'Which entries.' }), ...pageArguments },
    resolve: async (_, args, { db, settings, runtime }) => {
      const { action, actions, except, from, to, ...exact } = withoutNulls(args.filter);
      // Naming the wanted actions lets the index pass over the others, which may be nearly all of the entries.
      const wanted = except ? (actions ?? (await auditedActions(runtime.store))) : actions;
      const where = {
        ...exact,
        action: { equals: action, in: wanted?.filter((each) => !except?.includes(each)) },
        at: { gte: from, lt: to },
      };
      const order = { at: 'number', id: 'string' } as const;
      const listing = tableListing(db.auditEntry, where, { order, view: (row: Row.AuditEntry) => row });
      return paginate(args, settings.limits, listing);
    },
  }),
);
