import { aligned, compareDecimals, type Decimal, numberOf, readDecimal } from '../values/decimal.ts';
import { nameOf } from '../values/json-values.ts';

/** Far more than a double holds. */
const QUOTIENT_DIGITS = 40;
const MOST_DIGITS = 400;
const ZERO: Decimal = { units: 0n, exponent: 0 };

export function operandOf(value: unknown): Decimal {
  const decimal = typeof value === 'string' && value.length > MOST_DIGITS ? undefined : readDecimal(value);
  if (decimal) return decimal;
  throw new Error(`${nameOf(value)} is not a number`);
}

function floorDivide(a: bigint, b: bigint): bigint {
  if (b === 0n) throw new Error('it divides by zero');
  return a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
}

function combine(a: Decimal, b: Decimal, operate: (a: bigint, b: bigint) => bigint): Decimal {
  const [left, right, exponent] = aligned(a, b);
  return { units: operate(left, right), exponent };
}

/** To this many decimal places, by a function that divides whole numbers in the way that is wanted. */
function rounded(value: Decimal, places: number, divide: (a: bigint, b: bigint) => bigint): Decimal {
  if (!Number.isInteger(places) || Math.abs(places) > MOST_DIGITS)
    throw new Error(`it cannot round to ${places} places`);
  const [units, step] = aligned(value, { units: 1n, exponent: -places });
  return { units: divide(units, step), exponent: -places };
}

function divided(a: Decimal, b: Decimal, whole: boolean): Decimal {
  const [left, right] = aligned(a, b);
  const places = whole ? 0 : QUOTIENT_DIGITS + String(right).length;
  return { units: floorDivide(left * 10n ** BigInt(places), right), exponent: -places };
}

const plus = (a: Decimal, b: Decimal): Decimal => combine(a, b, (left, right) => left + right);
const awayFromZero = (a: bigint, b: bigint): bigint => (2n * a + (a < 0n ? -b : b)) / (2n * b);

const OPERATIONS: Record<string, (value: Decimal, ...given: unknown[]) => Decimal> = {
  plus: (value, other) => plus(value, operandOf(other)),
  minus: (value, other) => combine(value, operandOf(other), (a, b) => a - b),
  times: (value, other) => {
    const { units, exponent } = operandOf(other);
    return { units: value.units * units, exponent: value.exponent + exponent };
  },
  divided_by: (value, other, whole) => divided(value, operandOf(other), Boolean(whole)),
  modulo: (value, other) => combine(value, operandOf(other), (a, b) => a - b * floorDivide(a, b)),
  at_least: (value, other) => (compareDecimals(value, operandOf(other)) > 0 ? value : operandOf(other)),
  at_most: (value, other) => (compareDecimals(value, operandOf(other)) < 0 ? value : operandOf(other)),
  abs: ({ units, exponent }) => ({ units: units < 0n ? -units : units, exponent }),
  floor: (value) => rounded(value, 0, floorDivide),
  ceil: (value) => rounded(value, 0, (a, b) => -floorDivide(-a, b)),
  to_integer: (value) => rounded(value, 0, (a, b) => a / b),
  round: (value, places = 0) => rounded(value, Number(numberOf(operandOf(places))), awayFromZero),
};

/** A fraction is rounded to a double, but not so far that whole digits are lost. */
function resultOf(exact: Decimal): number | bigint {
  const result = numberOf(exact);
  if (String(result).length > MOST_DIGITS || result === Infinity || result === -Infinity)
    throw new Error('the number is too large');
  const losesDigits =
    Math.abs(Number(result)) > Number.MAX_SAFE_INTEGER && compareDecimals(operandOf(result), exact) !== 0;
  if (losesDigits) throw new Error('the result is too long to keep its fraction. Divide with `divided_by: n, true`');
  return result;
}

/** In decimal, so `19.99 | times: 100` is 1999. Liquid's own take what is no number for 0. */
export const ARITHMETIC = Object.entries(OPERATIONS).map(
  ([name, operate]) =>
    [name, (value: unknown, ...given: unknown[]) => resultOf(operate(operandOf(value), ...given))] as const,
);

export function exactSum(items: unknown[]): number | bigint {
  return resultOf(items.map(operandOf).reduce(plus, ZERO));
}
