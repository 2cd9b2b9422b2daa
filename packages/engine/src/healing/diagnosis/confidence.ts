import type { Accuracy } from '../../model/diagnosis.ts';
import { type Failure, isRejection } from '../../model/failure.ts';
import { isJsonObject, type Json } from '../../model/json.ts';

export const CONFIDENT_ABOVE = 0.8;
const MIN_RECORDED_OUTPUTS = 5;
const FAR_BELOW = 0.3;

export function confidenceOf(output: Json | undefined): number | undefined {
  const confidence = isJsonObject(output) ? output.confidence : undefined;
  return typeof confidence === 'number' && confidence >= 0 && confidence <= 1 ? confidence : undefined;
}

export function isConfident(output: Json | undefined): boolean {
  return (confidenceOf(output) ?? 0) > CONFIDENT_ABOVE;
}

/** A sentence, if the output is confident and its skill's record is far below that confidence. */
export function overconfidence(output: Json | undefined, accuracy: Accuracy | undefined): string | undefined {
  if (!isConfident(output) || !accuracy || accuracy.outputs < MIN_RECORDED_OUTPUTS) return undefined;
  const confidence = confidenceOf(output) ?? 0;
  const right = accuracy.outputs - accuracy.wrong;
  if (confidence - right / accuracy.outputs < FAR_BELOW) return undefined;
  return `It claims a confidence of ${confidence}, but only ${right} of its last ${accuracy.outputs} confident outputs held up.`;
}

/** Whether a wrong input could have caused the failure, as it could not an outage or a rate limit. */
export function pointsUpstream(failure: Failure): boolean {
  if (failure.needsPerson) return false;
  return isRejection(failure) || (failure.kind === 'ACTION_FAILED' && !failure.didNothing);
}
