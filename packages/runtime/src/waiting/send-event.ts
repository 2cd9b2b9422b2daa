import { isDeepStrictEqual } from 'node:util';
import { parseJson, ReweaveError, type Workflow } from '@reweave/engine';
import type { Settings } from '../settings/index.ts';
import { audit } from '../store/audit.ts';
import type { Store } from '../store/index.ts';
import { listeningWorkflows, storeEvent, topicOf } from '../store/sent-events.ts';
import { toJson } from '../values/json-values.ts';
import { redactorForAll } from '../values/redactor.ts';
import { lookUp, resolve } from '../values/references.ts';
import type { Catalog } from '../workflows/index.ts';

const TEXT_LENGTH = 10_000;

export interface EventOptions {
  /** Compared as text. An event with none reaches only the waits that have none. */
  key?: string | number | bigint;
  /** The output of each wait that takes it. By default `null`. */
  data?: unknown;
  /** Sending twice with one name and one of these gives one event. */
  idempotencyKey?: string;
  /** Only the runs of these workflows may take it. By default any may. */
  workflows?: readonly string[];
  /** Who sends it. With this it is put in the audit trail. */
  by?: string;
}

function textOf(what: string, given: unknown): string {
  if (!['string', 'number', 'bigint'].includes(typeof given))
    throw new ReweaveError('BAD_USER_INPUT', `The event's ${what} must be a text or a number.`);
  const text = String(given);
  if (text.trim() === '') throw new ReweaveError('BAD_USER_INPUT', `The event's ${what} is empty.`);
  if (text.includes('\0'))
    throw new ReweaveError('BAD_USER_INPUT', `The event's ${what} holds a NUL character. Take it out.`);
  if (text.length <= TEXT_LENGTH) return text;
  throw new ReweaveError(
    'LIMIT_EXCEEDED',
    `The event's ${what} is longer than the limit of ${TEXT_LENGTH} characters.`,
  );
}

/** Resolves once the event is stored and its runs are due, with false if it repeats an earlier one. */
export async function sendEvent(
  { store, settings }: { store: Store; settings: Settings },
  catalog: Catalog,
  givenName: string,
  { by, ...given }: EventOptions = {},
): Promise<boolean> {
  const name = textOf('name', givenName);
  const key = given.key === undefined ? undefined : textOf('key', given.key);
  const idempotencyKey =
    given.idempotencyKey === undefined ? undefined : textOf('idempotency key', given.idempotencyKey);
  const data = toJson(given.data ?? null, "The event's data", settings.limits);

  // An event belongs to no workflow, so it is kept free of the secrets of any that might take it.
  const topic = topicOf(name, key);
  const listening = await listeningWorkflows(store.database, [topic, topicOf(name)]);
  const workflows = [
    ...catalog.list().flatMap(({ workflow }) => workflow ?? []),
    ...listening.map((text) => parseJson<Workflow>(text)),
  ];
  const redactor = redactorForAll(workflows, settings);

  const earlier = await storeEvent(
    store,
    { name, key, data: redactor.json(data), idempotencyKey, workflows: given.workflows },
    Date.now(),
  );
  if (!earlier) {
    const details = { key: key && redactor.text(key) };
    if (by !== undefined) await audit(store, { by, action: 'sendEvent', subject: redactor.text(name), details });
    return true;
  }
  const earlierData = resolve(parseJson(earlier.data), (reference) => lookUp(reference, settings));
  if (earlier.topic === topic && isDeepStrictEqual(earlierData, data)) return false;
  throw new ReweaveError(
    'CONFLICT',
    'An event of this name has this idempotency key, and another key or other data. Give each event a key of its own.',
  );
}
