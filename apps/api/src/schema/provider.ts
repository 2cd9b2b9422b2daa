import { breakerRef } from '@reweave/engine';
import type { ProviderSettings } from '@reweave/runtime';
import { breakerStateOf, statedWaitOf } from '../breaker-rows.ts';
import { SCOPED } from '../guards/scoping.ts';
import { builder } from './builder.ts';
import { BreakerState } from './enums.ts';

function withoutCredentials(baseUrl: string | undefined): string | undefined {
  const url = URL.parse(baseUrl ?? '');
  return url ? url.origin + url.pathname : undefined;
}

const Provider = builder.objectRef<ProviderSettings>('Provider').implement({
  description: 'A source of models.',
  fields: (t) => ({
    name: t.exposeString('name', { description: 'What comes before the `/` in a model.' }),
    type: t.exposeString('type', { description: 'The protocol that it speaks, such as `openai-compatible`.' }),
    baseUrl: t.string({
      nullable: true,
      description: 'Its address, without user name or query. Null for the usual one.',
      resolve: ({ baseUrl }) => withoutCredentials(baseUrl),
    }),
    apiKeyEnv: t.exposeString('apiKeyEnv', { nullable: true, description: 'The variable that holds its key.' }),
    ready: t.boolean({
      description: 'It needs no key, or its key is set.',
      resolve: ({ apiKeyEnv }, _, { settings }) => !apiKeyEnv || Boolean(settings.env[apiKeyEnv]),
    }),
    simulated: t.exposeBoolean('simulated', { description: 'Its answers come from a simulator, not from a model.' }),
    waitUntil: t.field({
      type: 'DateTime',
      nullable: true,
      description: 'The end of a wait that it asked for, while it lasts.',
      resolve: async ({ name }, _, { loaders }) =>
        statedWaitOf(await loaders.breaker.load(breakerRef('PROVIDER', name).id)),
    }),
    state: t.field({
      type: BreakerState,
      description: "Its breaker's state.",
      resolve: async ({ name }, _, { loaders }) => {
        const breaker = await loaders.breaker.load(breakerRef('PROVIDER', name).id);
        return breaker ? breakerStateOf(breaker) : 'CLOSED';
      },
    }),
  }),
});

builder.queryField('providers', (t) =>
  t.field({
    extensions: SCOPED,
    type: [Provider],
    description: 'Those in the settings, and the built-in ones.',
    resolve: (_, __, { settings }) => [...settings.providers.values()],
  }),
);
