import type { PriceCalculation, TieredPrices } from '@pydantic/genai-prices';
import type { ModelFacts } from '@reweave/engine';
import type { Settings } from '../../settings/settings.ts';
import { splitModelId } from '../model-id.ts';
import { isCloudModel, isOllama } from '../ollama.ts';

export interface Tokens {
  /** Includes those read from the cache and those written to it. */
  input: number;
  cached?: number;
  cacheWritten?: number;
  /** Includes reasoning. */
  output: number;
}

/** From the list that ships inside the package: nothing is fetched. A compatible server is known only by its address. */
async function listPrice(id: string, settings: Settings, tokens: Tokens): Promise<PriceCalculation | null> {
  const { provider, name } = splitModelId(id);
  const host = settings.providers.get(provider);
  if (!host) return null;
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const seller =
    (host.baseUrl && findProvider({ providerApiUrl: host.baseUrl })) ||
    (host.type !== 'openai-compatible' && findProvider({ providerId: host.type }));
  if (!seller) return null;
  const cached = Math.min(tokens.cached ?? 0, tokens.input);
  const usage = {
    input_tokens: tokens.input,
    cache_read_tokens: cached,
    cache_write_tokens: Math.min(tokens.cacheWritten ?? 0, tokens.input - cached),
    output_tokens: tokens.output,
  };
  return calcPrice(usage, name, { providerId: seller.id });
}

function baseRate(price: number | TieredPrices | undefined): number {
  return typeof price === 'object' ? price.base : (price ?? 0);
}

/** What the settings state, or $0 for a model that the user's own Ollama runs. */
function ownRates(id: string, settings: Settings): ModelFacts['usdPerMillion'] {
  const { provider, name } = splitModelId(id);
  const host = settings.providers.get(provider);
  const isFree = host && isOllama(host) && !isCloudModel(name);
  return settings.models.get(id)?.usdPerMillion ?? (isFree ? { input: 0, output: 0 } : undefined);
}

export async function ratesOf(id: string, settings: Settings): Promise<ModelFacts['usdPerMillion']> {
  const own = ownRates(id, settings);
  if (own) return own;
  const price = (await listPrice(id, settings, { input: 0, output: 0 }))?.model_price;
  return price && { input: baseRate(price.input_mtok), output: baseRate(price.output_mtok) };
}

/** In US dollars, with the list's rates for the cache and for very long prompts. Absent for a model with no price. */
export async function costOf(id: string, settings: Settings, tokens: Tokens): Promise<number | undefined> {
  const own = ownRates(id, settings);
  if (own) return (tokens.input * own.input + tokens.output * own.output) / 1e6;
  return (await listPrice(id, settings, tokens))?.total_price;
}
