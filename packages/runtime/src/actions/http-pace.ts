import type { Failure } from '@reweave/engine';
import type { HeaderFields } from '../rates/headers.ts';
import { interrupted } from './failures.ts';
import type { Answer, Step } from './step.ts';

const NO_TURN: Failure = { kind: 'RATE_LIMIT', message: 'It is not its turn.', didNothing: true };
/** No pace brings back an allowance of this kind. They are phrases, as a reply may repeat a path such as `/billing/daily`. */
const SPENT_FOR_LONG = [
  /(?<![/\w-])per[ _-]?(day|month)/i,
  /(daily|monthly)[ _-]?([a-z]+ ){0,2}(limit|quota|allowance|cap\b)/i,
  /(insufficient|out of|no|not enough)[ _-](quota|credit)|credits? (balance|exhausted)|billing (details|limit)/i,
];

/** The answer to a request, and the headers that it came with. */
export type Sent = Answer & { headers?: HeaderFields };

export function isTooFast({ kind, status, retryAfterMs, message }: Failure): boolean {
  if (kind !== 'RATE_LIMIT' || status === undefined) return false;
  // The rest of the message is the whole body, which may state every limit that the service has.
  const [cause = ''] = message.split('\n', 1);
  return retryAfterMs !== undefined || !SPENT_FOR_LONG.some((phrase) => phrase.test(cause));
}

/**
 * Sends at the route's pace. A node's own action does not wait here, where a crash would leave its outcome in doubt: it
 * answers that it is held, and the engine starts it again at its turn. A check or an undo waits, and is sent again.
 */
export async function atPace(
  route: string,
  step: Step,
  signal: AbortSignal,
  send: () => Promise<Sent>,
): Promise<Answer> {
  const { services, assignment, purpose, job } = step;
  const { routes } = services;
  if (!routes) return send();
  const waitsHere = purpose !== 'action';
  const call = waitsHere ? routes.call(route, assignment.workflow.name) : routes.ofStep(route, assignment, job.node.id);
  for (;;) {
    const turn = call.start(waitsHere ? Infinity : 0, signal);
    if (!(await (step.offTheClock?.(turn) ?? turn)))
      return signal.aborted
        ? { failure: interrupted(signal, false) }
        : { failure: NO_TURN, heldBy: { route, wasSent: false } };
    const { headers, ...answer } = await send();
    const failure = 'failure' in answer ? answer.failure : undefined;
    if (!failure || !isTooFast(failure)) call.passed(failure ? undefined : headers);
    else if (call.refused(failure.retryAfterMs)) {
      if (waitsHere) continue;
      return { failure, heldBy: { route, wasSent: true } };
    }
    return answer;
  }
}
