import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { CloseCode, handleProtocols } from 'graphql-ws';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Gateway } from '../gateway.ts';
import { checkOrigin } from './identity.ts';
import { type Peer, protocolServer, recheck } from './socket-protocol.ts';

const PING_MS = 20_000;
const GOING_AWAY = 1001;

export interface Sockets {
  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void;
  /** Asks every client to leave. */
  close(): void;
  /** Cuts off those that have not left. */
  terminate(): void;
}

/** A client that has stopped reading cannot answer a ping either. */
function keepAlive(gateway: Gateway, peer: Peer): void {
  let answered = true;
  peer.socket.on('pong', () => {
    answered = true;
  });
  const timer = setInterval(() => {
    if (!answered) return peer.socket.terminate();
    answered = false;
    peer.socket.ping();
    void recheck(gateway, peer);
  }, PING_MS);
  peer.gone.addEventListener('abort', () => clearInterval(timer));
}

export function createSockets(gateway: Gateway): Sockets {
  const { project, log, closing } = gateway;
  const protocol = protocolServer(gateway);
  const server = new WebSocketServer({
    noServer: true,
    maxPayload: project.settings.limits.requestBytes,
    handleProtocols,
  });

  const serve = (socket: WebSocket, request: IncomingMessage): void => {
    const gone = new AbortController();
    const peer = { socket, request, gone: gone.signal };
    const fail = (error: unknown): void => {
      log.error({ err: error }, 'A WebSocket failed');
      socket.close(CloseCode.InternalServerError, 'The server failed');
    };
    const closed = protocol.opened(
      {
        protocol: socket.protocol,
        // Waiting until it is written keeps a slow client's backlog in its `SubscriberQueue`, which is bounded.
        send: (data) => new Promise((written) => socket.send(JSON.parse(data), () => written())),
        close: (code, reason) => socket.close(code, reason),
        onMessage: (handle) =>
          socket.on(
            'message',
            (data) => socket.readyState === socket.OPEN && handle(JSON.stringify(String(data))).catch(fail),
          ),
      },
      peer,
    );
    socket.on('error', (error) => log.debug({ err: error }, 'A WebSocket client misbehaved'));
    socket.once('close', (code, reason) => {
      gone.abort('gone');
      closed(code, String(reason)).catch(fail);
    });
    keepAlive(gateway, peer);
  };

  return {
    upgrade(request, stream, head) {
      // Node has let go of the stream, so a reset would be an uncaught error.
      stream.on('error', () => stream.destroy());
      const refuse = (status: string): void =>
        void stream.end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`, () => stream.destroy());
      if (closing.aborted) return refuse('503 Service Unavailable');
      if (!/^\/graphql\/?(\?|$)/.test(request.url ?? '')) return refuse('404 Not Found');
      try {
        checkOrigin(request, project.settings);
      } catch {
        return refuse('403 Forbidden');
      }
      server.handleUpgrade(request, stream, head, serve);
    },
    close() {
      for (const socket of server.clients) socket.close(GOING_AWAY, 'The server is shutting down');
    },
    terminate() {
      for (const socket of server.clients) socket.terminate();
    },
  };
}
