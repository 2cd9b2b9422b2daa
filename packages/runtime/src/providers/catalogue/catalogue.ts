import type { ModelFacts } from '@reweave/engine';
import type { ProviderSettings, Settings } from '../../settings/settings.ts';
import { splitModelId } from '../model-id.ts';
import { isOllama } from '../ollama.ts';
import { familyOf, thinksInSilence, tierOf } from './names.ts';
import { ratesOf } from './prices.ts';
import { VENDORS, type Vendor } from './vendors.ts';

export interface ModelTimeouts {
  hedgeMs: number | false;
  timeoutMs: number;
}

const USUAL: ModelTimeouts = { hedgeMs: 8_000, timeoutMs: 30_000 };
const LONG: ModelTimeouts = { hedgeMs: 60_000, timeoutMs: 300_000 };

/** What the settings say of a model, over what the built-in catalogue knows. */
export async function modelFacts(id: string, settings: Settings): Promise<ModelFacts> {
  const { name } = splitModelId(id);
  const { family = familyOf(name), tier = tierOf(name) } = settings.models.get(id) ?? {};
  const usdPerMillion = await ratesOf(id, settings);
  return { id, family, tier, ...(usdPerMillion && { usdPerMillion }) };
}

/** Ollama is silent while it loads a model and reads the prompt, which can take minutes on a processor. */
export function patienceFor(name: string, provider: ProviderSettings): ModelTimeouts {
  const defaults = thinksInSilence(name) || isOllama(provider) ? LONG : USUAL;
  return { hedgeMs: provider.hedgeMs ?? defaults.hedgeMs, timeoutMs: provider.timeoutMs ?? defaults.timeoutMs };
}

/** Absent behind a `baseUrl`: other hosts have their own names and their own dates of retirement. */
function vendorOf(id: string, { providers }: Settings): Vendor | undefined {
  const provider = providers.get(splitModelId(id).provider);
  return provider && !provider.baseUrl && provider.type !== 'openai-compatible' ? provider.type : undefined;
}

/** If its vendor has retired the model, a message that says so and names another. */
export function retirementOf(id: string, settings: Settings): string | undefined {
  const vendor = vendorOf(id, settings);
  const { provider, name } = splitModelId(id);
  if (!vendor || !VENDORS[vendor].retired.test(name)) return undefined;
  const successor = VENDORS[vendor][tierOf(name) === 1 ? 'small' : 'usual'];
  return `The model ${id} is retired. Use another, such as ${provider}/${successor}.`;
}

/** Whether a vendor is asked for a model that neither the price list, its SDK nor the settings know. */
export function isUnknown({ id, usdPerMillion }: ModelFacts, settings: Settings): boolean {
  const vendor = vendorOf(id, settings);
  if (!vendor || usdPerMillion || settings.models.has(id) || retirementOf(id, settings)) return false;
  return !VENDORS[vendor].unpriced.includes(splitModelId(id).name);
}
