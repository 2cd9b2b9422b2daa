import type { Logger } from 'pino';
import { retryAfterMs } from '../retry-after.ts';
import type { Notification } from '../store/generated/sqlite/client.ts';
import type { Store } from '../store/index.ts';
import { DAY_MS, HOUR_MS } from '../timers.ts';
import type { Target } from './targets.ts';

const GIVE_UP_AFTER_MS = 3 * DAY_MS;
/** Longer than a delivery can take. If its sender dies, another takes it up after this. */
const CLAIM_MS = 30_000;
const BATCH = 20;

export interface Outbox {
  store: Store;
  log: Logger;
  /** The first back-off. It doubles up to an hour. */
  delayMs: number;
}

/** What went wrong, if anything. The text of an error is left out, as it may quote the URL. */
async function attempt(target: Target, row: Notification): Promise<{ problem: string; waitMs: number } | undefined> {
  try {
    const response = await target.send(row.id, JSON.parse(row.notice));
    await response.body?.cancel();
    if (response.ok) return undefined;
    return { problem: `HTTP ${response.status}`, waitMs: retryAfterMs(response.headers) ?? 0 };
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    return { problem: cause?.code ?? name, waitMs: 0 };
  }
}

/** Says whether the receiver is taking notifications. */
async function deliver({ store: { db }, log, delayMs }: Outbox, target: Target, row: Notification): Promise<boolean> {
  const { id, attempts } = row;
  const now = Date.now();
  const claim = { attempts: attempts + 1, dueAt: now + CLAIM_MS, createdAt: Math.min(row.createdAt, now) };
  const { count } = await db.notification.updateMany({ where: { id, attempts }, data: claim });
  if (count === 0) return true;
  const failure = await attempt(target, row);
  if (!failure) {
    await db.notification.deleteMany({ where: { id } });
    return true;
  }
  const waitMs = Math.min(HOUR_MS, Math.max(failure.waitMs, delayMs * 2 ** attempts));
  log.warn({ notification: id, host: target.host, problem: failure.problem, waitMs }, 'A notification was not taken');
  await db.notification.updateMany({ where: { id }, data: { dueAt: Date.now() + waitMs } });
  return false;
}

/** Sends what is due to one receiver, oldest first, until it refuses one or the signal ends it. */
export async function deliverDue(outbox: Outbox, target: Target, signal: AbortSignal): Promise<void> {
  const now = Date.now();
  // One that was made in the future has had the clock set back under it.
  const OR = [{ dueAt: { lte: now } }, { createdAt: { gt: now + CLAIM_MS } }];
  const due = await outbox.store.db.notification.findMany({
    where: { target: target.id, OR },
    orderBy: { dueAt: 'asc' },
    take: BATCH,
  });
  for (const row of due) {
    if (signal.aborted || !(await deliver(outbox, target, row))) return;
  }
  if (due.length === BATCH) await deliverDue(outbox, target, signal);
}

/** This also clears what was meant for a receiver that is no longer in the settings. */
export async function giveUpOnOld({ store, log }: Outbox): Promise<void> {
  const where = { createdAt: { lt: Date.now() - GIVE_UP_AFTER_MS } };
  if ((await store.db.notification.count({ where })) === 0) return;
  const { count } = await store.db.notification.deleteMany({ where });
  log.error({ count }, 'Gave up on notifications that were not taken in three days');
}
