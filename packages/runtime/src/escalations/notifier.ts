import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Settings } from '../settings/settings.ts';
import type { Store } from '../store/index.ts';
import { announce } from './announce.ts';
import { deliverDue, giveUpOnOld } from './outbox.ts';
import { openTargets } from './targets.ts';

const ROUND_MS = 1000;

export interface Notifier {
  /** Announces what is new, and tries once each delivery that is due. */
  flush(): Promise<void>;
  /** Keeps doing so, with each receiver at its own pace, until the signal ends it. */
  run(signal: AbortSignal): Promise<void>;
}

/**
 * Tells receivers of incidents, at least once and under one id. Any number may work on one store. `url` is where people
 * reach the console if the settings have no `publicUrl`.
 */
export async function openNotifier(
  { tenant, settings, store, log }: { tenant: string; settings: Settings; store: Store; log: Logger },
  url: string,
): Promise<Notifier> {
  const targets = await openTargets(settings);
  const outbox = { store, log, delayMs: settings.retry.delayMs };
  const fill = async (): Promise<void> => {
    await announce({ store, tenant, targets, url: settings.publicUrl ?? url });
    await giveUpOnOld(outbox);
  };
  const repeat = async (signal: AbortSignal, work: () => Promise<void>): Promise<void> => {
    while (!signal.aborted) {
      await work().catch((error) => log.error({ err: error }, 'Notifications are held up'));
      await sleep(ROUND_MS, undefined, { signal }).catch(() => undefined);
    }
  };
  return {
    async flush() {
      await fill();
      await Promise.all(targets.map((target) => deliverDue(outbox, target, new AbortController().signal)));
    },
    async run(signal) {
      const senders = targets.map((target) => repeat(signal, () => deliverDue(outbox, target, signal)));
      await Promise.all([repeat(signal, fill), ...senders]);
    },
  };
}
