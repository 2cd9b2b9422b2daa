import type { Breakers } from '../breakers/breakers.ts';
import type { Settings } from '../settings/settings.ts';
import { Attachments } from './attachments.ts';
import { FallbackChainExhaustedError, ProviderFallbackChain } from './chain/fallback-chain.ts';
import { splitModelId } from './model-id.ts';
import { modelRoute, type Shared, STOPPED } from './model-route.ts';
import type { Models } from './models.ts';
import { Quirks } from './quirks.ts';
import { CLIENTS } from './sdk/clients.ts';
import { ServerQueue } from './sdk/server-queue.ts';
import { Windows } from './windows.ts';

export function createModels(
  settings: Settings,
  breakers: Pick<Breakers, 'admit'>,
  paces?: Pick<Shared, 'pacer' | 'routes'>,
): Models {
  const chain = new ProviderFallbackChain(breakers);
  const queues = new Map<string, ServerQueue>();
  const queueOf = (provider: string): ServerQueue => {
    const queue = queues.get(provider) ?? new ServerQueue();
    queues.set(provider, queue);
    return queue;
  };
  const shared: Shared = { settings, quirks: new Quirks(), windows: new Windows(), queueOf, ...paces };
  return {
    async ask(request, caller) {
      // Loading a provider's package takes about 100 ms, which would otherwise delay the first failover to it.
      const providers = request.models.flatMap((model) => settings.providers.get(splitModelId(model).provider) ?? []);
      await Promise.allSettled(providers.map(({ type }) => CLIENTS[type]()));
      const attachments = new Attachments(request, caller);
      const routes = request.models.map((model) => modelRoute(model, { request, caller, attachments }, shared));
      try {
        return (await chain.tryProviders(routes, { signal: caller.signal })).value;
      } catch (error) {
        return { failure: error instanceof FallbackChainExhaustedError ? error.failure : STOPPED };
      }
    },
  };
}
