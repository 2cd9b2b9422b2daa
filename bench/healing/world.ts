// The providers and tools of one series of runs. They keep the accounts, so no policy reports on itself.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { type Call, type Reply, startSimulator } from '../../packages/simulator/src/index.ts';
import { ERRORS } from '../../packages/simulator/src/script.ts';
import { chance } from './chance.ts';
import type { Fault, Visit } from './faults.ts';
import { answerTo, linesIn } from './models.ts';
import { orderOf } from './orders.ts';
import { PROVIDERS, USD_PER_MILLION } from './pipeline.ts';
import { type Desk, serve, type ToolRequest } from './tools.ts';

/** The share of its calls in which a model overlooks the rules in its prompt. */
const OVERLOOKED = 0.1;

/** All that one run has done. */
export interface Account extends Desk {
  /** Calls of models, and requests to tools that failed. */
  calls: number;
  usd: number;
  visits: Map<string, { count: number; since: number }>;
}

export interface World {
  fault: Fault;
  providerUrl(provider: string): string;
  toolsUrl: string;
  /** Opens the account of the run with this number. */
  open(number: number): Account;
  close(): Promise<void>;
}

export async function openWorld(fault: Fault, seed: string, givesHints = false): Promise<World> {
  const accounts = new Map<string, Account>();

  function visit({ visits, order }: Account, step: string, lines = 0): Visit {
    const { count = 0, since = performance.now() } = visits.get(step) ?? {};
    visits.set(step, { count: count + 1, since });
    const draw = chance(seed, fault.name, order.input.id, step, count);
    return { step, count: count + 1, elapsedMs: performance.now() - since, draw, lines };
  }

  /** An error status is free. Any other reply is paid for, at four characters a token. */
  function script({ provider, prompt }: Call): Reply {
    const account = accounts.get(/Order (N\d+):/.exec(prompt)?.[1] ?? '');
    const step = fault.steps.find((one) => one.kind === 'model' && prompt.includes(one.task));
    if (!account || !step) return { text: 'I cannot tell what the task is.' };
    const call = { ...visit(account, step.id, linesIn(prompt).length), model: PROVIDERS.indexOf(provider) + 1 };
    const flaws = { isDeaf: chance(call.draw) < OVERLOOKED, ...fault.model?.(call) };
    const text = answerTo(step.id, prompt, flaws);
    account.calls += 1;
    if (!ERRORS.some((error) => error === flaws.reply?.fault))
      account.usd += (prompt.length * USD_PER_MILLION.input + text.length * USD_PER_MILLION.output) / 4e6;
    return { text, ...flaws.reply };
  }

  const tools = createServer(async (incoming, response) => {
    const [, action = '', step = ''] = incoming.url?.split('/') ?? [];
    const request = (await json(incoming)) as ToolRequest;
    const account = accounts.get(request.order) as Account;
    const struck = action === 'tool' && fault.tool?.(visit(account, step));
    const answer = serve(action, step, request, account, struck);
    if (struck || answer?.[0] !== 200) account.calls += 1;
    if (!answer) response.destroy();
    else
      response
        .writeHead(answer[0], { 'content-type': 'application/json', ...answer[2] })
        .end(JSON.stringify(answer[1]));
  });
  const [simulator] = await Promise.all([startSimulator({ script }), once(tools.listen(0, '127.0.0.1'), 'listening')]);

  return {
    fault,
    providerUrl: simulator.baseUrl,
    toolsUrl: `http://127.0.0.1:${(tools.address() as AddressInfo).port}`,
    open(number) {
      const order = orderOf(seed, number);
      if (fault.badCustomer) order.input.customer = 'unknown';
      const account = { fault, order, givesHints, writes: new Map(), visits: new Map(), calls: 0, usd: 0 };
      accounts.set(order.input.id, account);
      return account;
    },
    async close() {
      tools.close().closeAllConnections();
      await simulator.close();
    },
  };
}
