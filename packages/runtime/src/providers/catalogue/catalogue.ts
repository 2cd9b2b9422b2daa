import type { ModelFacts } from '@reweave/engine';
import type { ProviderSettings, Settings } from '../../settings/settings.ts';
import { splitModelId } from '../model-id.ts';
import { familyOf, thinksInSilence, tierOf } from './names.ts';
import { ratesOf } from './prices.ts';

export interface Patience {
  hedgeMs: number | false;
  timeoutMs: number;
}

const USUAL: Patience = { hedgeMs: 8_000, timeoutMs: 30_000 };
const FOR_SILENT_THINKERS: Patience = { hedgeMs: 60_000, timeoutMs: 300_000 };

/** What the settings say of a model, over what the built-in catalogue knows. */
export async function modelFacts(id: string, settings: Settings): Promise<ModelFacts> {
  const { name } = splitModelId(id);
  const { family = familyOf(name), tier = tierOf(name) } = settings.models.get(id) ?? {};
  const usdPerMillion = await ratesOf(id, settings);
  return { id, family, tier, ...(usdPerMillion && { usdPerMillion }) };
}

export function patienceFor(name: string, provider: ProviderSettings): Patience {
  const defaults = thinksInSilence(name) ? FOR_SILENT_THINKERS : USUAL;
  return { hedgeMs: provider.hedgeMs ?? defaults.hedgeMs, timeoutMs: provider.timeoutMs ?? defaults.timeoutMs };
}
