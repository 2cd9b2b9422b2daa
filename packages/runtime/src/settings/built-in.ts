import { VENDORS, type Vendor } from '../providers/catalogue/vendors.ts';
import { splitModelId } from '../providers/model-id.ts';
import type { Settings } from './settings.ts';

/** Where each provider's key is usually kept. The first variable that is set is used. */
export const USUAL_KEYS: Record<Vendor, string[]> = {
  anthropic: ['ANTHROPIC_API_KEY'],
  openai: ['OPENAI_API_KEY'],
  google: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  deepseek: ['DEEPSEEK_API_KEY'],
  groq: ['GROQ_API_KEY'],
};

const USUAL_MODELS = Object.entries(VENDORS).map(([vendor, { usual }]) => `${vendor}/${usual}`);

/** The variable that must be set before this model can be called, if it is not. */
export function missingKeyOf(model: string, { providers, env }: Settings): string | undefined {
  const variable = providers.get(splitModelId(model).provider)?.apiKeyEnv;
  return variable === undefined || env[variable]?.trim() ? undefined : variable;
}

/** The chain for a node that names no models: `fallback`, or else a model of each provider whose key is set. */
export function defaultChain(settings: Settings): string[] {
  if (settings.fallback.length > 0) return settings.fallback;
  return USUAL_MODELS.filter((model) => missingKeyOf(model, settings) === undefined);
}
