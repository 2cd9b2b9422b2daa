import type { Transport, TransportRequest, TransportResponse } from '@graphiql/toolkit';
import { type ExecutionResult, getOperationAST, parse } from 'graphql';
import { CloseCode, createClient } from 'graphql-ws';
import { socketUrl } from '../../api/changes.ts';
import { UNREACHABLE } from '../../api/session.ts';
import { keepDigits, readVariables } from './digits.ts';

type Operation = Pick<TransportRequest, 'query' | 'operationName' | 'variables'>;

function responseOf(body: ExecutionResult, startedAt: number): TransportResponse {
  const size = { response: new Blob([JSON.stringify(body)]).size };
  return { ok: !body.errors, body, size, timing: { totalMs: performance.now() - startedAt } };
}

function failure(message: string): ExecutionResult {
  return { errors: [{ message }] } as unknown as ExecutionResult;
}

async function post(operation: Operation, { headers, signal }: TransportRequest): Promise<TransportResponse> {
  const startedAt = performance.now();
  const sent = new Headers(headers);
  sent.set('content-type', 'application/json');
  try {
    const response = await fetch('/graphql', {
      method: 'POST',
      headers: sent,
      body: JSON.stringify(operation),
      signal,
    });
    const { status, statusText } = response;
    const body = JSON.parse(await response.text(), keepDigits);
    return { ...responseOf(body, startedAt), status, statusText, headers: Object.fromEntries(response.headers) };
  } catch {
    return responseOf(failure(UNREACHABLE), startedAt);
  }
}

/** It has a socket of its own, since a socket has one token. Without an `Authorization` header, that is the session's. */
async function* subscribe(
  operation: Operation,
  { headers, signal }: TransportRequest,
): AsyncIterable<TransportResponse> {
  const startedAt = performance.now();
  const client = createClient({
    url: socketUrl(),
    connectionParams: Object.fromEntries(new Headers(headers)),
    retryAttempts: 0,
    jsonMessageReviver: keepDigits,
  });
  const results = client.iterate(operation);
  signal?.addEventListener('abort', () => results.return?.());
  try {
    for await (const result of results) yield responseOf(result as ExecutionResult, startedAt);
  } catch (error) {
    const isRefused = (error as CloseEvent).code === CloseCode.Forbidden;
    const cause = isRefused ? 'This token is unknown or has been revoked.' : (error as CloseEvent).reason;
    yield responseOf(Array.isArray(error) ? { errors: error } : failure(cause || UNREACHABLE), startedAt);
  }
}

function isSubscription({ query, operationName }: Operation): boolean {
  try {
    return getOperationAST(parse(query), operationName)?.operation === 'subscription';
  } catch {
    // The server says what is wrong with it.
    return false;
  }
}

/** GraphiQL has rounded the variables that it passes on, so they are read again from `typedVariables`. */
export function createTransport(typedVariables: () => string): Transport {
  return {
    url: '/graphql',
    method: 'POST',
    supportedMethods: ['POST'],
    send(request) {
      const { query, operationName } = request;
      const variables = request.variables && (readVariables(typedVariables()) as Operation['variables']);
      const operation = { query, operationName, variables };
      return (isSubscription(operation) ? subscribe : post)(operation, request);
    },
  };
}
