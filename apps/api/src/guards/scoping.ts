// How the API keeps a token to its workflows. Each root field declares one of these in its `extensions`, and a field
// that declares none is refused to such a token.

import { ReweaveError } from '@reweave/engine';
import { defaultFieldResolver, type GraphQLField, type GraphQLSchema, getNamedType, isObjectType } from 'graphql';
import type { ApiContext } from '../context.ts';
import { notFound } from '../found.ts';
import type { Owned } from '../scope.ts';
import { objectFieldsOf } from './fields.ts';

/** Runs before the resolver, for limited tokens only, and throws if the request reaches outside their workflows. */
type Check = (args: object, context: ApiContext, field: string) => void | Promise<void>;
type Scoping = { scoping: Check };

export function notForLimited(what: string): ReweaveError {
  return new ReweaveError(
    'FORBIDDEN',
    `${what} is about the whole tenant, and this token is limited to some workflows.`,
  );
}

/** The field is refused to limited tokens. */
export const WHOLE_TENANT: Scoping = {
  scoping(_, __, field) {
    throw notForLimited(field);
  },
};

/** The resolver gives nothing of any workflow, or reads only through the context's `scope`, `catalog`, `feeds` and loaders by id. */
export const SCOPED: Scoping = { scoping() {} };

function argument(args: object, path: string): unknown {
  return path.split('.').reduce<unknown>((value, key) => (value as Record<string, unknown> | undefined)?.[key], args);
}

/** The argument at this path, such as `input.runId`, names the only run that the field touches. */
export function ofRun(path: string): Scoping {
  return {
    async scoping(args, { loaders }, field) {
      const id = argument(args, path);
      if (typeof id !== 'string') throw notForLimited(`${field} without ${path}`);
      if (!(await loaders.run.load(id))) throw notFound('run', id);
    },
  };
}

/** The argument at this path names the only workflow that the field touches. */
export function ofWorkflow(path: string): Scoping {
  return {
    scoping(args, { scope }, field) {
      const name = argument(args, path);
      if (typeof name !== 'string') throw notForLimited(`${field} without ${path}`);
      scope.require(name);
    },
  };
}

export async function checkScope(
  field: GraphQLField<unknown, ApiContext>,
  args: object,
  context: ApiContext,
): Promise<void> {
  const check = (field.extensions.scoping as Check | undefined) ?? WHOLE_TENANT.scoping;
  await check(args, context, field.name);
}

/** A second line of defence: no field at any depth gives a record whose `workflow` is outside the scope. */
export function filterRecords(schema: GraphQLSchema): void {
  for (const field of objectFieldsOf(schema)) {
    const type = getNamedType(field.type);
    if (!isObjectType(type) || !type.getFields().workflow) continue;
    const { resolve = defaultFieldResolver } = field;
    field.resolve = (source, args, context, info) => {
      const result = resolve(source, args, context, info);
      if (!context.scope.workflows) return result;
      const isForeign = (record?: Owned | null): boolean =>
        typeof record?.workflow === 'string' && !context.scope.has(record.workflow);
      return Promise.resolve(result as Owned | Owned[] | null).then((value) => {
        if (Array.isArray(value)) return value.filter((record) => !isForeign(record));
        return isForeign(value) ? null : value;
      });
    };
  }
}
