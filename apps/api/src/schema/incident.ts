import { assignIncident } from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { found } from '../found.ts';
import { notForLimited, SCOPED } from '../guards/scoping.ts';
import { withoutNulls } from '../lists/filters.ts';
import { groupListing } from '../lists/listings.ts';
import { openIncidents, searchIncidents } from '../lists/open-incidents.ts';
import { type PagedList, paginate } from '../lists/paging.ts';
import { readIncidents } from '../loaders/incidents.ts';
import type { IncidentRecord } from '../records.ts';
import { builder } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';
import { Audience, EscalationKind } from './enums.ts';
import { Escalation, Incident } from './refs.ts';

Incident.implement({
  description: 'The escalations that have one cause. It keeps its id if that cause comes back.',
  fields: (t) => ({
    id: t.exposeID('id', { description: "Its escalations' `incidentId`." }),
    open: t.boolean({ description: 'Whether any of them is open.', resolve: ({ openCount }) => openCount > 0 }),
    escalation: t.expose('escalation', {
      type: Escalation,
      description: 'The oldest that is open, or the latest if none is.',
    }),
    summary: t.string({ description: "That escalation's summary.", resolve: ({ escalation }) => escalation.summary }),
    kind: t.field({ type: EscalationKind, description: 'Its kind.', resolve: ({ escalation }) => escalation.kind }),
    audience: t.field({
      type: Audience,
      description: 'Its audience.',
      resolve: ({ escalation }) => escalation.audience,
    }),
    openedAt: t.field({
      type: 'DateTime',
      description: 'When it opened.',
      resolve: ({ escalation }) => escalation.openedAt,
    }),
    openCount: t.exposeInt('openCount', { description: 'The escalations that are open.' }),
    runCount: t.exposeInt('runCount', { description: 'The runs that those belong to.' }),
    workflows: t.exposeStringList('workflows', { description: "Those runs' workflows." }),
    deadlineAt: t.expose('deadlineAt', { type: 'DateTime', nullable: true, description: 'Their earliest deadline.' }),
    assignee: t.exposeString('assignee', { nullable: true, description: 'Who has taken it.' }),
  }),
});

const IncidentFilter = builder.inputType('IncidentFilter', {
  description: 'An incident must have an open escalation that meets every condition that is given.',
  fields: (t) => ({
    workflow: t.string({ description: 'Its workflow.' }),
    kind: t.field({ type: [EscalationKind], description: 'One of these kinds.' }),
    audience: t.field({ type: [Audience], description: 'One of these audiences.' }),
    search: t.string({
      description: 'Each of its words is part of the summary, the workflow or the node id, in any letter case.',
    }),
  }),
});

const IncidentConnection = connectionOf(Incident);
const incidentId = builder.args((t) => ({ id: t.id({ required: true, description: "The incident's id." }) }));

async function load({ loaders }: ApiContext, id: string): Promise<IncidentRecord> {
  return found(await loaders.incident.load(id), 'incident', id);
}

/** An incident has one assignee, so whoever changes that must reach all of its open escalations. */
async function assign(context: ApiContext, id: string, assignee: string | null): Promise<void> {
  const { scope, runtime } = context;
  if (scope.workflows) {
    await load(context, id);
    const whole = (await readIncidents(runtime.store, [id]))(id);
    if (whole && !scope.holds(whole)) throw notForLimited('This incident');
  }
  await assignIncident(runtime.store, id, assignee);
}

builder.queryFields((t) => ({
  incident: t.field({
    extensions: SCOPED,
    type: Incident,
    nullable: true,
    description: 'One incident, open or not, or null if there is none with this id.',
    args: incidentId,
    resolve: (_, { id }, { loaders }) => loaders.incident.load(id),
  }),
  incidents: t.field({
    extensions: SCOPED,
    type: IncidentConnection,
    description: 'The open incidents, newest first. Past decisions are in `escalations`.',
    args: { filter: t.arg({ type: IncidentFilter, description: 'Which incidents.' }), ...pageArguments },
    resolve: async (_, args, context): Promise<PagedList<IncidentRecord>> => {
      const { workflow, kind, audience, search } = withoutNulls(args.filter);
      const filter = { workflow: context.scope.names(workflow), kind, audience };
      const { store } = context.runtime;
      const listing = { ...openIncidents(store, filter), view: ({ id }: { id: string }) => load(context, id) };
      const matching = search?.trim() ? groupListing(await searchIncidents(store, filter, search), listing) : listing;
      return paginate(args, context.settings.limits, matching);
    },
  }),
}));

builder.mutationFields((t) => ({
  takeIncident: t.field({
    extensions: SCOPED,
    type: Incident,
    description: 'Shows others that you have an open incident, even if somebody had it. They can still decide it.',
    args: incidentId,
    resolve: async (_, { id }, context) => {
      await assign(context, id, context.viewer.name);
      await context.audit({ action: 'takeIncident', subject: id });
      return load(context, id);
    },
  }),
  releaseIncident: t.field({
    extensions: SCOPED,
    type: Incident,
    description: 'Shows that nobody has an open incident.',
    args: incidentId,
    resolve: async (_, { id }, context) => {
      await assign(context, id, null);
      await context.audit({ action: 'releaseIncident', subject: id });
      return load(context, id);
    },
  }),
}));
