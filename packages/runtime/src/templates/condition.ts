import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type Json } from '@reweave/engine';
import { messageOf, quote } from '../files/wording.ts';
import { compareDecimals, readDecimal } from '../values/decimal.ts';
import { nameOf, plainCopy } from '../values/json-values.ts';
import { operandOf } from './arithmetic.ts';
import { canCompare, comparisonAdvice, kindOf } from './kinds.ts';
import { type Comparator, type Condition, parseCondition } from './parse-condition.ts';
import { conditionPaths } from './reads.ts';
import { renderJson, type Scope } from './render.ts';
import { solePath, Unfit } from './unfit.ts';

const isEmpty = (value: Json): boolean =>
  typeof value === 'string' || Array.isArray(value)
    ? value.length === 0
    : isJsonObject(value) && Object.keys(value).length === 0;
const isNull = (value: Json): boolean => value === null;

/** Liquid's words that `==` tests a value against. All but `empty` take an absent one as null. */
const TESTS: ReadonlyMap<string, (value: Json) => boolean> = new Map(
  Object.entries({
    nil: isNull,
    null: isNull,
    empty: isEmpty,
    blank: (value: Json) =>
      isNull(value) || value === false || isEmpty(typeof value === 'string' ? value.trim() : value),
  }),
);

/** Throws a `ReweaveError` wherever Liquid would guess. `and` and `or` stop at the first part that settles them. */
export function renderCondition(written: string, scope: Scope): boolean {
  const condition = parseCondition(written);
  try {
    return truthOf(condition, scope);
  } catch (error) {
    const paths = error instanceof Unfit ? error.paths : solePath(conditionPaths(written));
    throw new Unfit(`The condition ${quote(written)} has no answer. ${messageOf(error)}`, paths);
  }
}

function truthOf(condition: Condition, scope: Scope): boolean {
  const value = evaluate(condition, scope);
  if (typeof value === 'boolean') return value;
  throw new Error(
    `${condition.source} is ${nameOf(value)}, which is neither true nor false. Compare it with something.`,
  );
}

function evaluate(condition: Condition, scope: Scope): Json {
  const holds = (part: Condition): boolean => truthOf(part, scope);
  switch (condition.type) {
    case 'operand':
      return renderJson(condition.template, scope);
    case 'and':
      return condition.parts.every(holds);
    case 'or':
      return condition.parts.some(holds);
    case 'not':
      return !condition.parts.every(holds);
    case 'compare':
      return compare(condition.operator, condition.parts, scope);
  }
}

function compare(operator: Comparator, [first, second]: [Condition, Condition], scope: Scope): boolean {
  const [word, subject] = TESTS.has(first.source) ? [first.source, second] : [second.source, first];
  const test = TESTS.get(word);
  if (test && (operator === '==' || operator === '!=')) {
    const mayBeAbsent = word !== 'empty' && subject.type === 'operand';
    const value = mayBeAbsent ? renderJson(`{{ ${subject.source} | default: nil }}`, scope) : evaluate(subject, scope);
    return test(value) === (operator === '==');
  }
  const [left, right] = [evaluate(first, scope), evaluate(second, scope)];
  const answer = answerOf(left, operator, right);
  if (answer !== undefined) return answer;
  const advice =
    isNumeral(left) && isNumeral(right)
      ? comparisonAdvice('text', 'a number')
      : comparisonAdvice(kindOf(left), kindOf(right));
  const source = `${first.source} ${operator} ${second.source}`;
  throw new Error(`${source} comes to ${nameOf(left)} ${operator} ${nameOf(right)}, which would be a guess.${advice}`);
}

function isNumeral(value: Json): boolean {
  return typeof value === 'string' && readDecimal(value) !== undefined;
}

/** Nothing if it would be a guess. */
function answerOf(left: Json, operator: Comparator, right: Json): boolean | undefined {
  if (operator === '==' || operator === '!=') {
    const areEqual = equals(left, right);
    return areEqual === undefined ? undefined : areEqual === (operator === '==');
  }
  if (!canCompare(kindOf(left), operator, kindOf(right))) return undefined;
  if (operator === 'contains') {
    if (!Array.isArray(left)) return (left as string).includes(right as string);
    const answers = left.map((item) => equals(item, right));
    return answers.includes(true) || (answers.includes(undefined) && !answers.includes(false) ? undefined : false);
  }
  // "10" comes before "9" as text.
  if (isNumeral(left) && isNumeral(right)) return undefined;
  const order =
    typeof left === 'string' && typeof right === 'string'
      ? Number(left > right) - Number(left < right)
      : compareDecimals(operandOf(left), operandOf(right));
  return { '<': order < 0, '<=': order <= 0, '>': order > 0, '>=': order >= 0 }[operator];
}

/** Functions get a long integer as text, and so may give it back as text. */
function equals(left: Json, right: Json): boolean | undefined {
  const isLong = (value: Json, other: Json): boolean => typeof value === 'bigint' && isNumeral(other);
  if (!canCompare(kindOf(left), '==', kindOf(right)) && !isLong(left, right) && !isLong(right, left)) return undefined;
  return left === right || isDeepStrictEqual(plainCopy(left), plainCopy(right));
}
