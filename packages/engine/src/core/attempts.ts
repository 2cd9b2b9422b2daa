import { callsModels } from '../model/method.ts';
import type { Attempt, Usage } from '../model/records/attempt.ts';
import type { Instance } from './instance.ts';

/** A parked node is probed for as long as an outage lasts, and its row is rewritten each time. */
const KEPT_ATTEMPTS = 100;

export function attemptCount(node: Instance): number {
  return node.attempts.at(-1)?.number ?? 0;
}

export function addAttempt(node: Instance, attempt: Omit<Attempt, 'number'>): void {
  const { attempts, spec } = node;
  const isInner = attempt.model !== undefined && attempt.purpose === 'ACTION' && !callsModels(spec.method.action);
  attempts.push({ number: attemptCount(node) + 1, ...attempt, ...(isInner && { inner: true }) });
  while (attempts.length > KEPT_ATTEMPTS) {
    const oldest = attempts.findIndex(({ finishedAt }) => finishedAt !== undefined);
    if (oldest < 0) return;
    const [dropped] = attempts.splice(oldest, 1);
    if (dropped?.inner && dropped.usage) carryOver(dropped.usage, lastAction(node));
  }
}

/** A function may make more calls than are kept. Its own attempt then bears the cost of the earliest. */
function carryOver(usage: Usage, attempt: Attempt | undefined): void {
  if (!attempt) return;
  const { inputTokens = 0, outputTokens = 0, usd = 0 } = attempt.usage ?? {};
  attempt.usage = {
    ...attempt.usage,
    ...usage,
    inputTokens: inputTokens + usage.inputTokens,
    outputTokens: outputTokens + usage.outputTokens,
    usd: usd + usage.usd,
  };
}

/** The attempt that the node's latest result came from. After a hedge, that need not be the last to have started. */
export function lastAction({ attempts, answeredBy }: Instance): Attempt | undefined {
  const answering = answeredBy === undefined ? undefined : attempts.findLast(({ number }) => number === answeredBy);
  if (answering && !answering.inner) return answering;
  return attempts.findLast(({ purpose, abandoned, inner }) => purpose === 'ACTION' && !abandoned && !inner);
}
