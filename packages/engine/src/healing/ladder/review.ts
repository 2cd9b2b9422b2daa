import type { Verdict } from '../../model/diagnosis.ts';
import type { Climb } from '../../model/records/climb.ts';
import { named, quoteMessage } from '../../model/words.ts';

/** Whether most reviewers stand by the output. A tie goes to whoever doubted it, and so does silence. */
export function isCleared(verdicts: Verdict[]): boolean {
  return verdicts.filter(({ correct }) => correct).length > verdicts.length / 2;
}

export function describeVerdicts(verdicts: Verdict[]): string[] {
  return verdicts.map(
    ({ model, correct, reason }) =>
      `${named(model)} finds the output ${correct ? 'right' : 'wrong'}: ${quoteMessage(reason)}`,
  );
}

export function reviewEvidence({ verdicts }: Climb): string[] {
  if (!verdicts) return ['No model of another family is configured, so the output was not reviewed.'];
  return verdicts.length > 0 ? describeVerdicts(verdicts) : ['No reviewer gave an answer.'];
}
