import { type BreakerRef, type BreakerState, breakerRef } from '@reweave/engine';
import type { Row } from '@reweave/runtime';
import type { ApiContext } from './context.ts';
import { isOnRoute } from './diversions.ts';

export type BreakerRecord = Pick<Row.Breaker, 'id' | 'scope' | 'name' | 'state' | 'probeAt' | 'consecutiveFailures'> &
  Partial<Row.Breaker>;

/** The end of a cooldown may not have been stored yet. */
export function breakerStateOf({ state, probeAt }: Pick<Row.Breaker, 'state' | 'probeAt'>): BreakerState {
  return state === 'OPEN' && probeAt !== null && probeAt <= Date.now() ? 'HALF_OPEN' : (state as BreakerState);
}

/** The end of a stated wait that is not over yet. */
export function statedWaitOf({ waitUntil }: Partial<Row.Breaker> = {}): number | undefined {
  return waitUntil && waitUntil > Date.now() ? waitUntil : undefined;
}

export function providerBreakers({ settings }: ApiContext): BreakerRef[] {
  return [...settings.providers.keys()].map((name) => breakerRef('PROVIDER', name));
}

function isInUse({ id, name }: BreakerRef, context: ApiContext): boolean {
  const { providers, env } = context.settings;
  const { baseUrl, apiKeyEnv = '' } = providers.get(name) ?? {};
  // The built-in Ollama has an address whether or not anyone runs it.
  return Boolean((baseUrl && name !== 'ollama') || env[apiKeyEnv]) || isOnRoute(id, context);
}

function rankOf(breaker: BreakerRecord): number {
  const state = breakerStateOf(breaker);
  return [state === 'OPEN', state === 'HALF_OPEN', statedWaitOf(breaker) !== undefined, true].indexOf(true);
}

/** Worst first. A provider that is set up or named by a workflow is listed before it has a row. */
export async function listBreakers(context: ApiContext): Promise<BreakerRecord[]> {
  const rows = await context.db.breaker.findMany({ orderBy: [{ consecutiveFailures: 'desc' }, { id: 'asc' }] });
  const uncalled = providerBreakers(context)
    .filter((ref) => !rows.some(({ id }) => id === ref.id) && isInUse(ref, context))
    .map((ref) => ({ ...ref, state: 'CLOSED', probeAt: null, consecutiveFailures: 0 }));
  return [...rows, ...uncalled].sort((a, b) => rankOf(a) - rankOf(b));
}
