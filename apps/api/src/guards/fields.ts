import { type GraphQLField, type GraphQLSchema, isObjectType } from 'graphql';
import type { ApiContext } from '../context.ts';

/** Every field of every object type. */
export function objectFieldsOf(schema: GraphQLSchema): GraphQLField<unknown, ApiContext>[] {
  return Object.values(schema.getTypeMap()).flatMap((type) =>
    isObjectType(type) ? Object.values(type.getFields()) : [],
  );
}
