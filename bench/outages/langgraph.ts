import { entrypoint, task } from '@langchain/langgraph';
import { chainOf } from '../healing/langgraph.ts';
import { urlOf } from './network.ts';
import type { Outcome, Policy } from './policy.ts';

const ask =
  (provider: string) =>
  async (content: string): Promise<unknown> => {
    const body = JSON.stringify({ model: 'model', messages: [{ role: 'user', content }] });
    const response = await fetch(`${urlOf(provider)}/chat/completions`, { method: 'POST', body });
    if (!response.ok) throw Object.assign(new Error('The provider failed.'), { status: response.status });
    return response.json();
  };

/** The back-off is Reweave's default: from one second, doubling up to thirty. */
export function openLangGraph(providers: string[], maxAttempts: number): Policy {
  const retry = { maxAttempts, initialInterval: 1000, maxInterval: 30_000, jitter: false, logWarning: false };
  const chain = chainOf(providers.map(ask));
  const step = task({ name: 'ask', retry }, (name: string) => chain.invoke(name));
  const workflow = entrypoint('outage', (name: string) => step(name));
  const outcomes: Outcome[] = [];
  let started = 0;
  return {
    async start(name) {
      const startedMs = Date.now();
      started += 1;
      void workflow.invoke(name).then(
        () => outcomes.push({ startedMs, finishedMs: Date.now() }),
        () => outcomes.push({ startedMs }),
      );
    },
    isIdle: async () => outcomes.length === started,
    close: async () => outcomes,
  };
}
