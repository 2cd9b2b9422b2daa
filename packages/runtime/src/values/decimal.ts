import { parseNumber } from '@reweave/engine';

/** A number as it is written, `units` × 10^`exponent`, so that 19.99 and a 64-bit id are both exact. */
export interface Decimal {
  units: bigint;
  exponent: number;
}

const NUMERAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i;

/** Nothing if it is neither a number nor text that plainly spells one. */
export function readDecimal(value: unknown): Decimal | undefined {
  if (!['number', 'bigint', 'string'].includes(typeof value)) return undefined;
  const [matched, sign, whole, fraction = '', power = '0'] = NUMERAL.exec(String(value).trim()) ?? [];
  if (!matched) return undefined;
  return { units: BigInt(`${sign}${whole}${fraction}`), exponent: Number(power) - fraction.length };
}

/** The units of both at one exponent, and that exponent. */
export function aligned(a: Decimal, b: Decimal): [bigint, bigint, number] {
  const exponent = Math.min(a.exponent, b.exponent);
  const unitsOf = (decimal: Decimal): bigint => decimal.units * 10n ** BigInt(decimal.exponent - exponent);
  return [unitsOf(a), unitsOf(b), exponent];
}

/** Negative if `a` is less, 0 if they are equal, and positive if `a` is greater. */
export function compareDecimals(a: Decimal, b: Decimal): number {
  const [left, right] = aligned(a, b);
  return Math.sign(Number(left - right));
}

/** A whole number keeps every digit. Any other is the nearest double. */
export function numberOf(decimal: Decimal): number | bigint {
  const [units, one] = aligned(decimal, { units: 1n, exponent: 0 });
  return units % one === 0n ? parseNumber(String(units / one)) : Number(`${decimal.units}e${decimal.exponent}`);
}
