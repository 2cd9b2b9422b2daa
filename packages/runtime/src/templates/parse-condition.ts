import { ReweaveError } from '@reweave/engine';
import type { Output } from 'liquidjs';
import { quote } from '../files/wording.ts';
import { boundedCache } from '../values/bounded-cache.ts';
import { compile } from './compile.ts';

const COMPARISONS = ['==', '!=', '<', '<=', '>', '>=', 'contains'] as const;
const OPERATORS: ReadonlySet<string> = new Set([...COMPARISONS, 'and', 'or', 'not', '(', ')']);
const MEANT = new Map(
  Object.entries({ '=': '==', '===': '==', '!==': '!=', '<>': '!=', '&&': 'and', '||': 'or', '!': 'not' }),
);
/** Quoted text, a run of signs, or a word. */
const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[=!<>&]+|\|+|[^\s()"'=!<>&|]+|\S/gs;
const DEEPEST = 50;

export type Comparator = (typeof COMPARISONS)[number];

/** One Liquid value with its filters. Liquid has no brackets and reads `and` and `or` from the right, so it gets no more. */
export interface Operand {
  type: 'operand';
  source: string;
  template: string;
}

export type Condition = { source: string } & (
  | Operand
  | { type: 'and' | 'or' | 'not'; parts: Condition[] }
  | { type: 'compare'; operator: Comparator; parts: [Condition, Condition] }
);

function refuse(cause: string): never {
  throw new ReweaveError('BAD_USER_INPUT', `The condition is not valid: ${cause}`);
}

/** Throws a `ReweaveError` if it is not valid. */
export const parseCondition = boundedCache(10_000, (written): Condition => {
  const text = written.trim();
  return new Parser(/^\{\{-?(.*?)-?\}\}$/s.exec(text)?.[1] ?? text).whole();
});

export function operandsOf(condition: Condition): Operand[] {
  return condition.type === 'operand' ? [condition] : condition.parts.flatMap(operandsOf);
}

class Parser {
  readonly #text: string;
  readonly #tokens: RegExpExecArray[];
  #place = 0;

  constructor(text: string) {
    this.#text = text;
    this.#tokens = [...text.matchAll(TOKEN)];
    for (const [token] of this.#tokens) checkToken(token);
  }

  whole(): Condition {
    const condition = this.#junction(0);
    if (this.#next !== undefined) refuse(`${quote(this.#next)} is out of place. Join comparisons with and or or.`);
    return condition;
  }

  get #next(): string | undefined {
    return this.#tokens[this.#place]?.[0];
  }

  #take(token: string): boolean {
    const isNext = this.#next === token;
    if (isNext) this.#place += 1;
    return isNext;
  }

  #sourceFrom(start: number): string {
    return this.#text.slice(this.#tokens[start]?.index, this.#tokens[this.#place]?.index).trim();
  }

  #junction(depth: number): Condition {
    const start = this.#place;
    const first = this.#negation(depth);
    const type = this.#next;
    if (type !== 'and' && type !== 'or') return first;
    const parts = [first];
    while (this.#take(type)) parts.push(this.#negation(depth));
    if (this.#next === 'and' || this.#next === 'or')
      refuse('it mixes and with or. Say which comes first with brackets, as in (a and b) or c.');
    return { type, parts, source: this.#sourceFrom(start) };
  }

  #negation(depth: number): Condition {
    if (depth > DEEPEST) refuse(`it is nested more than ${DEEPEST} levels deep.`);
    const start = this.#place;
    if (this.#take('not')) return { type: 'not', parts: [this.#negation(depth + 1)], source: this.#sourceFrom(start) };
    const left = this.#value(depth);
    const operator = COMPARISONS.find((comparison) => this.#take(comparison));
    if (!operator) return left;
    return { type: 'compare', operator, parts: [left, this.#value(depth)], source: this.#sourceFrom(start) };
  }

  #value(depth: number): Condition {
    if (this.#take('(')) {
      const inner = this.#junction(depth + 1);
      return this.#take(')') ? inner : refuse('a bracket is not closed.');
    }
    const start = this.#place;
    while (this.#next !== undefined && !OPERATORS.has(this.#next)) this.#place += 1;
    if (this.#place === start)
      refuse(`a value is missing ${this.#next ? `before ${quote(this.#next)}` : 'at its end'}.`);
    return operandOf(this.#sourceFrom(start));
  }
}

function checkToken(token: string): void {
  if (token === '"' || token === "'") refuse('a quote is not closed.');
  if (/^["']/.test(token)) return;
  if (/[{}]/.test(token)) refuse('write it with no braces, or all of it within one {{ }}.');
  if (/^([=!<>&]|\|\|)/.test(token) && !OPERATORS.has(token))
    refuse(`${quote(token)} is no operator.${MEANT.has(token) ? ` Write ${MEANT.get(token)}.` : ''}`);
}

function operandOf(source: string): Operand {
  const template = `{{ ${source} }}`;
  const [output] = compile(template).parts as Output[];
  // Liquid would take the first value and pass over the rest.
  if (output?.value.initial.postfix.length !== 1)
    refuse(`${quote(source)} is not one value. Put text in quotes, and an operator between values.`);
  return { type: 'operand', source, template };
}
