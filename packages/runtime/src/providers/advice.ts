import type { Failure } from '@reweave/engine';
import { isOllama } from './ollama.ts';
import type { Target } from './sdk/call-model.ts';

/** What to change, for a failure that a provider's set-up can explain. */
export function adviceOn({ kind, message }: Failure, { provider, name }: Target): string | undefined {
  const setting = (field: string): string => `providers.${provider.name}.${field} in reweave.yaml`;
  const onOllama = isOllama(provider);
  switch (kind) {
    case 'NETWORK':
      if (!provider.baseUrl || !/ECONNREFUSED|ENOTFOUND/.test(message)) return undefined;
      return onOllama
        ? `Start Ollama with \`ollama serve\`, or give its address as ${setting('baseUrl')}.`
        : `Start the server, or correct ${setting('baseUrl')}.`;
    case 'TIMEOUT':
      return provider.baseUrl && `If the server is only slow, raise ${setting('timeout')}.`;
    case 'OVERLOADED':
      return /loading/i.test(message)
        ? 'The server is still starting. Try again once its model has loaded.'
        : undefined;
    case 'AUTH':
      return provider.apiKeyEnv
        ? `Check the key in ${provider.apiKeyEnv}.`
        : `No key was sent. Name the variable that holds it as ${setting('apiKeyEnv')}.`;
    case 'MODEL_UNAVAILABLE':
      if (/memory|load/i.test(message)) return undefined;
      if (onOllama && /model/i.test(message))
        return `Get it with \`ollama pull ${name}\`, or name one from \`ollama list\`.`;
      return `Check the model's name${provider.baseUrl ? `, and ${setting('baseUrl')}, which usually ends in /v1` : ''}.`;
    default:
      return undefined;
  }
}
