import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { ToolFault } from './faults.ts';
import { TOPIC, type Trial } from './trial.ts';
import { type Inputs, rightValues, valueFor } from './truth.ts';

export interface ToolRequest {
  id: string;
  needs: Inputs;
  draft?: boolean;
  output?: { value: number };
}

/** With no answer, the connection is dropped. */
type Answer = [status: number, body: unknown] | undefined;

const failing = (status: number, message: string, details?: object): Answer => [
  status,
  { failure: { message, ...details } },
];

const BREAKDOWNS: Partial<Record<ToolFault, Answer>> = {
  busy: failing(503, 'Try again later.'),
  crash: failing(500, 'Internal error.'),
  gone: failing(404, 'There is no such endpoint.'),
  misshapen: [200, { result: 'moved' }],
};

function routesOf(trial: Trial, writes: Map<string, number[]>): Record<string, (request: ToolRequest) => Answer> {
  const { fault, site, consumer, lacked, steps } = trial;
  const rightAtSite = rightValues(trial).get(site);
  let siteCalls = 0;
  let alarms = fault.falseAlarm ? 1 : 0;

  const work = ({ id, needs, draft }: ToolRequest): Answer => {
    if (draft) return [200, { value: 0 }];
    if (id === site && lacked && !needs[lacked]) return failing(422, `It needs ${lacked}.`, { blockedOn: lacked });
    if (id === consumer && fault.noticedBy === 'consumer' && (needs[site]?.value !== rightAtSite || alarms-- > 0))
      return failing(422, `The value of ${site} is wrong.`, { blame: site });
    const value = valueFor(trial, id, needs);
    // Writes ignore idempotency keys, so each one that is sent again shows.
    if (steps.get(id)?.role !== 'tool') writes.set(id, [...(writes.get(id) ?? []), value]);
    return [200, { value }];
  };
  return {
    '/tool'(request) {
      const struck = request.id === site && fault.tool?.(++siteCalls);
      const answer = (struck && BREAKDOWNS[struck]) || work(request);
      return struck === 'reply-lost' ? undefined : answer;
    },
    '/second-tool': work,
    '/reference': () => [200, { value: 0 }],
    '/undo': ({ id }) => [200, { undone: writes.get(id)?.pop() ?? null }],
    '/check'({ id, needs, output }) {
      const pass = output?.value === valueFor(trial, id, needs);
      return [200, pass ? { pass } : { pass, message: 'The value does not add up.', topic: TOPIC }];
    },
  };
}

export async function startTools(
  trial: Trial,
): Promise<{ url: string; writes: Map<string, number[]>; close(): Promise<unknown> }> {
  const writes = new Map<string, number[]>();
  const routes = routesOf(trial, writes);
  const server = createServer(async (request, response) => {
    const answer = routes[request.url ?? '']?.((await json(request)) as ToolRequest);
    if (answer) response.writeHead(answer[0], { 'content-type': 'application/json' }).end(JSON.stringify(answer[1]));
    else response.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    writes,
    close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      return closed;
    },
  };
}
