import { COMMAND_LINE, type Json } from '@reweave/engine';
import { openCatalog, parseInput, sendEvent, withStore } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { type CommandTarget, openTarget, type TargetOptions } from '../target.ts';

interface SendOptions extends TargetOptions {
  key?: string;
  eventData?: string;
  idempotencyKey?: string;
}

interface Event {
  key?: string;
  data?: Json;
  idempotencyKey?: string;
}

/** Sending drives no run, so it needs the store and no runtime. */
async function sendTo(target: CommandTarget, name: string, event: Event): Promise<boolean> {
  if (target.kind === 'server') return target.client.events.send(name, event);
  const { settings, tenant } = target;
  const catalog = await openCatalog(settings);
  return withStore(settings, tenant, (store) =>
    sendEvent({ store, settings }, catalog, name, { ...event, by: COMMAND_LINE }),
  );
}

export async function sendCommand({ args, options, terminal }: Invocation<SendOptions>): Promise<number> {
  const { key, eventData, idempotencyKey } = options;
  const target = await openTarget(options);
  const data = eventData === undefined ? undefined : parseInput(eventData, "The event's data", target.limits);
  const sent = await sendTo(target, args[0] as string, { key, data, idempotencyKey });
  const isDriven = target.kind === 'server' || target.settings.temporal;
  const sequel = isDriven ? '' : ' If no server is running, `reweave recover` drives the runs that it woke.';
  terminal.result({ sent }, [sent ? `The event is sent.${sequel}` : 'This event has been sent before.']);
  return EXIT.completed;
}
