import type { Json, Schedule, Trigger, Webhook } from '@reweave/engine';
import type { FieldPath } from '../files/problems.ts';
import { isMapping } from '../files/spelled.ts';
import { quote } from '../files/wording.ts';

import { conditionReads, readsOf } from '../templates/reads.ts';
import { cronFault, zoneFault } from '../triggers/cron.ts';
import { isWithheld } from '../triggers/delivery.ts';
import { withoutAbsent } from '../values/json-values.ts';
import { withDefaults } from '../values/schema/defaults.ts';
import { checkCondition } from './check-conditions.ts';
import { checkTemplates } from './check-templates.ts';
import type { Readable } from './readable.ts';
import type { Reading } from './reading.ts';
import { closedFields, requiredFields, shapeOf } from './shapes.ts';
import type { ScheduleFile, WebhookFile } from './trigger-file.ts';

const OF_A_TIME: Readable = { names: ['scheduledAt', 'vars'], graphs: [], shapes: {} };
const OF_A_DELIVERY: Readable = { names: ['body', 'headers', 'vars'], graphs: [], shapes: {} };

/** `schema` is that of the workflow's input. */
export function buildTriggers(
  written: (ScheduleFile | WebhookFile)[] | undefined,
  schema: Json | undefined,
  reading: Reading,
): Trigger[] | undefined {
  const counts = new Map<string, number>();
  const names = new Set<string>();
  return written?.map((entry, index) => {
    const at = ['triggers', index];
    const kind = 'schedule' in entry ? 'schedule' : entry.webhook;
    const count = (counts.get(kind) ?? 0) + 1;
    if (entry.name === undefined) counts.set(kind, count);
    const { name = count === 1 ? kind : `${kind}-${count}`, tenant = 'default', input } = entry;
    if (names.has(name)) reading.problems.add([...at, 'name'], `Another trigger is named ${quote(name)}. Rename one.`);
    names.add(name);
    if ('schedule' in entry || !entry.event)
      checkInput('schedule' in entry ? (input ?? {}) : input, schema, at, reading);
    const own = 'schedule' in entry ? buildSchedule(entry, at, reading) : buildWebhook(entry, at, reading);
    return withoutAbsent({ name, tenant, input, ...own });
  });
}

type Own<T extends Trigger> = Omit<T, 'name' | 'tenant' | 'input'>;

function buildSchedule(written: ScheduleFile, at: FieldPath, reading: Reading): Own<Schedule> {
  const { schedule, timezone = 'UTC', missed = 'latest', overlap = 'skip' } = written;
  const cron = schedule.trim().replace(/\s+/g, ' ');
  for (const [field, fault] of Object.entries({ schedule: cronFault(cron), timezone: zoneFault(timezone) }))
    if (fault) reading.problems.add([...at, field], fault);
  checkTemplates(written.input, [...at, 'input'], OF_A_TIME, reading);
  return { type: 'schedule', cron, timezone, missed, overlap };
}

function buildWebhook(written: WebhookFile, at: FieldPath, reading: Reading): Own<Webhook> {
  const { webhook: scheme, secretEnv, input, event } = written;
  checkCondition(written.if, [...at, 'if'], OF_A_DELIVERY, reading);
  checkTemplates({ input, event }, at, OF_A_DELIVERY, reading);
  const reads = [...readsOf({ input, event }), ...(reading.problems.any ? [] : conditionReads(written.if))];
  for (const { name, key } of reads) {
    if (name !== 'headers' || key === undefined) continue;
    if (isWithheld(key))
      reading.problems.add(at, `The header ${quote(key)} may hold a secret, so no template gets it.`);
    else if (key !== key.toLowerCase())
      reading.problems.add(at, `Headers are named in lower case. Write ${quote(key.toLowerCase())}.`);
  }
  return { type: 'webhook', scheme, secretEnv, if: written.if, event: event && withoutAbsent(event) };
}

/** An input that could never fit is refused now, and not when nobody is looking. */
function checkInput(input: Json | undefined, schema: Json | undefined, at: FieldPath, { problems }: Reading): void {
  if (!isMapping(input) || problems.any) return;
  const shape = shapeOf(schema);
  const given = Object.keys(withDefaults(schema, input as Json) as object);
  for (const key of requiredFields(shape).filter((required) => !given.includes(required)))
    problems.add(
      [...at, 'input'],
      `The workflow requires the input ${quote(key)}. Give it under this trigger's input.`,
    );
  for (const key of Object.keys(input).filter((written) => closedFields(shape)?.includes(written) === false))
    problems.add([...at, 'input', key], `The workflow takes no input ${quote(key)}.`);
}
