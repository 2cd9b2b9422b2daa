import type { Logger } from 'pino';
import { startLoop } from '../loop.ts';
import type { Settings } from '../settings/settings.ts';
import type { Store } from '../store/index.ts';
import { announce } from './announce.ts';
import { deliverDue, giveUpOnOld } from './outbox.ts';
import { openTargets } from './targets.ts';
import { announceTriggers } from './trigger-alerts.ts';

const ROUND_MS = 1000;
const USUAL_CONSOLE_URL = 'http://127.0.0.1:4000';

export interface Notifier {
  /** Announces what is new, and tries once each delivery that is due. */
  flush(): Promise<void>;
  /** Keeps doing so, with each receiver at its own pace, until it is closed. */
  start(): { close(): Promise<unknown> };
}

/**
 * Tells receivers of incidents and failing triggers, at least once and under one id. Any number may work on one store. `url` is where people
 * reach the console if the settings have no `publicUrl`.
 */
export async function openNotifier(
  { tenant, settings, store, log }: { tenant: string; settings: Settings; store: Store; log: Logger },
  url = USUAL_CONSOLE_URL,
): Promise<Notifier> {
  const targets = await openTargets(settings);
  const outbox = { store, log, delayMs: settings.retry.delayMs };
  const fill = async (): Promise<void> => {
    const announcer = { store, tenant, targets, url: settings.publicUrl ?? url };
    await announce(announcer);
    await announceTriggers(announcer);
    await giveUpOnOld(outbox);
  };
  return {
    async flush() {
      await fill();
      await Promise.all(targets.map((target) => deliverDue(outbox, target, new AbortController().signal)));
    },
    start() {
      const passes = [fill, ...targets.map((target) => (signal: AbortSignal) => deliverDue(outbox, target, signal))];
      const loops = passes.map((pass) => startLoop('Notifying', log, (signal) => pass(signal).then(() => ROUND_MS)));
      return { close: () => Promise.all(loops.map((loop) => loop.close())) };
    },
  };
}
