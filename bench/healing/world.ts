import { type Call, type Reply, startSimulator } from '../../packages/simulator/src/index.ts';
import { modelScript } from './models.ts';
import { startTools } from './tools.ts';
import { type Trial, USD_PER_MILLION } from './trial.ts';

/** The providers and tools of one run. They keep the accounts, so no policy reports on itself. */
export interface World {
  providerUrl(provider: string): string;
  toolsUrl: string;
  spent: { calls: number; usd: number };
  /** The values of the writes that stand, by step. */
  writes: Map<string, number[]>;
  close(): Promise<void>;
}

/** An error status is free. Any other reply is paid for, at four characters a token. */
const UNBILLED: Reply['fault'][] = ['rate-limit', 'overload', 'server-error', 'auth', 'quota', 'overflow'];

function priceOf({ prompt }: Call, { fault, json }: Reply): number {
  if (UNBILLED.includes(fault)) return 0;
  return (prompt.length * USD_PER_MILLION.input + JSON.stringify(json).length * USD_PER_MILLION.output) / 4e6;
}

export async function openWorld(trial: Trial): Promise<World> {
  const spent = { calls: 0, usd: 0 };
  const answer = modelScript(trial);
  const script = (call: Call): Reply => {
    const reply = answer(call);
    spent.calls += 1;
    spent.usd += priceOf(call, reply);
    return reply;
  };
  const [simulator, tools] = await Promise.all([startSimulator({ script }), startTools(trial)]);
  return {
    providerUrl: simulator.baseUrl,
    toolsUrl: tools.url,
    spent,
    writes: tools.writes,
    close: async () => void (await Promise.all([simulator.close(), tools.close()])),
  };
}
