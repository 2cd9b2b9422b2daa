import type { LanguageModelV3 } from '@ai-sdk/provider';
import type { ProviderType } from '../../settings/settings.ts';

export interface Connection {
  baseURL?: string;
  /** Empty for a server that takes none, which keeps the SDK from reading one from the environment. */
  apiKey: string;
  fetch: typeof fetch;
}

type Client = (name: string, connection: Connection) => LanguageModelV3;

/** OpenAI serves these only through its Responses API. The rest use chat completions, which proxies speak too. */
const RESPONSES_ONLY = /-pro\b|codex|deep-research|computer-use/;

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
      createOpenAICompatible({ name: 'compatible', baseURL, includeUsage: true, ...rest }),
    );
  },
};

function clientOf(create: (connection: Connection) => (name: string) => LanguageModelV3): Client {
  return (name, connection) => create(connection)(name);
}
