import type { IncomingMessage } from 'node:http';
import { ReweaveError } from '@reweave/engine';
import { authenticate, authenticateSession, type Settings, tenantOf } from '@reweave/runtime';
import { parse } from 'cookie';
import type { Caller } from '../context.ts';
import { notForLimited } from '../guards/scoping.ts';
import type { Tenants } from '../tenants.ts';

export interface Credential {
  kind: 'token' | 'session';
  secret: string;
}

/** Browsers share cookies between the ports of a host, and a project and the demo may both be served. */
export function cookieName({ headers }: IncomingMessage): string {
  return `reweave-session${/:\d+$/.exec(headers.host ?? '')?.[0].replace(':', '-') ?? ''}`;
}

/** While a browser has this cookie, the identity provider is told to ask who is there. */
export function signedOutCookieName(request: IncomingMessage): string {
  return `${cookieName(request)}-ended`;
}

export function sessionOf(request: IncomingMessage): Credential | undefined {
  const secret = parse(request.headers.cookie ?? '')[cookieName(request)];
  return secret ? { kind: 'session', secret } : undefined;
}

/** A token as it is sent or pasted: with or without `Bearer`. */
export function tokenOf(text: string): Credential {
  return { kind: 'token', secret: text.trim().replace(/^bearer\s+/i, '') };
}

/** If a bearer token is sent, even a wrong one, the cookie is ignored. */
export function credentialOf(
  request: IncomingMessage,
  authorization: unknown = request.headers.authorization,
): Credential | undefined {
  if (typeof authorization !== 'string') return sessionOf(request);
  return tokenOf(authorization);
}

export async function identify(tenants: Tenants, credential: Credential | undefined): Promise<Caller | undefined> {
  const name = credential && tenantOf(credential.secret);
  const tenant = name ? await tenants.find(name) : undefined;
  if (!credential || !tenant) return undefined;
  const check = credential.kind === 'token' ? authenticate : authenticateSession;
  const viewer = await check(tenant.runtime.store, credential.secret);
  return viewer && { viewer, tenant };
}

/** For a route that keeps to `viewer.workflows`. */
export async function requireScopedCaller(tenants: Tenants, credential: Credential | undefined): Promise<Caller> {
  const caller = await identify(tenants, credential);
  if (caller) return caller;
  const cause = {
    none: 'A token is needed. Send it as "Authorization: Bearer …".',
    token: 'This token is unknown, has expired or has been revoked.',
    session: 'This session has ended. Sign in again, or use a token.',
  }[credential?.kind ?? 'none'];
  throw new ReweaveError('UNAUTHENTICATED', `${cause} "reweave token create" makes one.`);
}

/** For any other route: a token that is limited to some workflows is refused. */
export async function requireCaller(tenants: Tenants, credential: Credential | undefined): Promise<Caller> {
  const caller = await requireScopedCaller(tenants, credential);
  if (caller.viewer.workflows) throw notForLimited('This address');
  return caller;
}

/** A browser names the page behind every POST, DELETE and WebSocket, and only the console's own pages may send them. */
export function checkOrigin({ headers: { origin, host } }: IncomingMessage, { publicUrl }: Settings): void {
  if (origin === undefined) return;
  const page = URL.parse(origin);
  if (page && (page.host === host?.toLowerCase() || page.origin === URL.parse(publicUrl ?? '')?.origin)) return;
  throw new ReweaveError(
    'FORBIDDEN',
    'The request comes from a page of another origin. Behind a proxy, set publicUrl to the address that people use.',
  );
}
