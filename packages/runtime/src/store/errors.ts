import { ReweaveError } from '@reweave/engine';
import type { PrismaClient } from './generated/sqlite/client.ts';

export function unavailable(message: string, cause?: unknown): ReweaveError {
  return new ReweaveError('UNAVAILABLE', message, { cause });
}

/** It is `UNAVAILABLE` to a client, but no wait mends it. */
export class CorruptDatabase extends ReweaveError {
  constructor(message: string, cause: unknown) {
    super('UNAVAILABLE', message, { cause });
  }
}

/** Whether trying again later may help. */
export function isUnavailable(error: unknown): boolean {
  return error instanceof ReweaveError && error.code === 'UNAVAILABLE' && !(error instanceof CorruptDatabase);
}

/** Prisma rewrites an error that has a `code`, so one that is meant for users crosses it in this. */
class Carried extends Error {}

/** For what a driver gives Prisma. */
export function carry(error: unknown): never {
  throw error instanceof ReweaveError ? new Carried(String(error), { cause: error }) : error;
}

function uncarry(error: unknown): never {
  throw error instanceof Carried ? error.cause : error;
}

/** Rejects with the errors that its driver has carried. */
export function withClearErrors(prisma: PrismaClient): PrismaClient {
  const inner = prisma.$extends({ query: { $allOperations: ({ query, args }) => query(args).catch(uncarry) } });
  const $transaction = (...args: Parameters<typeof inner.$transaction>): Promise<unknown> =>
    inner.$transaction(...args).catch(uncarry);
  return inner.$extends({ client: { $transaction } }) as unknown as PrismaClient;
}
