import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, createClient } from 'graphql-ws';
import WebSocket from 'ws';
import { countRuns, until } from './load.ts';
import { chainOf, inProject, type Served, step, UNTHROTTLED } from './project.ts';
import { median, type Options, percentile, type Report } from './report.ts';

const STARTERS = 4;
const CHANGED = 'subscription { breakerChanged { id state reason } }';
const SET =
  'mutation($id: ID!, $state: BreakerState!, $reason: String!) { setBreaker(id: $id, state: $state, reason: $reason) { id } }';

/** When each subscriber heard of a change, by the change's reason. */
type Heard = Map<string, Map<Client, number>>;

function subscribe(served: Served, heard: Heard): Client {
  const client = createClient({
    url: new URL('/graphql', served.url).href.replace('http', 'ws'),
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${served.token}` },
  });
  client.subscribe<{ breakerChanged: { reason: string } }>(
    { query: CHANGED },
    {
      next({ data }) {
        const times = heard.get(data?.breakerChanged.reason ?? '');
        if (times && !times.has(client)) times.set(client, performance.now());
      },
      error: console.error,
      complete() {},
    },
  );
  return client;
}

/** Flips the breaker. What it gives fills as subscribers hear of that. */
async function change(served: Served, id: string, heard: Heard): Promise<Map<Client, number>> {
  const [reason, state] = [`Change ${heard.size}`, heard.size % 2 ? 'CLOSED' : 'OPEN'];
  const times = new Map<Client, number>();
  heard.set(reason, times);
  await served.ask(SET, { id, state, reason });
  return times;
}

/** A breaker that the load does not depend on. It is listed once its step has failed. */
async function idleBreaker(served: Served): Promise<string> {
  const find = async (): Promise<string> => (await served.ask('{ breakers { id } }')).breakers[0]?.id;
  await served.startRun('idle');
  await until('a breaker to be listed', find);
  return find();
}

export function measureSubscribers({ quick }: Options): Promise<Report> {
  const subscribers = quick ? 10 : 500;
  return inProject(async (project) => {
    project.write('reweave.yaml', UNTHROTTLED);
    project.workflow('busy', { nodes: chainOf(Array(10).fill(step('nothing'))) });
    project.workflow('idle', { repair: 'off', nodes: { only: step('fail') } });
    const served = await project.serve();
    const id = await idleBreaker(served);
    const heard: Heard = new Map();
    const clients = Array.from({ length: subscribers }, () => subscribe(served, heard));
    let isOver = false;
    const keepStarting = async (): Promise<void> => {
      while (!isOver) await served.startRun('busy');
    };
    let load: Promise<unknown> | undefined;
    try {
      await until(
        'all to subscribe',
        async () => {
          await change(served, id, heard);
          return [...heard.values()].some(({ size }) => size === subscribers);
        },
        500,
      );
      load = Promise.allSettled(Array.from({ length: STARTERS }, keepStarting));
      const [delaysMs, start]: [number[], number] = [[], performance.now()];
      for (let round = 0; round < (quick ? 4 : 40); round += 1) {
        const sentAt = await sleep(100).then(() => performance.now());
        const times = await change(served, id, heard);
        await until('all to hear', () => times.size === subscribers, 10);
        for (const at of times.values()) delaysMs.push(at - sentAt);
      }
      const runsPerSecond = (1000 * (await countRuns(served, 'COMPLETED'))) / (performance.now() - start);
      const name = `A breaker change reaching ${subscribers} subscribers under load, p99`;
      return {
        findings: [{ name, value: percentile(delaysMs, 0.99), unit: 'ms', atMost: 250 }],
        figures: { deliveries: delaysMs.length, medianMs: median(delaysMs), runsPerSecond },
      };
    } finally {
      isOver = true;
      await Promise.all([load, ...clients.map((client) => client.dispose())]);
    }
  });
}
