import type { FieldPath, Problems } from '../files/problems.ts';
import { quote, suggest } from '../files/wording.ts';
import { splitModelId } from '../providers/model-id.ts';
import { OLLAMA, ollamaUrl } from '../providers/ollama.ts';
import { USUAL_KEYS } from './built-in.ts';
import { PROVIDER_TYPES, type ProviderSettings, type ProviderType, type Settings } from './settings.ts';
import type { ProviderEntry } from './settings-file.ts';

/** The built-in providers, and those of the file over them. */
export function resolveProviders(
  entries: Record<string, ProviderEntry>,
  env: Settings['env'],
  problems: Problems,
): Settings['providers'] {
  const builtIn = [...Object.keys(USUAL_KEYS), OLLAMA].map((name): [string, ProviderEntry] => [name, {}]);
  const resolve = ([name, entry]: [string, ProviderEntry]): [string, ProviderSettings] => {
    const type = entry.type ?? PROVIDER_TYPES.find((known) => known === name) ?? 'openai-compatible';
    if (/[/\s]/.test(name)) problems.add(['providers', name], "A provider's name may hold no / and no space.");
    const baseUrl = entry.baseUrl ?? (name === OLLAMA ? ollamaUrl(env) : undefined);
    if (type === 'openai-compatible' && !baseUrl) {
      const hint = entry.type ? '' : ` Or give it a type: ${Object.keys(USUAL_KEYS).join(', ')}.`;
      problems.add(['providers', name], `An openai-compatible provider needs a baseUrl.${hint}`);
    }
    const { stream = true, concurrency = 16, simulated = false, timeout: timeoutMs, hedge: hedgeMs } = entry;
    const apiKeyEnv = entry.apiKeyEnv ?? usualKey(name, type, baseUrl, env);
    return [
      name,
      { name, type, baseUrl, apiKeyEnv, stream, timeoutMs, hedgeMs, concurrency, rate: entry.rate, simulated },
    ];
  };
  return new Map([...builtIn, ...Object.entries(entries)].map(resolve));
}

/** A vendor's key goes to another address only for the provider that bears the vendor's name, as with a proxy. */
function usualKey(
  name: string,
  type: ProviderType,
  baseUrl: string | undefined,
  env: Settings['env'],
): string | undefined {
  if (type === 'openai-compatible' || (baseUrl && name !== type)) return undefined;
  const variables = USUAL_KEYS[type];
  return variables.find((variable) => env[variable]) ?? (baseUrl ? undefined : variables[0]);
}

/** Whether the model's provider exists. If it does not, that is added to the problems. */
export function checkProvider(
  model: string,
  path: FieldPath,
  providers: Settings['providers'],
  problems: Problems,
): boolean {
  const name = splitModelId(model).provider;
  if (providers.has(name) && model.includes('/')) return true;
  if (name === '' || !model.includes('/')) problems.add(path, 'Write a model as provider/model.');
  else
    problems.add(
      path,
      () =>
        `Unknown provider ${quote(name)}.${suggest(name, providers.keys())} Providers are declared in reweave.yaml.`,
    );
  return false;
}
