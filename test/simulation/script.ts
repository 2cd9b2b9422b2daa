import { definitionIdOf, type Failure, isRepeatable, type Job, type Json } from '@reweave/engine';
import type { World } from './world.ts';

export type Answer = { output: Json } | { failure: Failure };

export const CUT_SHORT: Answer = { failure: { kind: 'OUTCOME_UNKNOWN', message: 'It was cut short.' } };
export const NEVER_STARTED: Answer = {
  failure: { kind: 'ACTION_FAILED', message: 'It never started.', didNothing: true },
};

const ACTION_FAULTS: Failure[] = [
  { kind: 'ACTION_FAILED', message: 'Exit code 1.' },
  { kind: 'OUTCOME_UNKNOWN', message: 'It timed out.' },
  { kind: 'OVERLOADED', message: 'Exit code 75.', didNothing: true },
  { kind: 'RATE_LIMIT', message: 'HTTP 429.', didNothing: true, retryAfterMs: 150 },
  { kind: 'ACTION_FAILED', message: 'Cannot connect.', unreachable: true, didNothing: true },
  { kind: 'ACTION_FAILED', message: 'HTTP 502.', status: 502 },
];

const PROVIDER_FAULTS: Omit<Failure, 'message'>[] = [
  { kind: 'SERVER_ERROR', countedAgainst: 'PROVIDER' },
  { kind: 'NETWORK', countedAgainst: 'PROVIDER' },
  { kind: 'AUTH', countedAgainst: 'PROVIDER' },
  { kind: 'RATE_LIMIT', countedAgainst: 'MODEL', retryAfterMs: 150 },
  { kind: 'EMPTY_OUTPUT' },
];

export function actionFault(world: World): Failure | undefined {
  return world.strikes('action') ? { ...world.random.pick(ACTION_FAULTS) } : undefined;
}

export function providerFault(world: World, model: string): Failure | undefined {
  if (!world.strikes('provider')) return undefined;
  const fault = world.random.pick(PROVIDER_FAULTS);
  const breakerId = { PROVIDER: `provider:${model.split('/')[0]}`, MODEL: `model:${model}` }[fault.countedAgainst];
  return { ...fault, message: `${fault.kind} at ${model}.`, breakerId };
}

/** The failure that the node's own flaw gives this try. */
export function flawIn({ node, needs, attempt, draft, parts }: Job): Failure | undefined {
  const { halvings = 0, blockedOn, blame, broken, refusal, times } = (parts ? undefined : node.with) ?? {};
  const cuts = node.role?.type === 'part' ? node.role.cuts.length : 0;
  if (cuts < halvings) return { kind: 'CONTEXT_OVERFLOW', message: 'Too big.', didNothing: true, splitSize: 4 >> cuts };
  if (blockedOn && !draft && !Object.hasOwn(needs, blockedOn))
    return { kind: 'BLOCKED', message: 'It lacks an input.', blockedOn, didNothing: true };
  if (blame && attempt <= times) return { kind: 'ACTION_FAILED', message: 'Its input is wrong.', blame };
  if (refusal && attempt <= times) return { kind: 'ACTION_FAILED', message: refusal, status: 422, retryable: false };
  if (broken && attempt <= times) return { kind: 'ACTION_FAILED', message: 'It is broken.' };
  return undefined;
}

/** A service that refuses a request is taken to have begun it only where its step has an undo or is a pivot. */
export function tookEffect({ node: { method } }: Job, failure: Failure | undefined): boolean {
  return failure?.status === 422 ? method.undo !== undefined || method.pivot === true : !failure?.didNothing;
}

/** A bad input fails every try at its node. A good run may stumble there once, where that is safe to repeat. */
export function inputFault({ node, attempt }: Job, input): Failure | undefined {
  if (definitionIdOf(node.id) !== input?.at || input.isRejected) return undefined;
  if (!input.isGood) return { kind: 'ACTION_FAILED', message: 'HTTP 404.', status: 404 };
  const stumbles = input.stumbles && attempt === 1 && isRepeatable(node.method);
  return stumbles ? { kind: 'ACTION_FAILED', message: 'Exit code 1.' } : undefined;
}

export function rejectionIn({ node, attempt }: Job, input): Failure | undefined {
  if (input?.isRejected && definitionIdOf(node.id) === input.at)
    return { kind: 'CHECK_FAILED', message: 'It is unfit.' };
  const { rejected, times } = node.with ?? {};
  return rejected && attempt <= times ? { kind: 'CHECK_FAILED', message: 'It is wrong.', topic: 'law' } : undefined;
}
