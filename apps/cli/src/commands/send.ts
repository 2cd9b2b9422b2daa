import { parseInput } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../program.ts';
import { settingsOf } from '../project.ts';
import { limitsOf, type TargetOptions, withClient } from '../target.ts';

interface SendOptions extends TargetOptions {
  key?: string;
  eventData?: string;
  idempotencyKey?: string;
}

export async function send({ args, options, terminal }: Invocation<SendOptions>): Promise<number> {
  const { key, eventData, idempotencyKey } = options;
  const data = eventData === undefined ? undefined : parseInput(eventData, "The event's data", await limitsOf(options));
  const sent = await withClient(options, ({ events }) => events.send(args[0] as string, { key, data, idempotencyKey }));
  const isDriven = options.url !== undefined || (await settingsOf(options)).temporal;
  const sequel = isDriven ? '' : ' If no server is running, `reweave recover` drives the runs that it woke.';
  terminal.result({ sent }, [sent ? `The event is sent.${sequel}` : 'This event has been sent before.']);
  return EXIT.completed;
}
