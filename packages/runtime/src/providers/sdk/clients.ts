import type { LanguageModelV3 } from '@ai-sdk/provider';
import type { ProviderType } from '../../settings/settings.ts';

export interface Connection {
  baseURL?: string;
  /** Empty for a server that takes none, which keeps the SDK from reading one from the environment. */
  apiKey: string;
  fetch: typeof fetch;
}

/** OpenAI serves these only through its Responses API. The rest use chat completions, which proxies speak too. */
const RESPONSES_ONLY = /-pro\b|codex|deep-research|computer-use/;

/** The AI SDK's models, used directly: its higher layer would add retries, a default gateway and printed warnings. */
export const CLIENTS: Record<ProviderType, (name: string, connection: Connection) => Promise<LanguageModelV3>> = {
  async openai(name, connection) {
    const openai = (await import('@ai-sdk/openai')).createOpenAI(connection);
    return RESPONSES_ONLY.test(name) ? openai.responses(name) : openai.chat(name);
  },
  anthropic: async (name, connection) => (await import('@ai-sdk/anthropic')).createAnthropic(connection)(name),
  google: async (name, connection) => (await import('@ai-sdk/google')).createGoogleGenerativeAI(connection)(name),
  deepseek: async (name, connection) => (await import('@ai-sdk/deepseek')).createDeepSeek(connection)(name),
  groq: async (name, connection) => (await import('@ai-sdk/groq')).createGroq(connection)(name),
  async 'openai-compatible'(name, { baseURL = '', ...connection }) {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    return createOpenAICompatible({ name: 'compatible', baseURL, includeUsage: true, ...connection })(name);
  },
};
