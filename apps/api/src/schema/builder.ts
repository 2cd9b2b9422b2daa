import SchemaBuilder from '@pothos/core';
import { type Json, parseNumber, ReweaveError } from '@reweave/engine';
import { type Role, shown } from '@reweave/runtime';
import { Kind, type ValueNode, valueFromASTUntyped } from 'graphql';
import type { Context } from '../context.ts';

export const builder = new SchemaBuilder<{
  Context: Context;
  DefaultFieldNullability: false;
  Scalars: {
    ID: { Input: string; Output: string };
    DateTime: { Input: number; Output: number | string };
    JSON: { Input: Json; Output: unknown };
  };
}>({ defaultFieldNullability: false });

/** A root field's `extensions`, where it is not for those whom its root type is for. */
export function forRoles(...roles: Role[]): { roles: Role[] } {
  return { roles };
}

export function found<T>(value: T | null | undefined, what: string, id: string): T {
  if (value === null || value === undefined) throw new ReweaveError('NOT_FOUND', `No ${what} has the id "${id}".`);
  return value;
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

function parseTime(value: unknown): number {
  const [text = '', day = ''] = (typeof value === 'string' && ISO_TIME.exec(value)) || [];
  const ms = Date.parse(text);
  // Date.parse takes 31 February for a day in March.
  if (!Number.isNaN(ms) && new Date(day).toISOString().startsWith(day)) return ms;
  throw new ReweaveError('BAD_USER_INPUT', 'Write a time with its zone, such as 2026-01-31T09:30:00Z.');
}

builder.scalarType('DateTime', {
  description: 'A time in ISO 8601 with its zone, such as `2026-01-31T09:30:00.000Z`.',
  serialize: (time) => (typeof time === 'string' ? time : new Date(time).toISOString()),
  parseValue: parseTime,
});

/** The library's own reading of a literal rounds a long integer. */
function literalJson(node: ValueNode, variables?: Record<string, unknown> | null): Json {
  if (node.kind === Kind.INT) return parseNumber(node.value);
  if (node.kind === Kind.LIST) return node.values.map((item) => literalJson(item, variables));
  if (node.kind !== Kind.OBJECT) return valueFromASTUntyped(node, variables) as Json;
  return Object.fromEntries(node.fields.map(({ name, value }) => [name.value, literalJson(value, variables)]));
}

builder.scalarType('JSON', {
  description: 'Any JSON value. A whole number keeps all of its digits.',
  serialize: shown,
  parseValue: (value) => value as Json,
  parseLiteral: literalJson,
});

builder.queryType({ description: 'For viewers, operators and admins, unless a field says otherwise.' });
builder.mutationType({ description: 'For operators and admins, unless a field says otherwise.' });
builder.subscriptionType({
  description:
    'For viewers, operators and admins. Changes to one record in quick succession arrive as its latest state.',
});
