import { randomUUID } from 'node:crypto';
import { sep } from 'node:path';
import { ReweaveError } from '@reweave/engine';
import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import type { Logger } from 'pino';

const MESSAGE_LENGTH = 4000;

export type ErrorFormatter = (error: unknown) => GraphQLFormattedError;

function rootCause(error: unknown): unknown {
  return error instanceof GraphQLError && error.originalError ? rootCause(error.originalError) : error;
}

/** The code of an error whose message was written for the client. */
function publicCode(error: unknown): string | undefined {
  const cause = rootCause(error);
  if (cause instanceof ReweaveError) return cause.code === 'UNAVAILABLE' ? undefined : cause.code;
  // One with no path is about the request itself: its syntax, its fields or its variables.
  return cause instanceof GraphQLError && !(error as GraphQLError).path ? 'BAD_USER_INPUT' : undefined;
}

/** Any other error goes to the log, and the client gets only a reference to it. */
export function errorFormatter(log: Logger, projectDirectory: string): ErrorFormatter {
  return (error) => {
    const place = error instanceof GraphQLError ? { locations: error.locations, path: error.path } : {};
    const code = publicCode(error);
    if (code) {
      const message = (error as Error).message.slice(0, MESSAGE_LENGTH).replaceAll(projectDirectory + sep, '');
      return { message, ...place, extensions: { code } };
    }
    const [cause, reference] = [rootCause(error), randomUUID()];
    log.error({ err: cause, reference, path: place.path }, 'A request failed');
    const [hidden, advice] =
      cause instanceof ReweaveError
        ? ['UNAVAILABLE', 'The server cannot do this now. Try again.']
        : ['INTERNAL_SERVER_ERROR', 'The server failed.'];
    return {
      message: `${advice} Its log has the cause, under ${reference}.`,
      ...place,
      extensions: { code: hidden, reference },
    };
  };
}
