import { ReweaveError } from '@reweave/engine';
import type { Catalog, Runtime, Viewer } from '@reweave/runtime';
import { graphql } from 'graphql';
import { createContext } from './context.ts';
import { createSchema } from './schema/index.ts';
import { openTenantServices } from './tenant.ts';

/** Runs a query or a mutation, and resolves with its `data`. */
export type Execute = <Data>(query: string, variables?: object) => Promise<Data>;

interface InProcessApi {
  execute: Execute;
  close(): Promise<void>;
}

function adminNamed(name: string): Viewer {
  const never = { expiresAt: null, lastUsedAt: null, revokedAt: null, endsAt: Infinity };
  const created = { createdAt: new Date().toISOString(), createdBy: name };
  return {
    id: name,
    name,
    kind: 'TOKEN',
    role: 'ADMIN',
    workflows: null,
    groups: [],
    person: null,
    ...created,
    ...never,
  };
}

/** The API with no server and no token, for a command that can open the data anyway. The audit trail credits `name`. */
export function openInProcess(runtime: Runtime, catalog: Catalog, name: string): InProcessApi {
  const schema = createSchema();
  const tenant = openTenantServices(runtime, catalog);
  const caller = { viewer: adminNamed(name), tenant };
  const client = { signal: new AbortController().signal, onOverflow() {} };
  return {
    async execute<Data>(source: string, variables = {}): Promise<Data> {
      const contextValue = createContext({ settings: runtime.settings, catalog }, caller, client);
      const { data, errors: [error] = [] } = await graphql({ schema, source, contextValue, variableValues: variables });
      if (!error) return data as Data;
      throw error.path ? (error.originalError ?? error) : new ReweaveError('BAD_USER_INPUT', error.message);
    },
    close: () => tenant.deadLetters.close(),
  };
}
