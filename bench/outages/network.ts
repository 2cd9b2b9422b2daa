import { chat } from '../../packages/simulator/src/formats/chat.ts';
import type { Call } from '../../packages/simulator/src/index.ts';
import { chance } from '../healing/chance.ts';
import { ERROR_RATES, type Incident, openAt } from './incidents.ts';

/** Never resolved: `fetch` is replaced while a replay runs. */
export const urlOf = (name: string): string => `http://${name}.invalid`;
export const PAGER = 'pager';

export interface Network {
  fetch: typeof fetch;
  calls: number;
  notifications: number;
}

const ANSWER = chat.whole({ model: 'model', text: 'OK', calls: [], ending: 'stop', usage: { input: 100, output: 10 } });
const OVERLOAD = chat.error('overload', {} as Call);

/** The providers and the pager. A run's prompt is its name, so its nth call to a provider has one draw under any policy. */
export function modelNetwork(incidents: Incident[]): Network {
  const counts = new Map<string, number>();
  const network: Network = {
    calls: 0,
    notifications: 0,
    async fetch(url, init) {
      const [host = ''] = new URL(String(url)).hostname.split('.');
      if (host === PAGER) {
        network.notifications += 1;
        return new Response(null, { status: 204 });
      }
      network.calls += 1;
      const caller = `${host} ${chat.read(String(init?.body), '').prompt}`;
      const count = (counts.get(caller) ?? 0) + 1;
      counts.set(caller, count);
      const rate = Math.max(0, ...openAt(incidents, host, Date.now()).map(({ impact }) => ERROR_RATES[impact] ?? 0));
      return chance(caller, count) < rate
        ? Response.json(OVERLOAD.body, { status: OVERLOAD.status })
        : Response.json(ANSWER);
    },
  };
  return network;
}
