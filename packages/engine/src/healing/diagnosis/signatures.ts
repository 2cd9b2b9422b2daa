import { isDone, nodeNamed, prerequisitesOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { jobOf } from '../../core/job.ts';
import type { RunState } from '../../core/state.ts';
import type { DecompositionFault, Signature } from '../../model/diagnosis.ts';
import { type Failure, isTooBig } from '../../model/failure.ts';
import { ownerIdOf } from '../../model/ids.ts';
import type { Setback } from '../../model/records/climb.ts';
import { reaches } from '../../model/traverse.ts';
import { named } from '../../model/words.ts';

const EXPLOSION_AT = 3;

export interface Symptoms {
  state: RunState;
  node: Instance;
  failure: Failure;
  /** Of this node in this run, the present one last. */
  setbacks: Setback[];
}

export interface StructuralFinding {
  decomposition: DecompositionFault;
  signature?: Signature;
  evidence: string;
}

/** Whether `id` waits for the node, which has no output yet. Nothing that is done can, so the search stops there. */
export function waitsFor(state: RunState, id: string, { spec }: Instance): boolean {
  return reaches(id, spec.id, (other) => (isDone(state.nodes.get(other)) ? [] : prerequisitesOf(state, other)));
}

function semanticGap({ state, node, failure }: Symptoms): StructuralFinding | undefined {
  const { blockedOn } = failure;
  const gap = (decomposition: DecompositionFault, evidence: string): StructuralFinding => ({
    decomposition,
    signature: 'SEMANTIC_GAP',
    evidence,
  });
  if (failure.unbuildable) return gap('EDGE', 'What it is given does not fit what its templates ask for.');
  if (blockedOn === undefined) return undefined;
  const lacks = `It reports that it lacks ${named(blockedOn)}`;
  const lacking = nodeNamed(state, node, blockedOn);
  if (lacking?.spec.id === ownerIdOf(node.spec.id) || Object.hasOwn(jobOf(state, node).needs, blockedOn))
    return gap('NODE', `${lacks}, which it already has.`);
  if (!lacking || lacking.origin === 'repair') return gap('NODE', `${lacks}, which no node provides.`);
  if (waitsFor(state, lacking.spec.id, node))
    return gap('TOPOLOGY', `${lacks}, which in turn waits for it: a deadlock.`);
  return gap('EDGE', `${lacks}, and no edge brings it that output.`);
}

function granularityMismatch({ failure, setbacks }: Symptoms): StructuralFinding | undefined {
  const found = { decomposition: 'NODE', signature: 'GRANULARITY_MISMATCH' } as const;
  if (isTooBig(failure)) return { ...found, evidence: 'Its input or its answer is more than it can handle at once.' };
  const timedOut = setbacks.filter(({ kind }) => kind === 'TIMEOUT' || kind === 'OUTCOME_UNKNOWN');
  const isProvidersFault = failure.countedAgainst === 'PROVIDER' || failure.countedAgainst === 'MODEL';
  if (timedOut.length < 2 || timedOut.at(-1) !== setbacks.at(-1) || isProvidersFault) return undefined;
  if ((failure.splitSize ?? 0) < 2) return undefined;
  return { ...found, evidence: `It keeps running out of time on an input of size ${failure.splitSize}.` };
}

function methodExplosion({ setbacks }: Symptoms): StructuralFinding | undefined {
  const ran = setbacks.filter(({ kind }) => kind !== 'CIRCUIT_OPEN');
  const lastWays = new Map(ran.map(({ approach, way }) => [approach, way]));
  if (new Set(lastWays.values()).size < EXPLOSION_AT) return undefined;
  return {
    decomposition: 'META',
    signature: 'METHOD_EXPLOSION',
    evidence: `${named([...lastWays.keys()])} each failed in another way, so the task itself may be wrong.`,
  };
}

export function structureOf(symptoms: Symptoms): StructuralFinding | undefined {
  return semanticGap(symptoms) ?? granularityMismatch(symptoms) ?? methodExplosion(symptoms);
}
