// Which changes a node's evidence is enough for, and what each would save.
import { ownerIdOf } from '@reweave/engine';
import type { Evidence, Sample } from './evidence.ts';
import { SUGGESTION_KINDS, type SuggestionKind } from './kind-names.ts';
import { KINDS, type Proposal } from './kinds.ts';

/** Of one run, as a mean over those that the node ran in. */
export interface Saving {
  tries: number;
  usd: number;
}

export interface Finding extends Omit<Proposal, 'needed'> {
  kind: SuggestionKind;
  evidence: string;
  runIds: string[];
  saving: Saving;
}

const sum = (numbers: Iterable<number>): number => [...numbers].reduce((total, number) => total + number, 0);

/** All that its instance spent before the try that passed. */
function wasteOf({ instance: { attempts }, count }: Sample): Saving {
  const wasted = attempts.slice(
    0,
    Math.max(
      attempts.findLastIndex(({ purpose }) => purpose === 'ACTION'),
      0,
    ),
  );
  const tries = Math.max(wasted.filter(({ purpose }) => purpose === 'ACTION').length, 1);
  return { tries: count * tries, usd: count * sum(wasted.map(({ usage }) => usage?.usd ?? 0)) };
}

function savingOf(samples: Sample[], runs: number): Saving {
  const wastes = samples.map(wasteOf);
  const mean = (key: keyof Saving): number => Number((sum(wastes.map((waste) => waste[key])) / runs).toPrecision(2));
  return { tries: mean('tries'), usd: mean('usd') };
}

/** Two repairs of one instance may speak for the same change. */
function oncePerInstance(samples: Sample[]): Sample[] {
  return [...new Map(samples.map((sample) => [`${sample.runId} ${sample.instance.spec.id}`, sample])).values()];
}

export function* findingsOf(evidence: Evidence): Generator<Finding> {
  const { written, instances } = evidence;
  const [runs, total] = [instances.size, sum(instances.values())];
  for (const kind of SUGGESTION_KINDS) {
    const { about, propose, fewestRuns, needsMajority } = KINDS[kind];
    for (const subject of new Set(evidence.samples.flatMap((sample) => about(sample, written) ?? []))) {
      const samples = oncePerInstance(evidence.samples.filter((sample) => about(sample, written) === subject));
      const runIds = [...new Set(samples.map(({ runId }) => runId))];
      const own = samples.filter(({ instance: { spec } }) => ownerIdOf(spec.id) === spec.id);
      const times = Math.min(sum(own.map(({ count }) => count)), total);
      if (runIds.length < fewestRuns || (needsMajority && times <= total / 2)) continue;
      const proposal = propose(subject, samples as [Sample, ...Sample[]], evidence);
      if (!proposal) continue;
      const { needed, ...change } = proposal;
      const items = total > runs ? `, for ${times} of its ${total} items` : '';
      const sentence = `Needed ${needed} in ${runIds.length} of ${runs} runs${items}.`;
      yield { ...change, kind, evidence: sentence, runIds, saving: savingOf(samples, runs) };
    }
  }
}
