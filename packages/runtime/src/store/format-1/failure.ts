import type { Failure } from '@reweave/engine';
import { failureMessage, likeliestCause } from '../../actions/excerpt.ts';
import { causeIn } from '../../actions/http-response.ts';

const ENDING = /^((?:HTTP|Exit code|Killed by) (\w+))(?:\.$|: )/;

/** A failure as it would be reported today. Format 1 had its status or exit code in the message, and named no cause. */
export function asReportedToday(failure: Failure): Failure {
  const [lead, ending, code] = ENDING.exec(failure.message) ?? [];
  if (!lead || !ending) return failure;
  const said = failure.message.slice(lead.length);
  if (ending.startsWith('HTTP'))
    return { ...failure, status: Number(code), message: failureMessage(ending, causeIn(said), {}) };
  const message = failureMessage(ending, likeliestCause(said, ''), {});
  return { ...failure, exitCode: Number(code) || undefined, message };
}
