import { type Json, parseNumber, ReweaveError, startsWithIsoDay } from '@reweave/engine';
import { shown } from '@reweave/runtime';
import { Kind, type ValueNode, valueFromASTUntyped } from 'graphql';
import { builder } from './builder.ts';

const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

function parseTime(value: unknown): number {
  const ms = typeof value === 'string' && ISO_TIME.test(value) && startsWithIsoDay(value) ? Date.parse(value) : NaN;
  if (!Number.isNaN(ms)) return ms;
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
