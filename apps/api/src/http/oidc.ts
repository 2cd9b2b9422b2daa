import { type IdentityProvider, type OidcSettings, SignInRefusal, signPersonIn } from '@reweave/runtime';
import { parse } from 'cookie';
import express, { type ErrorRequestHandler, type Router } from 'express';
import type { Gateway } from '../gateway.ts';
import { cookieName, signedOutCookieName } from './identity.ts';

const ATTEMPT_MS = 10 * 60_000;
/** A path on this server. A browser takes `//` and `/\` for the start of another's address. */
const OWN_PATH = /^\/(?![/\\])[!-~]{0,1000}$/;

function pageOf(asked: unknown): string {
  return typeof asked === 'string' && OWN_PATH.test(asked) ? asked : '/';
}

/** Only the messages: the client library's errors also carry the provider's tokens. */
function causesOf(error: unknown): string[] {
  if (!(error instanceof Error)) return [];
  const code = 'error' in error && typeof error.error === 'string' ? ` (${error.error.slice(0, 100)})` : '';
  // A parser's message quotes what it was reading.
  return [error instanceof SyntaxError ? 'it is not JSON' : error.message + code, ...causesOf(error.cause)];
}

/** Sign-in through the identity provider. All that lasts from one request to the next is in the browser's cookie. */
export function oidcRoutes({ tenants, log, project }: Gateway, oidc: OidcSettings, provider: IdentityProvider): Router {
  const router = express.Router();
  const secure = /^https:/i.test(project.settings.publicUrl ?? '');
  // The prefix keeps a neighbouring subdomain from planting one, and a strict cookie would not come back from the provider.
  const attemptCookie = `${secure ? '__Host-' : ''}reweave-attempt`;
  const options = { httpOnly: true, secure, sameSite: 'lax' } as const;

  router.get('/oidc/start', async (request, response) => {
    response.locals.page = pageOf(request.query.to);
    const asksAgain = signedOutCookieName(request) in parse(request.headers.cookie ?? '');
    const { url, attempt } = await provider.begin({ asksAgain });
    response.cookie(attemptCookie, `${attempt} ${response.locals.page}`, { ...options, maxAge: ATTEMPT_MS });
    response.redirect(303, url);
  });

  router.get('/oidc/callback', async (request, response) => {
    const [attempt, page] = parse(request.headers.cookie ?? '')[attemptCookie]?.split(' ') ?? [];
    response.locals.page = pageOf(page);
    if (!attempt) throw new SignInRefusal('state', 'This browser began no sign-in in the last ten minutes.');
    response.clearCookie(attemptCookie, options);
    const identity = await provider.finish(new URL(request.url, 'http://host').search, attempt);
    const { store } = (await tenants.ensure(oidc.tenant)).runtime;
    const session = await signPersonIn(store, oidc, identity);
    response.cookie(cookieName(request), session, { ...options, sameSite: 'strict', maxAge: oidc.sessionMs });
    response.clearCookie(signedOutCookieName(request), options).redirect(303, response.locals.page);
  });

  const refusals: ErrorRequestHandler = (error, request, response, next) => {
    if (!(error instanceof SignInRefusal)) return next(error);
    log.warn({ reason: error.reason, causes: causesOf(error) }, 'A sign-in was refused');
    // Their next try must let them choose another account.
    if (['name', 'taken', 'group'].includes(error.reason)) response.cookie(signedOutCookieName(request), '1', options);
    const page = new URL(response.locals.page, 'http://host');
    page.searchParams.set('signIn', error.reason);
    response.redirect(303, pageOf(page.pathname + page.search));
  };
  return router.use(refusals);
}
