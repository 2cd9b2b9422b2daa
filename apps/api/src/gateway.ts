import type { IdentityProvider } from '@reweave/runtime';
import type { GraphQLSchema } from 'graphql';
import type { Logger } from 'pino';
import type { Project } from './context.ts';
import type { ErrorFormatter } from './guards/errors.ts';
import type { RateLimit } from './guards/rate-limit.ts';
import type { Tenants } from './tenants.ts';

/** What the HTTP routes and the WebSocket server share. */
export interface Gateway {
  project: Project;
  tenants: Tenants;
  /** Present if the settings have `oidc`. */
  identityProvider?: IdentityProvider;
  schema: GraphQLSchema;
  rateLimit: RateLimit;
  formatError: ErrorFormatter;
  log: Logger;
  /** Aborted when the server begins to close. */
  closing: AbortSignal;
}
