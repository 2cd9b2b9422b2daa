import { closeSession, openSession, redeemSignInCode, SESSION_MS, tenantOf } from '@reweave/runtime';
import express, { type CookieOptions, type Request, type Router } from 'express';
import type { Gateway } from '../gateway.ts';
import {
  checkOrigin,
  cookieName,
  identify,
  requireScopedCaller,
  sessionOf,
  signedOutCookieName,
  tokenOf,
} from './identity.ts';
import { oidcRoutes } from './oidc.ts';

/** How a browser gets and loses its cookie. No script can read the cookie, and no other site can make it be sent. */
export function sessionRoutes(gateway: Gateway): Router {
  const { tenants, rateLimit, identityProvider } = gateway;
  const { settings } = gateway.project;
  const { oidc, publicUrl } = settings;
  const router = express.Router();
  if (oidc && identityProvider) router.use(oidcRoutes(gateway, oidc, identityProvider));
  const cookieOptions = ({ headers }: Request): CookieOptions => {
    const address = URL.parse(headers.origin ?? settings.publicUrl ?? '');
    const secure = address?.protocol === 'https:' && (headers.origin !== undefined || address.host === headers.host);
    return { httpOnly: true, sameSite: 'strict', secure };
  };
  const signedIn = async (request: Request): Promise<boolean> => Boolean(await identify(tenants, sessionOf(request)));

  router.get('/sign-in', async (request, response) => {
    // A link checker's HEAD must not use the code up.
    const code = request.method === 'GET' ? String(request.query.code) : '';
    const tenant = await tenants.find(tenantOf(code) ?? '');
    const cookie = tenant && (await redeemSignInCode(tenant.runtime.store, tenant.runtime.tenant, code));
    if (cookie) response.cookie(cookieName(request), cookie, { ...cookieOptions(request), maxAge: SESSION_MS });
    response.redirect(303, cookie || (await signedIn(request)) ? '/' : '/?signIn=expired');
  });

  router.get('/session', async (request, response) => {
    const provider = oidc && { label: oidc.label, url: `${publicUrl}/oidc/start` };
    response.json({ signedIn: await signedIn(request), provider });
  });

  router.post('/session', express.json({ limit: '4kb' }), async (request, response) => {
    checkOrigin(request, settings);
    const { viewer, tenant } = await requireScopedCaller(tenants, tokenOf(String(request.body?.token ?? '')));
    rateLimit.take(viewer.id);
    const cookie = await openSession(tenant.runtime.store, tenant.runtime.tenant, viewer);
    response.cookie(cookieName(request), cookie, { ...cookieOptions(request), maxAge: SESSION_MS }).sendStatus(204);
  });

  router.delete('/session', async (request, response) => {
    checkOrigin(request, settings);
    const session = sessionOf(request);
    const caller = await identify(tenants, session);
    if (session && caller) await closeSession(caller.tenant.runtime.store, session.secret);
    if (caller?.viewer.kind === 'PERSON')
      response.cookie(signedOutCookieName(request), '1', { ...cookieOptions(request), maxAge: SESSION_MS });
    response.clearCookie(cookieName(request), cookieOptions(request)).sendStatus(204);
  });

  return router;
}
