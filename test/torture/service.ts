import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Call {
  verb: 'do' | 'undo';
  nodeId: string;
  key: string;
}

/** The witness. It notes each request as it arrives, repeats too, and takes a while to answer. */
export async function startService() {
  const calls = new Map<string, Call[]>();
  const server = createServer(async (request, response) => {
    const [, verb, runId, ...path] = decodeURIComponent(request.url).split('/');
    const nodeId = path.join('/');
    calls.set(runId, [...(calls.get(runId) ?? []), { verb, nodeId, key: request.headers['idempotency-key'] }]);
    await sleep(Math.random() * 80);
    response.end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    calls,
    close: () => server.close().closeAllConnections(),
  };
}
