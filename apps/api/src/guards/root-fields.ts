import { ReweaveError } from '@reweave/engine';
import type { Role } from '@reweave/runtime';
import {
  defaultFieldResolver,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLInputType,
  type GraphQLSchema,
  getNamedType,
  isInputObjectType,
} from 'graphql';
import type { ApiContext } from '../context.ts';
import { checkScope, filterRecords } from './scoping.ts';

const READERS: Role[] = ['VIEWER', 'OPERATOR', 'ADMIN'];
const WRITERS: Role[] = ['OPERATOR', 'ADMIN'];
const TEXT_LENGTH = 10_000;

type Field = GraphQLField<unknown, ApiContext>;
type Resolver = GraphQLFieldResolver<unknown, ApiContext>;

/** For the `extensions` of a root field whose roles are not the usual ones of its root type. */
export function forRoles(...roles: Role[]): { roles: Role[] } {
  return { roles };
}

/** Names, ids and reasons go into columns, which take neither a NUL nor megabytes. JSON has limits of its own. */
function checkText(name: string, value: unknown, type: GraphQLInputType): void {
  const named = getNamedType(type);
  if (named.name === 'JSON' || value === null || value === undefined) return;
  if (Array.isArray(value)) {
    for (const item of value) checkText(name, item, named);
  } else if (isInputObjectType(named)) {
    for (const field of Object.values(named.getFields()))
      checkText(field.name, Reflect.get(value, field.name), field.type);
  } else if (typeof value === 'string' && value.includes('\0')) {
    throw new ReweaveError('BAD_USER_INPUT', `${name} holds a NUL character. Take it out.`);
  } else if (typeof value === 'string' && value.length > TEXT_LENGTH) {
    throw new ReweaveError('LIMIT_EXCEEDED', `${name} is longer than the limit of ${TEXT_LENGTH} characters.`);
  }
}

function guarded(field: Field, usualRoles: Role[], resolve: Resolver = defaultFieldResolver): Resolver {
  const roles = (field.extensions.roles as Role[] | undefined) ?? usualRoles;
  return (source, args, context, info) => {
    const { role } = context.viewer;
    if (!roles.includes(role)) {
      throw new ReweaveError(
        'FORBIDDEN',
        `${field.name} is for the roles ${roles.join(', ')}, and this token's is ${role}.`,
      );
    }
    for (const { name, type } of field.args) checkText(name, args[name], type);
    if (!context.scope.workflows) return resolve(source, args, context, info);
    return checkScope(field, args, context).then(() => resolve(source, args, context, info));
  };
}

/** Every way in is a root field, so a new one is guarded without anyone having to remember it. */
export function guardRootFields(schema: GraphQLSchema): void {
  filterRecords(schema);
  for (const field of Object.values(schema.getQueryType()?.getFields() ?? {})) {
    field.resolve = guarded(field, READERS, field.resolve);
  }
  for (const field of Object.values(schema.getMutationType()?.getFields() ?? {})) {
    field.resolve = guarded(field, WRITERS, field.resolve);
  }
  for (const field of Object.values(schema.getSubscriptionType()?.getFields() ?? {})) {
    field.subscribe = guarded(field, READERS, field.subscribe);
  }
}
