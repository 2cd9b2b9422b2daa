import { audit } from '../store/audit.ts';
import type { Store } from '../store/index.ts';
import { addSession, findSession, removeSession, takeSignInCode } from '../store/sessions.ts';
import { ensureToken } from '../store/tokens.ts';
import { DAY_MS } from '../timers.ts';
import { digest, newCredential, newSecret } from './secret.ts';
import { OWNER, useToken, type Viewer } from './tokens.ts';

export const SESSION_MS = 7 * DAY_MS;

async function insert(store: Store, tenant: string, lastsMs: number, tokenId?: string): Promise<string> {
  const credential = newCredential(tenant);
  await addSession(store, digest(credential), Date.now() + lastsMs, tokenId);
  return credential;
}

/** Returns the value for a cookie that stands for this token. */
export async function openSession(
  store: Store,
  tenant: string,
  token: { id: string; name: string },
  lastsMs = SESSION_MS,
): Promise<string> {
  await audit(store, { by: token.name, action: 'signIn', subject: token.id });
  return insert(store, tenant, lastsMs, token.id);
}

export async function authenticateSession(store: Store, cookie: string): Promise<Viewer | undefined> {
  const session = await findSession(store, digest(cookie));
  if (!session?.tokenId || session.expiresAt <= Date.now()) return undefined;
  const viewer = await useToken(store, { id: session.tokenId });
  return viewer && { ...viewer, endsAt: Math.min(viewer.endsAt, session.expiresAt) };
}

export async function closeSession(store: Store, cookie: string): Promise<void> {
  const token = await authenticateSession(store, cookie);
  if (!token) return;
  await removeSession(store, digest(cookie));
  store.changes.publish({ topic: 'token', id: token.id });
  await audit(store, { by: token.name, action: 'signOut', subject: token.id });
}

/** A code that opens one session, within a day, as the admin `owner`. */
export function createSignInCode(store: Store, tenant: string): Promise<string> {
  return insert(store, tenant, DAY_MS);
}

/** The owner is a token whose secret nobody has, so it is listed and revoked like any other. */
export async function redeemSignInCode(store: Store, tenant: string, code: string): Promise<string | undefined> {
  if (!(await takeSignInCode(store, digest(code)))) return undefined;
  const owner = await ensureToken(store, { name: OWNER, role: 'ADMIN', createdBy: 'reweave' }, digest(newSecret()));
  return openSession(store, tenant, owner);
}
