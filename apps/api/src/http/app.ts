import { type ErrorCode, ReweaveError } from '@reweave/engine';
import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import type { Gateway } from '../gateway.ts';
import { RateExceededError } from '../guards/rate-limit.ts';
import { consoleRoutes } from './console.ts';
import { fileRoutes } from './files.ts';
import { graphqlRoutes } from './graphql.ts';
import { health } from './health.ts';
import { hookRoutes } from './hooks.ts';
import { metrics } from './metrics.ts';
import { sessionRoutes } from './sessions.ts';

const STATUSES: Record<ErrorCode, number> = {
  BAD_USER_INPUT: 400,
  LIMIT_EXCEEDED: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  UNAVAILABLE: 503,
};

const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

/** What Express and its body parser raise for a request that they cannot read. */
interface HttpError extends Error {
  status?: number;
  limit?: number;
}

function explain(error: HttpError): unknown {
  if (error instanceof ReweaveError) return error;
  if (error.status === 413) {
    const limit = `${error.limit} bytes (for GraphQL and webhooks, the setting limits.requestBytes)`;
    return new ReweaveError('LIMIT_EXCEEDED', `The request is over the limit of ${limit}.`);
  }
  if (!error.status || error.status >= 500) return error;
  const message =
    error instanceof SyntaxError ? 'The body is not valid JSON.' : `The request cannot be read: ${error.message}.`;
  return new ReweaveError('BAD_USER_INPUT', message);
}

/** Every refusal has the shape of a GraphQL error, whichever route or layer it comes from. */
function refusals({ formatError }: Gateway): ErrorRequestHandler {
  return (error: HttpError, _, response, next) => {
    if (response.headersSent) return next(error);
    const formatted = formatError(explain(error));
    const status = error.status ?? STATUSES[formatted.extensions?.code as ErrorCode] ?? 500;
    response.status(status);
    if (status === 401) response.set('www-authenticate', 'Bearer');
    if (error instanceof RateExceededError) response.status(429).set('retry-after', String(error.retryAfterSeconds));
    response.json({ errors: [formatted] });
  };
}

function logRequests({ log }: Gateway): RequestHandler {
  return (request, response, next) => {
    // The path only: a query string may hold a sign-in code.
    const [{ method, path }, startedAt] = [request, performance.now()];
    response.once('finish', () => {
      const about = { method, path, by: response.locals.context?.viewer.name, status: response.statusCode };
      const level = response.statusCode < 400 ? 'debug' : 'info';
      log[level]({ ...about, durationMs: Math.round(performance.now() - startedAt) }, 'Answered a request');
    });
    next();
  };
}

export async function createApp(gateway: Gateway, consoleDirectory?: string): Promise<Express> {
  const app = express().disable('x-powered-by').disable('etag');
  app.use(logRequests(gateway), (_, response, next) => {
    response.set(HEADERS);
    next();
  });
  app.use(await graphqlRoutes(gateway), sessionRoutes(gateway), fileRoutes(gateway));
  app.use(hookRoutes(gateway));
  app.get('/healthz', health(gateway));
  app.get('/metrics', metrics(gateway));
  if (consoleDirectory) app.use(consoleRoutes(consoleDirectory));
  app.use(() => {
    throw new ReweaveError('NOT_FOUND', 'There is nothing at this address. The API is at /graphql.');
  });
  return app.use(refusals(gateway));
}
