import type * as LiquidJs from 'liquidjs';
import { compareDecimals } from '../values/decimal.ts';
import { operandOf } from './arithmetic.ts';

type Operator = (left: unknown, right: unknown, context: LiquidJs.Context) => unknown;

/** Liquid's operators, where JavaScript's rules would give an answer that nobody meant. */
export function operatorsOf({ defaultOperators, toValue }: typeof LiquidJs): LiquidJs.Operators {
  const usual = defaultOperators as Record<string, Operator>;
  const ordering =
    (holds: (order: number) => boolean): Operator =>
    (...operands) => {
      const [left, right] = operands.slice(0, 2).map((operand) => toValue(operand) ?? null);
      if (left === null || right === null) return false;
      if (typeof left === 'string' && typeof right === 'string') return holds(left < right ? -1 : Number(left > right));
      return holds(compareDecimals(operandOf(left), operandOf(right)));
    };
  // Functions get a long integer as text, and so may give it back as text.
  const withDigits =
    (name: string): Operator =>
    (left, right, context) => {
      const hasLong = [left, right].flat().some((value) => typeof value === 'bigint');
      const spelled = (value: unknown): unknown =>
        Array.isArray(value) ? value.map(spelled) : typeof value === 'bigint' ? String(value) : value;
      return (usual[name] as Operator)(hasLong ? spelled(left) : left, hasLong ? spelled(right) : right, context);
    };
  return {
    ...defaultOperators,
    '<': ordering((order) => order < 0),
    '<=': ordering((order) => order <= 0),
    '>': ordering((order) => order > 0),
    '>=': ordering((order) => order >= 0),
    ...Object.fromEntries(['==', '!=', 'contains'].map((name) => [name, withDigits(name)])),
  } as LiquidJs.Operators;
}
