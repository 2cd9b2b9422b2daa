import { initGraphQLTada } from 'gql.tada';
import type { introspection } from './generated/graphql-env.d.ts';

export const graphql = initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: { DateTime: string; JSON: unknown; ID: string };
}>();

export type { ResultOf, TadaDocumentNode, VariablesOf } from 'gql.tada';

type Types = introspection['types'];

/** The values of one of the schema's enums. */
export type Enum<Name extends keyof Types> = Types[Name] extends { enumValues: infer Values } ? Values : never;
