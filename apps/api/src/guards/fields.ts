import { type GraphQLField, type GraphQLSchema, isObjectType } from 'graphql';
import type { Context } from '../context.ts';

/** Every field of every object type. */
export function objectFieldsOf(schema: GraphQLSchema): GraphQLField<unknown, Context>[] {
  return Object.values(schema.getTypeMap()).flatMap((type) =>
    isObjectType(type) ? Object.values(type.getFields()) : [],
  );
}
