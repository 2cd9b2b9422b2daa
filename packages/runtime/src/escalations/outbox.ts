import type { Logger } from 'pino';
import { retryAfterMs } from '../rates/headers.ts';
import type { Row, Store } from '../store/index.ts';
import {
  claimNotification,
  dueNotifications,
  postponeNotification,
  pruneNotifications,
  removeNotification,
} from '../store/notifications.ts';
import { DAY_MS, HOUR_MS } from '../timers.ts';
import type { NotifyTarget } from './targets.ts';

const GIVE_UP_AFTER_MS = 3 * DAY_MS;
const BATCH = 20;

export interface DeliveryContext {
  store: Store;
  log: Logger;
  /** The first back-off. It doubles up to an hour. */
  delayMs: number;
}

/** What went wrong, if anything. The text of an error is left out, as it may quote the URL. */
async function attempt(
  target: NotifyTarget,
  row: Row.Notification,
): Promise<{ problem: string; waitMs: number } | undefined> {
  try {
    const response = await target.send(row.id, JSON.parse(row.notice));
    await response.body?.cancel();
    if (response.ok) return undefined;
    return { problem: `HTTP ${response.status}`, waitMs: retryAfterMs(Object.fromEntries(response.headers)) ?? 0 };
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    return { problem: cause?.code ?? name, waitMs: 0 };
  }
}

/** Says whether the receiver is taking notifications. */
async function deliver(
  { store, log, delayMs }: DeliveryContext,
  target: NotifyTarget,
  row: Row.Notification,
): Promise<boolean> {
  const { id, attempts } = row;
  if (!(await claimNotification(store, row))) return true;
  const failure = await attempt(target, row);
  if (!failure) {
    await removeNotification(store, id);
    return true;
  }
  const waitMs = Math.min(HOUR_MS, Math.max(failure.waitMs, delayMs * 2 ** attempts));
  log.warn({ notification: id, host: target.host, problem: failure.problem, waitMs }, 'A notification was not taken');
  await postponeNotification(store, id, Date.now() + waitMs);
  return false;
}

/** Sends what is due to one receiver, oldest first, until it refuses one or the signal ends it. */
export async function deliverDue(outbox: DeliveryContext, target: NotifyTarget, signal: AbortSignal): Promise<void> {
  const due = await dueNotifications(outbox.store, target.id, BATCH);
  for (const row of due) {
    if (signal.aborted || !(await deliver(outbox, target, row))) return;
  }
  if (due.length === BATCH) await deliverDue(outbox, target, signal);
}

/** This also clears what was meant for a receiver that is no longer in the settings. */
export async function giveUpOnOld({ store, log }: DeliveryContext): Promise<void> {
  const count = await pruneNotifications(store, Date.now() - GIVE_UP_AFTER_MS);
  if (count > 0) log.error({ count }, 'Gave up on notifications that were not taken in three days');
}
