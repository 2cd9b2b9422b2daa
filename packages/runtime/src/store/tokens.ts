import { randomUUID } from 'node:crypto';
import type { Token } from './generated/sqlite/browser.ts';
import type { Store } from './store.ts';

export type TokenKey = { id: string } | { hash: string };

type NewRow = Pick<Token, 'name' | 'role' | 'createdBy'> &
  Partial<Pick<Token, 'expiresAt' | 'workflows' | 'person' | 'subject'>>;

/** The live token or person of that name. It is this row, with this hash of a secret, only if there was none. */
export async function ensureToken({ db }: Store, row: NewRow, hash: string): Promise<Token> {
  const { name } = row;
  await db.token.updateMany({ where: { liveName: name, expiresAt: { lte: Date.now() } }, data: { liveName: null } });
  return db.token.upsert({
    where: { liveName: name },
    create: { ...row, id: randomUUID(), liveName: name, hash, createdAt: Date.now() },
    // An update that is not empty makes this one atomic statement.
    update: { name },
  });
}

/** Newest first. */
export function readTokens({ db }: Store): Promise<Token[]> {
  return db.token.findMany({ orderBy: { createdAt: 'desc' } });
}

export function findToken({ db }: Store, where: TokenKey): Promise<Token | null> {
  return db.token.findUnique({ where });
}

/** A name finds only a live one. */
export function findTokenByIdOrName({ db }: Store, idOrName: string): Promise<Token | null> {
  return db.token.findFirst({ where: { OR: [{ id: idOrName }, { liveName: idOrName.normalize() }] } });
}

/** This frees its name. */
export function markRevoked({ db }: Store, id: string): Promise<Token> {
  return db.token.update({ where: { id }, data: { liveName: null, revokedAt: Date.now() } });
}

export async function markUsed({ db }: Store, id: string): Promise<void> {
  await db.token.updateMany({ where: { id }, data: { lastUsedAt: Date.now() } });
}
