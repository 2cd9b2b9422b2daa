import { isJsonObject, type Json, type JsonObject, ReweaveError, type Webhook } from '@reweave/engine';
import { QueueFull } from '../run/runs.ts';
import { isUnavailable } from '../store/index.ts';
import { updateTrigger } from '../store/triggers.ts';
import { renderCondition } from '../templates/condition.ts';
import { conditionReads } from '../templates/reads.ts';

import { renderJson, renderText } from '../templates/render.ts';
import { sendEvent } from '../waiting/send-event.ts';
import { bodyOf, type Delivery, headersOf } from './delivery.ts';
import { deliveryIdOf, isMeantFor, whyRefused } from './schemes.ts';
import { causeOf, type Declared, scopeFor, startOnce, type TriggerServices, triggersOf } from './services.ts';
import { afterFiring, type Firing, withFiring } from './state.ts';

type Hook = Declared<Webhook>;
type Names = { body: Json; headers: Json };

/** What the sender is told. Only with `runId` or `event` has anything been stored. */
export type Receipt = { runId: string } | { event: string } | { ignored: true } | { challenge: Json };

/** With null at the end of the path if nothing is there. It copies only along the path. */
function withPath(value: Json | undefined, [key, ...rest]: string[]): Json {
  if (key === undefined || !(isJsonObject(value) || value === undefined || value === null)) return value ?? null;
  const isThere = value && Object.hasOwn(value, key);
  if (value && !isThere && key === 'size') return value;
  return { ...value, [key]: withPath(isThere ? value[key] : undefined, rest) };
}

/** Slack puts a secret of its own, the old verification token, in every body. */
function withoutToken({ scheme }: Webhook, body: Json): Json {
  if (scheme !== 'slack' || !isJsonObject(body)) return body;
  const { token: _, ...rest } = body;
  return rest;
}

/** Takes one tenant's webhook deliveries. */
export class Receiver {
  /** Outcomes wait here to be stored together, so that a flood of requests is no flood of writes. Newest first. */
  readonly #unstored = new Map<string, Firing[]>();
  #flushing: Promise<unknown> = Promise.resolve();

  constructor(private readonly services: TriggerServices) {}

  /** Of the workflow's webhooks that verify it, the first whose `if` holds takes it. */
  async receive(workflow: string, delivery: Delivery): Promise<Receipt> {
    const { settings, clock } = this.services;
    const hooks = this.#hooksFor(workflow, delivery);
    const reasons = hooks.map(({ trigger }) => whyRefused(trigger, delivery, settings.env, clock.now()));
    const verified = hooks.filter((_, place) => reasons[place] === undefined);
    if (verified.length === 0) {
      for (const [place, hook] of hooks.entries()) this.#note(hook, { outcome: 'REFUSED', message: reasons[place] });
      const message =
        "The delivery's signature or timestamp is not valid. The workflow's page in the console says why.";
      throw new ReweaveError('UNAUTHENTICATED', message);
    }
    for (const hook of verified) {
      const receipt = await this.#offer(hook, delivery).catch((error) => this.#fail(hook, error));
      if (receipt) return receipt;
    }
    for (const hook of verified) this.#note(hook, { outcome: 'IGNORED' });
    return { ignored: true };
  }

  /** Counts a delivery whose body could not be read. */
  refuse(workflow: string, headers: Delivery['headers'], message: string): void {
    for (const hook of this.#hooksFor(workflow, { headers })) this.#note(hook, { outcome: 'REFUSED', message });
  }

  /** Resolves once the outcomes so far are stored. */
  flush(): Promise<void> {
    const flushed = this.#flushing.then(() => this.#store());
    this.#flushing = flushed.catch(() => {});
    return flushed;
  }

  async #store(): Promise<void> {
    const { store, clock } = this.services;
    for (const [id, firings] of [...this.#unstored]) {
      this.#unstored.delete(id);
      const now = clock.now();
      await updateTrigger(store.database, id, now, (state) =>
        firings.reduceRight((next, firing) => afterFiring(next, firing, now), state),
      ).catch((error) => {
        this.#unstored.set(id, (this.#unstored.get(id) ?? []).reduceRight(withFiring, firings));
        throw error;
      });
    }
  }

  /** Those of the sender's kind, so that one sender's trouble is not put down to another. */
  #hooksFor(name: string, delivery: Pick<Delivery, 'headers'>): Hook[] {
    const hooks = triggersOf(this.services, 'webhook').filter(({ workflow }) => workflow.name === name);
    const meant = hooks.filter(({ trigger }) => isMeantFor(trigger, delivery));
    return meant.length > 0 ? meant : hooks;
  }

  async #offer(hook: Hook, delivery: Delivery): Promise<Receipt | undefined> {
    const { services } = this;
    const { workflow, trigger } = hook;
    const body = withoutToken(trigger, bodyOf(delivery, services.settings.limits));
    if (trigger.scheme === 'slack' && isJsonObject(body) && body.type === 'url_verification')
      return { challenge: body.challenge ?? null };
    const names = { body, headers: headersOf(delivery) };
    if (!this.#holds(hook, names)) return undefined;
    const scope = scopeFor(services, workflow, names);
    const input = trigger.input === undefined ? body : renderJson(trigger.input, scope);
    const id = deliveryIdOf(trigger, delivery, body);
    if (!trigger.event) {
      const idempotencyKey = id && `${trigger.name}:${id}`;
      const runId = await startOnce(services, workflow, {
        input,
        idempotencyKey,
        startedBy: `${trigger.scheme} webhook`,
      });
      this.#note(hook, { outcome: 'STARTED', runId });
      return { runId };
    }
    const event = renderText(trigger.event.name, scope);
    const key = trigger.event.key && renderText(trigger.event.key, scope);
    await sendEvent(services, services.catalog, event, {
      key,
      data: input,
      idempotencyKey: id && `${hook.id}:${id}`,
    }).catch((error) => error.code === 'CONFLICT' || Promise.reject(error));
    this.#note(hook, { outcome: 'SENT' });
    return { event };
  }

  /** A sender's events differ in shape, so what this one lacks reads as null. */
  #holds({ workflow, trigger }: Hook, names: Names): boolean {
    if (trigger.if === undefined) return true;
    const paths = conditionReads(trigger.if).flatMap(({ name, path }) => (name in names ? [path] : []));
    const extendsAnother = (path: string[]): boolean =>
      paths.some((other) => other.length < path.length && other.every((key, place) => key === path[place]));
    // A path that the condition tests itself stays null, and is not filled for the sake of a longer one.
    const filled = paths.reduce<Json>((all, path) => (extendsAnother(path) ? all : withPath(all, path)), names);
    return renderCondition(trigger.if, scopeFor(this.services, workflow, filled as JsonObject));
  }

  #fail(hook: Hook, error: unknown): never {
    const message = causeOf(this.services, hook.workflow, error);
    if (!isUnavailable(error)) this.#note(hook, { outcome: 'FAILED', message });
    if (!(error instanceof ReweaveError)) throw error;
    // Senders try again after a 503.
    throw new ReweaveError(error instanceof QueueFull ? 'UNAVAILABLE' : error.code, message);
  }

  #note({ id }: Hook, outcome: Omit<Firing, 'at' | 'count'>): void {
    const firing = { ...outcome, at: this.services.clock.now(), count: 1 };
    this.#unstored.set(id, withFiring(this.#unstored.get(id) ?? [], firing));
  }
}
