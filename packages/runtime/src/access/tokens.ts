import { randomUUID } from 'node:crypto';
import { ReweaveError } from '@reweave/engine';
import type { Token } from '../store/generated/sqlite/client.ts';
import type { Store } from '../store/index.ts';
import { orNull, timeView } from '../views/time.ts';
import { audit } from './audit.ts';
import { digest, newCredential } from './secret.ts';

export const ROLES = ['VIEWER', 'OPERATOR', 'ADMIN', 'WORKER'] as const;
export type Role = (typeof ROLES)[number];

/** Who a sign-in link makes you. */
export const OWNER = 'owner';

/** The record credits these with what no token did. */
const RESERVED_NAMES = [OWNER, 'reweave', 'rule', 'planner'];
const NAME = /^[^\p{C}]{1,100}$/u;
const LAST_USE_PRECISION_MS = 60_000;

export interface TokenView {
  id: string;
  name: string;
  role: Role;
  createdAt: string;
  createdBy: string;
  lastUsedAt: string | null;
  revokedAt: string | null;
}

export interface NewToken {
  token: TokenView;
  secret: string;
}

interface TokenOrder {
  name: string;
  role: Role;
  by: string;
}

function tokenView({ id, name, role, createdAt, createdBy, lastUsedAt, revokedAt }: Token): TokenView {
  return {
    id,
    name,
    role: role as Role,
    createdAt: timeView(createdAt),
    createdBy,
    lastUsedAt: orNull(lastUsedAt, timeView),
    revokedAt: orNull(revokedAt, timeView),
  };
}

/** The live token of that name. It has this secret only if there was none. */
export function ensureToken({ db }: Store, { name, role, by }: TokenOrder, secret: string): Promise<Token> {
  return db.token.upsert({
    where: { liveName: name },
    create: {
      id: randomUUID(),
      name,
      liveName: name,
      role,
      hash: digest(secret),
      createdAt: Date.now(),
      createdBy: by,
    },
    // An update that is not empty makes this one atomic statement.
    update: { name },
  });
}

export async function createToken(store: Store, tenant: string, order: TokenOrder): Promise<NewToken> {
  const name = order.name.trim().normalize();
  if (!NAME.test(name)) {
    throw new ReweaveError('BAD_USER_INPUT', "A token's name is 1 to 100 characters on one line, such as ana or ci.");
  }
  if (RESERVED_NAMES.includes(name.toLowerCase())) {
    throw new ReweaveError('BAD_USER_INPUT', `Reweave uses the name "${name}" itself. Choose another.`);
  }
  const secret = newCredential(tenant);
  const token = await ensureToken(store, { ...order, name }, secret);
  if (token.hash !== digest(secret)) {
    throw new ReweaveError('CONFLICT', `A token is already named "${name}". Revoke it, or choose another name.`);
  }
  await audit(store, { by: order.by, action: 'createToken', subject: token.id, details: { name, role: order.role } });
  return { token: tokenView(token), secret };
}

/** Newest first, revoked ones too. */
export async function listTokens({ db }: Store): Promise<TokenView[]> {
  return (await db.token.findMany({ orderBy: { createdAt: 'desc' } })).map(tokenView);
}

/** Its sessions and subscriptions end with it, in every process. Revoking it again changes nothing. */
export async function revokeToken(store: Store, idOrName: string, by: string): Promise<TokenView> {
  const { db, changes } = store;
  const token = await db.token.findFirst({ where: { OR: [{ id: idOrName }, { liveName: idOrName.normalize() }] } });
  if (!token) throw new ReweaveError('NOT_FOUND', `No token has the id or name "${idOrName}". List the tokens to see.`);
  if (token.revokedAt !== null) return tokenView(token);
  const revoked = await db.token.update({ where: { id: token.id }, data: { liveName: null, revokedAt: Date.now() } });
  changes.publish({ topic: 'token', id: token.id });
  await audit(store, { by, action: 'revokeToken', subject: token.id, details: { name: token.name } });
  return tokenView(revoked);
}

export async function useToken(
  { db }: Store,
  where: { id: string } | { hash: string },
): Promise<TokenView | undefined> {
  const token = await db.token.findUnique({ where });
  if (!token || token.revokedAt !== null) return undefined;
  if ((token.lastUsedAt ?? 0) < Date.now() - LAST_USE_PRECISION_MS) {
    // A store that is full or busy must not keep readers out.
    await db.token.updateMany({ where, data: { lastUsedAt: Date.now() } }).catch(() => undefined);
  }
  return tokenView(token);
}

export function authenticate(store: Store, secret: string): Promise<TokenView | undefined> {
  return useToken(store, { hash: digest(secret) });
}
