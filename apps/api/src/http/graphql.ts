import { ApolloServer } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { expressMiddleware } from '@as-integrations/express5';
import { parseJson, ReweaveError, stringifyJson } from '@reweave/engine';
import express, { type RequestHandler, type Response, type Router } from 'express';
import { type ApiContext, type Caller, createContext } from '../context.ts';
import type { Gateway } from '../gateway.ts';
import { checkRequest } from '../guards/check-request.ts';
import { checkOrigin, credentialOf, requireScopedCaller } from './identity.ts';
import { largeBodiesInTurn } from './large-bodies.ts';

/** Ends a long poll when its client goes, its token ends, or the server closes. */
function untilGone(response: Response, { viewer, tenant }: Caller, closing: AbortSignal): AbortSignal {
  const gone = new AbortController();
  const abort = (): void => {
    closing.removeEventListener('abort', abort);
    stopWatching();
    gone.abort('gone');
  };
  const stopWatching = tenant.onTokenChange(viewer, abort);
  closing.addEventListener('abort', abort);
  response.once('close', abort);
  if (closing.aborted || response.closed) abort();
  return gone.signal;
}

const parseBody: RequestHandler = (request, _, next) => {
  try {
    if (request.body) request.body = parseJson(request.body);
  } catch {
    throw new ReweaveError('BAD_USER_INPUT', 'The body is not valid JSON.');
  }
  next();
};

export async function graphqlRoutes(gateway: Gateway): Promise<Router> {
  const { project, tenants, schema, rateLimit, formatError, log, closing } = gateway;
  const { limits } = project.settings;
  const apollo = new ApolloServer<ApiContext>({
    schema,
    logger: log,
    introspection: true,
    persistedQueries: false,
    stopOnTerminationSignals: false,
    formatError: (_, error) => formatError(error),
    stringifyResult: (result) => `${stringifyJson(result)}\n`,
    // Nothing is reported to Apollo, whatever keys the environment holds, and no page is loaded from it.
    plugins: [
      ApolloServerPluginUsageReportingDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginCacheControlDisabled(),
    ],
  });
  await apollo.start();

  // Before the body, so that the server reads none without a token.
  const authenticate: RequestHandler = async (request, response, next) => {
    checkOrigin(request, project.settings);
    const caller = await requireScopedCaller(tenants, credentialOf(request));
    rateLimit.take(caller.viewer.id);
    response.locals.context = createContext(project, caller, {
      signal: untilGone(response, caller, closing),
      onOverflow() {},
    });
    next();
  };
  const checkLimits: RequestHandler = (request, _, next) => {
    if (checkRequest(schema, limits, request.body).type !== 'subscription') return next();
    throw new ReweaveError('BAD_USER_INPUT', 'A subscription needs a WebSocket to this address, speaking graphql-ws.');
  };
  const execute = expressMiddleware(apollo, { context: async ({ res }) => res.locals.context });

  return express
    .Router()
    .post(
      '/graphql',
      authenticate,
      largeBodiesInTurn(),
      express.text({ type: 'application/json', limit: limits.requestBytes }),
      parseBody,
      checkLimits,
      execute,
    )
    .options('/graphql', (_, response) => void response.set('allow', 'POST').sendStatus(204))
    .all('/graphql', authenticate, (_, response) => {
      const error = new ReweaveError(
        'BAD_USER_INPUT',
        'Send queries with POST. The console has GraphiQL at /explorer/.',
      );
      response
        .status(405)
        .set('allow', 'POST')
        .json({ errors: [formatError(error)] });
    });
}
