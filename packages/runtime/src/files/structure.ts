import { z } from 'zod';
import type { Field } from './fields.ts';
import { isMapping, Spelled } from './spelled.ts';

const LONG_LIST = 1000;
const MAY_BE_NULL = ['default', 'value'];

/** A list, or one item without the brackets. */
export function list<T>(item: Field<T>): Field<T[]> {
  const itemsOf = (value: unknown): unknown[] => {
    if (!Array.isArray(value)) return [value];
    // A long list is not read far past its first fault, as each fault is costly to keep.
    const fault = value.length > LONG_LIST ? value.findIndex((entry) => !item.safeParse(entry).success) : -1;
    return fault < 0 ? value : value.slice(0, fault + LONG_LIST);
  };
  return z.preprocess(itemsOf, z.array(item)).meta({ orOneItem: true });
}

export function record<T>(item: Field<T>): Field<Record<string, T>> {
  return z.record(z.string(), item, 'Expected a mapping of names to values.');
}

/** A mapping with these fields and no others. A blank field counts as absent, except those that may be null. */
export function fields<Shape extends z.ZodRawShape>(
  shape: Shape,
  mayBeNull = MAY_BE_NULL,
): Field<z.output<z.ZodObject<Shape>>> {
  const known = Object.keys(shape);
  const withoutBlanks = (value: unknown): unknown => {
    if (!isMapping(value)) return value instanceof Spelled ? value.text : value;
    if (!Object.values(value).includes(null)) return value;
    return Object.fromEntries(
      Object.entries(value).filter(([key, item]) => item !== null || mayBeNull.includes(key) || !known.includes(key)),
    );
  };
  // For unknown fields the message carries the known ones, from which `Problems` makes a suggestion for each.
  const error = ({ code }: { code?: string }): string =>
    code === 'unrecognized_keys'
      ? known.join(' ')
      : `Expected a mapping, with fields such as ${known.slice(0, 3).join(', ')}.`;
  return z.preprocess(withoutBlanks, z.strictObject(shape, { error }));
}

/** An optional field, with the words that an editor shows for it. */
export function optional<T>(schema: Field<T>, description: string): z.ZodOptional<Field<T>> {
  return schema.optional().describe(description);
}

/** One of two fields, chosen by the value's shape, so that a mistake is reported against the one that was meant. */
export function either<A, B>(isFirst: (value: unknown) => boolean, first: Field<A>, second: Field<B>): Field<A | B> {
  return z
    .unknown()
    .transform((value, context) => {
      const result = (isFirst(value) ? first : second).safeParse(value);
      for (const issue of result.error?.issues ?? []) context.addIssue({ ...issue });
      return result.data as A | B;
    })
    .meta({ eitherOf: () => [first, second] });
}
