import { nodeNamed } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import type { Circumstances, CognitiveFault, Diagnosis, SystemFault } from '../../model/diagnosis.ts';
import { FAILURE_RULES, type Failure, isRejection } from '../../model/failure.ts';
import type { Json } from '../../model/json.ts';
import { callsModels } from '../../model/method.ts';
import { named, quoteMessage } from '../../model/words.ts';
import { confidenceOf, isConfident, overconfidence } from './confidence.ts';
import { setbackOf } from './setback.ts';
import { structureOf } from './signatures.ts';
import { temporalPatternOf } from './temporal.ts';

const WHAT_CAME: Record<SystemFault, string> = {
  OMISSION: 'No answer came',
  CRASH: 'An error came',
  CRASH_RECOVERY: 'It was cut off',
  BYZANTINE: 'An answer came, and it is wrong',
};

function cognitiveOf(node: Instance, failure: Failure, output?: Json): [CognitiveFault, string] | undefined {
  if (!isRejection(failure)) return undefined;
  const confidence = confidenceOf(output);
  if (failure.kind === 'CHECK_FAILED' && isConfident(output)) {
    return ['CONFIDENT_INCORRECT', `It gave that answer with a confidence of ${confidence}.`];
  }
  if (confidence === undefined && !callsModels(node.spec.method.action)) return undefined;
  if (failure.topic) return ['KNOWLEDGE_GAP', `It falls short on ${named(failure.topic)}.`];
  return ['REASONING_ERROR', 'Nothing points to a subject that it knows too little of.'];
}

function falseAccusation(state: RunState, node: Instance, { blame = '' }: Failure): string | undefined {
  if (!nodeNamed(state, node, blame)?.upheld) return undefined;
  return `It blames ${named(blame)}, whose output has been upheld: a false positive.`;
}

/** Places a failure on all four dimensions. `output` is the answer that was found wrong, if there was one. */
export function diagnoseFailure(
  state: RunState,
  node: Instance,
  failure: Failure,
  circumstances: Circumstances,
  output?: Json,
): Diagnosis {
  const { system } = FAILURE_RULES[failure.kind];
  const symptoms = {
    state,
    node,
    failure,
    setbacks: [...(node.climb?.setbacks ?? []), setbackOf(state, node, failure)],
  };
  const [cognitive, judgement] = cognitiveOf(node, failure, output) ?? [];
  const [temporal, timing] = temporalPatternOf(symptoms, circumstances);
  const { decomposition = 'NODE', signature, evidence: structure } = structureOf(symptoms) ?? {};
  const came = `${WHAT_CAME[system]}: ${quoteMessage(failure.message)}`;
  const evidence = [
    came,
    falseAccusation(state, node, failure),
    judgement,
    overconfidence(output, circumstances.accuracy),
    structure,
    timing,
  ];
  return {
    system,
    cognitive,
    decomposition,
    temporal,
    signature,
    evidence: evidence.filter((line) => line !== undefined),
  };
}
