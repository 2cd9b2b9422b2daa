// Sessions and sign-in codes, each under the digest of its secret. A code is a session that has no token yet.
import type * as Row from './generated/sqlite/browser.ts';
import type { Store } from './store.ts';

/** It also removes those that have expired. */
export async function addSession({ db }: Store, hash: string, expiresAt: number, tokenId?: string): Promise<void> {
  await db.session.deleteMany({ where: { expiresAt: { lt: Date.now() } } });
  await db.session.create({ data: { hash, tokenId, expiresAt } });
}

export function findSession({ db }: Store, hash: string): Promise<Row.Session | null> {
  return db.session.findUnique({ where: { hash } });
}

export async function removeSession({ db }: Store, hash: string): Promise<void> {
  await db.session.deleteMany({ where: { hash } });
}

/** Uses the code up, and resolves with whether it was good. */
export async function takeSignInCode({ db }: Store, hash: string): Promise<boolean> {
  return (await db.session.deleteMany({ where: { hash, tokenId: null, expiresAt: { gt: Date.now() } } })).count > 0;
}
