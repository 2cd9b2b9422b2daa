import type { PriceCalculation, TieredPrices } from '@pydantic/genai-prices';
import type { ModelFacts } from '@reweave/engine';
import type { Settings } from '../../settings/settings.ts';
import { splitModelId } from '../model-id.ts';

export interface Tokens {
  /** Includes the cached ones. */
  input: number;
  cached?: number;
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
  const usage = {
    input_tokens: tokens.input,
    cache_read_tokens: Math.min(tokens.cached ?? 0, tokens.input),
    output_tokens: tokens.output,
  };
  return calcPrice(usage, name, { providerId: seller.id });
}

function baseRate(price: number | TieredPrices | undefined): number {
  return typeof price === 'object' ? price.base : (price ?? 0);
}

export async function ratesOf(id: string, settings: Settings): Promise<ModelFacts['usdPerMillion']> {
  const stated = settings.models.get(id)?.usdPerMillion;
  if (stated) return stated;
  const price = (await listPrice(id, settings, { input: 0, output: 0 }))?.model_price;
  return price && { input: baseRate(price.input_mtok), output: baseRate(price.output_mtok) };
}

/** In US dollars, with the list's rates for cached and very long prompts. An unpriced model costs 0. */
export async function costOf(id: string, settings: Settings, tokens: Tokens): Promise<number> {
  const stated = settings.models.get(id)?.usdPerMillion;
  if (stated) return (tokens.input * stated.input + tokens.output * stated.output) / 1e6;
  return (await listPrice(id, settings, tokens))?.total_price ?? 0;
}
