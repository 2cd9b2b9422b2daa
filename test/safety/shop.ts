import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A loopback service that keeps what it was sent. `statusOf` says how it answers a path. */
export async function shop(statusOf = (_path: string) => 200) {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push({ path: request.url, key: request.headers['idempotency-key'], body: await text(request) });
    response.writeHead(statusOf(request.url), { 'content-type': 'application/json' }).end('{"id":7}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    to: (path: string) => seen.filter((got) => got.path === path),
  };
}
