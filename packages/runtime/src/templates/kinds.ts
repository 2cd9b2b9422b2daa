import type { Json } from '@reweave/engine';
import type { Comparator } from './parse-condition.ts';

/** The types of JSON, in the words of messages. */
export type Kind = 'text' | 'a number' | 'true or false' | 'null' | 'a list' | 'a mapping';

const SCALARS: Kind[] = ['text', 'a number', 'true or false'];

export function kindOf(value: Json): Kind {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return typeof value === 'string' ? 'text' : typeof value === 'boolean' ? 'true or false' : 'a number';
}

/** Whether the answer is more than a guess. */
export function canCompare(left: Kind, operator: Comparator, right: Kind): boolean {
  if (operator === 'contains') return left === 'a list' || (left === 'text' && right === 'text');
  if (operator === '==' || operator === '!=')
    return left === right || !SCALARS.includes(left) || !SCALARS.includes(right);
  return left === right && (left === 'text' || left === 'a number');
}

/** A sentence, with its leading space, on how to compare these after all. */
export function comparisonAdvice(...kinds: Kind[]): string {
  if (kinds.includes('null')) return ' Test it with "!= nil and …" first, or give it a default.';
  return kinds.includes('text') && kinds.includes('a number') ? ' "| plus: 0" makes a number of text.' : '';
}
