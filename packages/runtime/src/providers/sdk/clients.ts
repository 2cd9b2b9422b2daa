import type { OpenAICompatibleProviderSettings } from '@ai-sdk/openai-compatible';
import type { LanguageModelV3 } from '@ai-sdk/provider';
import type { ProviderType } from '../../settings/settings.ts';
import type { Target } from './call-model.ts';

export interface Endpoint {
  baseURL?: string;
  /** Empty for a server that takes none, which keeps the SDK from reading one from the environment. */
  apiKey: string;
  fetch: typeof fetch;
  /** Whether a compatible server is asked for the usage of a stream. */
  includeUsage: boolean;
}

type Client = (name: string, connection: Endpoint) => LanguageModelV3;

/** OpenAI serves these only through its Responses API. The rest use chat completions, which proxies speak too. */
const RESPONSES_ONLY = /-pro\b|codex|deep-research|computer-use/;

export function usesResponses({ provider, name }: Target): boolean {
  return provider.type === 'openai' && RESPONSES_ONLY.test(name);
}

/** The AI SDK's models, used directly: its higher layer would add retries, a default gateway and printed warnings. */
export const CLIENTS: Record<ProviderType, () => Promise<Client>> = {
  async openai() {
    const { createOpenAI } = await import('@ai-sdk/openai');
    return (name, connection) => createOpenAI(connection)[RESPONSES_ONLY.test(name) ? 'responses' : 'chat'](name);
  },
  anthropic: async () => clientOf((await import('@ai-sdk/anthropic')).createAnthropic),
  google: async () => clientOf((await import('@ai-sdk/google')).createGoogleGenerativeAI),
  deepseek: async () => clientOf((await import('@ai-sdk/deepseek')).createDeepSeek),
  groq: async () => clientOf((await import('@ai-sdk/groq')).createGroq),
  async 'openai-compatible'() {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    return clientOf(({ baseURL = '', ...rest }) =>
      createOpenAICompatible({
        name: 'compatible',
        supportsStructuredOutputs: true,
        ...addressOf(baseURL, rest.apiKey),
        ...rest,
      }),
    );
  },
};

/** Azure's older addresses end in `?api-version=…`, and take the key in a header of their own. */
function addressOf(
  address: string,
  key: string,
): Pick<OpenAICompatibleProviderSettings, 'baseURL' | 'queryParams' | 'headers'> {
  const { origin, pathname, searchParams } = new URL(address);
  if (searchParams.size === 0) return { baseURL: address };
  const headers = key && searchParams.has('api-version') ? { 'api-key': key } : undefined;
  return { baseURL: origin + pathname, queryParams: Object.fromEntries(searchParams), headers };
}

function clientOf(create: (connection: Endpoint) => (name: string) => LanguageModelV3): Client {
  return (name, connection) => create(connection)(name);
}
