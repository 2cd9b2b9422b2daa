import { isJsonObject, type Json, stringifyJson } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { describeFault, everyFault, firstFault, isSurelyUsable } from './schema/validator.ts';

const MOST_COMPLAINTS = 8;
/** Of a longer value only the first fault is found, as a list of them all could be many times its size. */
const LONGEST_SEARCHED = 100_000;

/** Why this is not a usable JSON Schema, if it is not. */
export function schemaFault(schema: Json): string | undefined {
  if (!isJsonObject(schema) && typeof schema !== 'boolean') return 'a schema is a mapping, as in { type: object }.';
  try {
    if (!isJsonObject(schema) || !isSurelyUsable(schema)) firstFault(schema)();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** The first few things that are wrong with the value, in words that its maker can act on. `name` is its root. */
export function schemaProblems(schema: Json, value: Json, name: string): string[] {
  const first = firstFault(schema)()(value);
  const wantsMore = first[0]?.keyword !== undefined && stringifyJson(value).length <= LONGEST_SEARCHED;
  const faults = wantsMore ? everyFault(schema)()(value) : first;
  const problems = faults.slice(0, MOST_COMPLAINTS).map((fault) => describeFault(fault, name));
  return faults.length > MOST_COMPLAINTS ? [...problems, `and ${faults.length - MOST_COMPLAINTS} more`] : problems;
}

/** The same in one sentence, or nothing if the value fits. */
export function schemaComplaint(schema: Json, value: Json, name: string): string | undefined {
  return schemaProblems(schema, value, name).join('; ') || undefined;
}

export function wantsText(schema: Json | undefined): boolean {
  return isJsonObject(schema) && schema.type === 'string';
}
