import type { IncomingMessage } from 'node:http';
import { parseJson, ReweaveError, stringifyJson } from '@reweave/engine';
import { type ExecutionArgs, GraphQLError, validate } from 'graphql';
import { CloseCode, makeServer, type Server, type SubscribePayload } from 'graphql-ws';
import type { WebSocket } from 'ws';
import { type ApiContext, type Caller, createContext } from '../context.ts';
import type { Gateway } from '../gateway.ts';
import { checkRequest } from '../guards/check-request.ts';
import { type Credential, credentialOf, identify } from './identity.ts';

const OPERATIONS_PER_SOCKET = 100;
const TRY_AGAIN_LATER = 1013;

export interface Peer {
  socket: WebSocket;
  request: IncomingMessage;
  gone: AbortSignal;
  credential?: Credential;
  caller?: Caller;
}

/** Closes the socket once its credential no longer holds. A store that cannot say is asked again at the next ping. */
export async function recheck({ tenants }: Gateway, peer: Peer): Promise<void> {
  const caller = await identify(tenants, peer.credential).catch(() => peer.caller);
  // A person's role and groups are renewed each time that they sign in.
  if (caller && caller.viewer.endsAt > Date.now()) peer.caller &&= caller;
  else peer.socket.close(CloseCode.Forbidden, 'The token has expired or was revoked, or the session has ended');
}

async function connect(gateway: Gateway, peer: Peer, parameters: Record<string, unknown> = {}): Promise<boolean> {
  peer.credential = credentialOf(peer.request, parameters.authorization ?? parameters.Authorization);
  peer.caller = await identify(gateway.tenants, peer.credential);
  if (!peer.caller || peer.gone.aborted) return false;
  const { viewer, tenant } = peer.caller;
  const stop = tenant.onTokenChange(viewer, () => void recheck(gateway, peer));
  peer.gone.addEventListener('abort', stop);
  return true;
}

function prepare(
  gateway: Gateway,
  { caller, socket, gone }: Peer,
  payload: SubscribePayload,
  operations: number,
): ExecutionArgs | readonly GraphQLError[] {
  const { project, schema, rateLimit } = gateway;
  if (!caller || caller.viewer.endsAt <= Date.now()) throw new ReweaveError('UNAUTHENTICATED', 'A token is needed.');
  rateLimit.take(caller.viewer.id);
  if (operations > OPERATIONS_PER_SOCKET) {
    throw new ReweaveError('LIMIT_EXCEEDED', `One connection may have ${OPERATIONS_PER_SOCKET} subscriptions open.`);
  }
  const { document } = checkRequest(schema, project.settings.limits, payload);
  const errors = validate(schema, document);
  if (errors.length > 0) return errors;
  const onOverflow = (): void => socket.close(TRY_AGAIN_LATER, 'Too far behind: connect again and query afresh');
  const contextValue = createContext(project, caller, { signal: gone, onOverflow });
  return { schema, document, contextValue, operationName: payload.operationName, variableValues: payload.variables };
}

export function protocolServer(gateway: Gateway): Server<Peer> {
  const { formatError } = gateway;
  return makeServer<Record<string, unknown>, Peer>({
    onConnect: ({ extra, connectionParams }) => connect(gateway, extra, connectionParams),
    onSubscribe({ extra, subscriptions }, _, payload) {
      try {
        return prepare(gateway, extra, payload, Object.keys(subscriptions).length);
      } catch (error) {
        return [new GraphQLError((error as Error).message, { originalError: error as Error })];
      }
    },
    onNext(_, __, ___, { contextValue }, { data, errors }) {
      (contextValue as ApiContext).allowance.renew();
      return errors && { data, errors: errors.map(formatError) };
    },
    onError: (_, __, ___, errors) => errors.map(formatError),
    // The library would round a long integer, so each message crosses it as one JSON string: see `sockets.ts`.
    jsonMessageReviver: (_, text) => parseJson(text),
    jsonMessageReplacer: (_, message) => stringifyJson(message),
  });
}
