// What a JSON Schema tells of a value before a run. Whatever it leaves open is unknown here, and is not judged.
import { isJsonObject, type Json, type JsonObject } from '@reweave/engine';
import type { Kind } from '../templates/kinds.ts';

const MOST_HOPS = 20;
const KINDS = new Map<Json, Kind>(
  Object.entries({
    string: 'text',
    number: 'a number',
    integer: 'a number',
    boolean: 'true or false',
    array: 'a list',
    object: 'a mapping',
  } as const),
);

/** A part of a schema, and the whole one that its `$ref`s point into. */
export interface Shape {
  schema: JsonObject;
  root: Json;
}

const own = (holder: Json | undefined, key: string): Json | undefined =>
  isJsonObject(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;

/** It sees through a `$ref`, and through a union with null, which is how an optional field is often written. */
export function shapeOf(schema: Json | undefined, root = schema, hops = 0): Shape | undefined {
  if (!isJsonObject(schema) || root === undefined || hops > MOST_HOPS) return undefined;
  const { $ref, anyOf, type, properties } = schema;
  if (type !== undefined || properties !== undefined) return { schema, root };
  if (typeof $ref === 'string' && /^#(\/|$)/.test($ref))
    return shapeOf($ref.split('/').slice(1).reduce<Json | undefined>(own, root), root, hops + 1);
  const members = Array.isArray(anyOf) ? anyOf.filter((member) => own(member, 'type') !== 'null') : [];
  return members.length === 1 ? shapeOf(members[0], root, hops + 1) : { schema, root };
}

export function listShapeOf(item: Shape | undefined): Shape {
  return { schema: { type: 'array', items: item?.schema ?? true }, root: item?.root ?? true };
}

/** What it is whenever it is not null. */
export function kindIn(shape: Shape | undefined): Kind | undefined {
  const [type, ...others] = [shape?.schema.type ?? []].flat().filter((name) => name !== 'null');
  return type === undefined || others.length > 0 ? undefined : KINDS.get(type);
}

export function itemShapeOf(list: Shape | undefined): Shape | undefined {
  return list?.schema.prefixItems ? undefined : shapeOf(list?.schema.items, list?.root);
}

export function fieldOf(shape: Shape | undefined, key: string): Shape | undefined {
  if (kindIn(shape) === 'a list') return /^(-?\d+|first|last)$/.test(key) ? itemShapeOf(shape) : undefined;
  return shapeOf(own(shape?.schema.properties, key), shape?.root);
}

/** All the fields that it can have, if it is closed to others. */
export function closedFields(shape: Shape | undefined): string[] | undefined {
  const { type, properties, additionalProperties, patternProperties } = shape?.schema ?? {};
  if (additionalProperties !== false || patternProperties || (type && kindIn(shape) !== 'a mapping')) return undefined;
  return isJsonObject(properties) ? Object.keys(properties) : [];
}

/** The fields of an input that it must be given, as nothing could fill them in. */
export function requiredFields(shape: Shape | undefined): string[] {
  const { required, properties } = shape?.schema ?? {};
  const mayBeFilled = (field: Json | undefined): boolean =>
    ['default', '$ref', 'allOf', 'anyOf', 'oneOf'].some((keyword) => own(field, keyword) !== undefined);
  if (!Array.isArray(required) || mayBeFilled(shape?.schema)) return [];
  return required.map(String).filter((key) => !mayBeFilled(own(properties, key)));
}
