import { openCatalog, parseInput, sendEvent } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../program.ts';
import { BY, settingsOf, withExistingStore } from '../project.ts';

interface SendOptions {
  key?: string;
  eventData?: string;
  idempotencyKey?: string;
}

export async function send({ args, options, terminal }: Invocation<SendOptions>): Promise<number> {
  const { key, eventData, idempotencyKey } = options;
  const settings = await settingsOf(options);
  const data = eventData === undefined ? undefined : parseInput(eventData, "The event's data", settings.limits);
  const sent = await withExistingStore(options, async (store) =>
    sendEvent({ store, settings }, await openCatalog(settings), args[0] as string, {
      key,
      data,
      idempotencyKey,
      by: BY,
    }),
  );
  const sequel = settings.temporal ? '' : ' If no server is running, `reweave recover` drives the runs that it woke.';
  terminal.result({ sent }, [sent ? `The event is sent.${sequel}` : 'This event has been sent before.']);
  return EXIT.completed;
}
