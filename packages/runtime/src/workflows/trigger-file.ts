import { WEBHOOK_SCHEMES } from '@reweave/engine';
import type { z } from 'zod';
import { field, filledText, json, number, refuse, textOf, word } from '../files/fields.ts';
import { isMapping } from '../files/spelled.ts';
import { either, fields, list, optional } from '../files/structure.ts';
import { checkTenant } from '../store/tenants.ts';

const MOST_RUNS = 1_000_000;

const matching = (pattern: RegExp, advice: string): z.ZodType<string, unknown> =>
  field({ type: 'string' }, (value) => (pattern.test(textOf(value)) ? textOf(value) : refuse(advice)));

const commonShape = {
  name: optional(
    matching(/^[\w-]{1,50}$/, 'Use up to 50 letters, digits, "-" and "_".'),
    'Its pause and its history go by this. Default: its kind, with a number from the second of that kind on.',
  ),
  tenant: optional(
    field({ type: 'string' }, (value) => {
      checkTenant(textOf(value));
      return textOf(value);
    }),
    'Whose runs it starts. Default: default.',
  ),
};

const scheduleFile = fields({
  schedule: filledText.describe('Cron, with an optional first field for seconds.'),
  timezone: optional(filledText, 'Such as Europe/Berlin. Default: UTC.'),
  input: optional(json, "The run's input. Its strings are templates over scheduledAt and vars."),
  missed: optional(word(['latest', 'all', 'none']), 'Which times fire after downtime. Default: latest.'),
  overlap: optional(word(['skip', 'allow']), 'What becomes of a time while its last run is unfinished. Default: skip.'),
  ...commonShape,
});

const webhookFile = fields({
  webhook: word(WEBHOOK_SCHEMES).describe('How a delivery to /hooks/<tenant>/<workflow> is verified.'),
  secretEnv: matching(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, and not its value.').describe(
    'The variable that holds the secret.',
  ),
  if: optional(filledText, 'A condition over body, headers and vars. If it is false the delivery is ignored.'),
  input: optional(
    json,
    "The run's input, or the event's data. Templates over body, headers and vars. Default: the body.",
  ),
  event: optional(
    fields({
      name: filledText.describe("As in a node's wait.event."),
      key: optional(filledText, "As in a node's wait.key."),
    }),
    'Send this event, and start nothing. Its strings are templates.',
  ),
  ...commonShape,
});

const isSchedule = (value: unknown): boolean =>
  !isMapping(value) || !('webhook' in value || ('secretEnv' in value && !('schedule' in value)));

export const triggersFile = list(either(isSchedule, scheduleFile, webhookFile));

export const limitFile = fields({
  runs: number({ minimum: 1, maximum: MOST_RUNS }, 'integer').describe('Unfinished runs at a time, for each key.'),
  key: optional(filledText, 'A template over input and vars. Default: one key for all runs.'),
});

export type ScheduleFile = z.output<typeof scheduleFile>;
export type WebhookFile = z.output<typeof webhookFile>;
