import type { Budget, ModelFacts, Policy } from '@reweave/engine';
import type { FieldPath } from '../files/problems.ts';
import { quote } from '../files/wording.ts';
import { isUnknown, modelFacts } from '../providers/catalogue/catalogue.ts';
import type { Reading } from './reading.ts';

/** What a run keeps of the settings, with the facts of every model that it may call. */
export async function buildPolicy(budget: Budget, reading: Reading): Promise<Policy> {
  const { settings } = reading;
  const fallback = reading.defaultChain ?? settings.fallback;
  const { reviewers = [], planner, retry } = settings;
  const called = new Set([...reading.models.keys(), ...reviewers, ...planner]);
  const named = await Promise.all(
    [...new Set([...called, ...fallback, ...settings.models.keys()])].map((id) => modelFacts(id, settings)),
  );
  for (const facts of named) if (called.has(facts.id)) checkModel(facts, budget, reading);

  // A repair may reach for any model in the policy, so under a `usd` budget it holds only those that can be charged.
  const models = named.filter(({ usdPerMillion }) => usdPerMillion || budget.usd === undefined);
  return {
    models,
    fallback,
    reviewers,
    planner,
    retry,
    maxNodes: settings.limits.nodes,
    maxBytes: settings.limits.runBytes,
  };
}

function checkModel(facts: ModelFacts, budget: Budget, { settings, models, problems }: Reading): void {
  const { id, usdPerMillion } = facts;
  if (usdPerMillion) return;
  const at: FieldPath | undefined = models.get(id);
  if (at && isUnknown(facts, settings)) {
    problems.add(
      at,
      `Unknown model ${quote(id)}. Check its spelling. If it is new, add "${id}: {}" under models in reweave.yaml.`,
    );
  } else if (budget.usd !== undefined) {
    problems.add(
      ['budget', 'usd'],
      `A usd budget needs the price of ${id}. Give its usdPerMillion under models in reweave.yaml, or budget tokens instead.`,
    );
  }
}
