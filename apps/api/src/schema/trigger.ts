import { WEBHOOK_SCHEMES } from '@reweave/engine';
import {
  FIRING_OUTCOMES,
  type FiringView,
  type ScheduleView,
  type TriggerView,
  type WebhookView,
} from '@reweave/runtime';
import { found } from '../found.ts';
import { ofWorkflow, SCOPED } from '../guards/scoping.ts';
import { builder } from './builder.ts';
import { enumOf } from './enums.ts';
import { Run } from './refs.ts';

const WebhookScheme = builder.enumType('WebhookScheme', {
  description: 'How a delivery is verified. `STANDARD` is Standard Webhooks, and `TOKEN` a bearer secret.',
  values: Object.fromEntries(WEBHOOK_SCHEMES.map((value) => [value.toUpperCase(), { value }])),
});
const MissedTimes = builder.enumType('MissedTimes', {
  description: 'Which of the times that passed with no server up are made up for.',
  values: { LATEST: { value: 'latest' }, ALL: { value: 'all' }, NONE: { value: 'none' } } as const,
});
const Overlap = builder.enumType('Overlap', {
  description: "What becomes of a time while its schedule's last run is unfinished.",
  values: { SKIP: { value: 'skip' }, ALLOW: { value: 'allow' } } as const,
});
const FiringOutcome = enumOf(
  'FiringOutcome',
  FIRING_OUTCOMES,
  '`SENT`: it sent its event. `IGNORED`: its `if` was false. `SKIPPED`: the last run was unfinished. `MISSED`: no server was up. `REFUSED`: it could not be verified. `FAILED`: its run or event could not be made.',
);

const Schedule = builder.objectRef<ScheduleView>('Schedule').implement({
  description: 'The times at which a workflow is started.',
  fields: (t) => ({
    cron: t.exposeString('cron', { description: 'Its expression.' }),
    timezone: t.exposeString('timezone', { description: 'The zone that this is read in.' }),
    missed: t.expose('missed', { type: MissedTimes, description: 'What it does after downtime.' }),
    overlap: t.expose('overlap', { type: Overlap, description: 'What it does while its last run is unfinished.' }),
    nextTimes: t.expose('nextTimes', { type: ['DateTime'], description: 'The next three. None while it is paused.' }),
    pausedAt: t.expose('pausedAt', { type: 'DateTime', nullable: true, description: 'Null unless it is paused.' }),
    pausedBy: t.exposeString('pausedBy', { nullable: true, description: 'Who paused it.' }),
  }),
});

const Webhook = builder.objectRef<WebhookView>('Webhook').implement({
  description: 'An address at which a verified request starts a workflow, or sends an event.',
  fields: (t) => ({
    scheme: t.expose('scheme', { type: WebhookScheme, description: 'How its sender proves itself.' }),
    path: t.exposeString('path', { description: 'Its path on this server.' }),
    url: t.string({
      nullable: true,
      description: 'Its address under `publicUrl`, if the settings have that.',
      resolve: ({ path }, _, { settings }) => settings.publicUrl && settings.publicUrl + path,
    }),
    secretEnv: t.exposeString('secretEnv', { description: 'The variable that holds its secret.' }),
    secretProblem: t.exposeString('secretProblem', {
      nullable: true,
      description: 'Why this server can verify no delivery, if it cannot.',
    }),
    if: t.exposeString('if', { nullable: true, description: 'The condition that a delivery must meet.' }),
    event: t.exposeString('event', { nullable: true, description: 'The event that it sends in place of a run.' }),
  }),
});

const Firing = builder.objectRef<FiringView>('Firing').implement({
  description: 'What became of a time or a delivery, or of several in a row that fared alike.',
  fields: (t) => ({
    at: t.expose('at', {
      type: 'DateTime',
      description: 'The scheduled time, or when the delivery came. Of several, the last.',
    }),
    outcome: t.expose('outcome', { type: FiringOutcome, description: 'How it went.' }),
    count: t.exposeFloat('count', { description: 'How many it stands for. A stretch of missed times counts as one.' }),
    runId: t.exposeID('runId', { nullable: true, description: 'The run that it started, or was skipped for.' }),
    message: t.exposeString('message', { nullable: true, description: 'Why it started nothing.' }),
    by: t.exposeString('by', { nullable: true, description: 'Who had it run now.' }),
  }),
});

const TriggerProblem = builder.objectRef<NonNullable<TriggerView['problem']>>('TriggerProblem').implement({
  description: 'A trigger has failed, or has refused three deliveries in a row. It ends when the trigger next works.',
  fields: (t) => ({
    since: t.expose('since', { type: 'DateTime', description: 'When it began.' }),
    count: t.exposeFloat('count', { description: 'The times or deliveries that it has cost.' }),
    message: t.exposeString('message', { description: 'The latest cause.' }),
  }),
});

const Trigger = builder.objectRef<TriggerView>('Trigger').implement({
  description: "A workflow's schedule or webhook. It has one of the two.",
  fields: (t) => ({
    id: t.exposeID('id', { description: "Its workflow's name and its own." }),
    workflow: t.exposeString('workflow', { description: "Its workflow's name." }),
    name: t.exposeString('name', { description: 'Unique in its workflow.' }),
    schedule: t.expose('schedule', { type: Schedule, nullable: true, description: 'Null for a webhook.' }),
    webhook: t.expose('webhook', { type: Webhook, nullable: true, description: 'Null for a schedule.' }),
    problem: t.expose('problem', { type: TriggerProblem, nullable: true, description: 'Null while it works.' }),
    firings: t.expose('firings', { type: [Firing], description: 'The last 20, newest first.' }),
  }),
});

const schedule = builder.args((t) => ({
  workflow: t.string({ required: true, description: "The workflow's name." }),
  name: t.string({ required: true, defaultValue: 'schedule', description: "The trigger's name." }),
}));

builder.queryField('triggers', (t) =>
  t.field({
    type: [Trigger],
    description: "The schedules and webhooks that start this tenant's runs.",
    args: { workflow: t.arg.string({ description: 'Only those of this workflow.' }) },
    extensions: SCOPED,
    resolve: async (_, { workflow }, { triggers, scope }) =>
      (await triggers.list(workflow ?? undefined)).filter((trigger) => scope.has(trigger.workflow)),
  }),
);

builder.mutationFields((t) => ({
  pauseSchedule: t.field({
    type: Trigger,
    description: 'Keeps a schedule from firing, on every server. The times that pass meanwhile never fire.',
    args: schedule,
    extensions: ofWorkflow('workflow'),
    resolve: (_, { workflow, name }, { triggers, viewer }) => triggers.setPaused(workflow, name, true, viewer.name),
  }),
  resumeSchedule: t.field({
    type: Trigger,
    description: 'Has a paused schedule go on with its next time.',
    args: schedule,
    extensions: ofWorkflow('workflow'),
    resolve: (_, { workflow, name }, { triggers, viewer }) => triggers.setPaused(workflow, name, false, viewer.name),
  }),
  runSchedule: t.field({
    type: Run,
    description:
      'Starts a run as the schedule would, with the present as `scheduledAt`, even if it is paused. `CONFLICT` if its `overlap` would skip it.',
    args: schedule,
    extensions: ofWorkflow('workflow'),
    async resolve(_, { workflow, name }, { triggers, viewer, loaders }) {
      const runId = await triggers.runNow(workflow, name, viewer.name);
      return found(await loaders.run.load(runId), 'run', runId);
    },
  }),
}));
