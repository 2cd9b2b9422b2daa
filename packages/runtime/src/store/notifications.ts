// The notifications that wait to be sent.
import type { Notification } from './generated/sqlite/browser.ts';
import type { Store } from './store.ts';

/** Longer than a delivery can take. If its sender dies, another takes it up after this. */
const CLAIM_MS = 30_000;

/** Oldest first. */
export function dueNotifications({ db }: Store, target: string, most: number): Promise<Notification[]> {
  const now = Date.now();
  // One that was made in the future has had the clock set back under it.
  const OR = [{ dueAt: { lte: now } }, { createdAt: { gt: now + CLAIM_MS } }];
  return db.notification.findMany({ where: { target, OR }, orderBy: { dueAt: 'asc' }, take: most });
}

/** False if another process has claimed it since it was read. */
export async function claimNotification({ db }: Store, { id, attempts, createdAt }: Notification): Promise<boolean> {
  const now = Date.now();
  const claim = { attempts: attempts + 1, dueAt: now + CLAIM_MS, createdAt: Math.min(createdAt, now) };
  return (await db.notification.updateMany({ where: { id, attempts }, data: claim })).count > 0;
}

export async function postponeNotification({ db }: Store, id: string, dueAt: number): Promise<void> {
  await db.notification.updateMany({ where: { id }, data: { dueAt } });
}

export async function removeNotification({ db }: Store, id: string): Promise<void> {
  await db.notification.deleteMany({ where: { id } });
}

/** Removes those from before this time, and gives their number. It writes only if there are any. */
export async function pruneNotifications({ db }: Store, before: number): Promise<number> {
  const where = { createdAt: { lt: before } };
  return (await db.notification.count({ where })) && (await db.notification.deleteMany({ where })).count;
}
