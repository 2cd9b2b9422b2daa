import { isDeepStrictEqual } from 'node:util';
import { discountOn, rateOn, subtotalOf } from './orders.ts';
import { type Ending, requestOf } from './pipeline.ts';
import type { Account } from './world.ts';

export interface Verdict {
  outcome: 'right' | 'wrong' | 'asked';
  /** Writes that stand more than once. */
  repeated: number;
  calls: number;
  usd: number;
  reason?: string;
}

/** The output of each step in a run that is right, worked out from the order and not from any answer. */
export function rightOutputs({ order, fault }: Account): Record<string, unknown> {
  const { country, dueDate, note, lines, input } = order;
  const rate = rateOn(input.day);
  const subtotal = subtotalOf(lines, rate);
  const discount = fault.steps.some(({ id }) => id === 'discount') ? discountOn(subtotal) : 0;
  const outputs: Record<string, unknown> = {
    header: { country: country.code, zone: country.zone, dueDate, confidence: 0.95 },
    lines,
    advice: { note },
    rate: { rate },
    price: { subtotal, total: subtotal - discount },
    discount: { discount },
  };
  return Object.fromEntries(fault.steps.map(({ id }) => [id, outputs[id] ?? { receipt: 1 }]));
}

/** A run is right if every value of every output is, and each write stands once, with every value of its request right. */
export function judge(account: Account, { status, outputs, reason }: Ending): Verdict {
  const { fault, order, writes, calls, usd } = account;
  const needs = rightOutputs(account);
  const isRight = fault.steps.every((step) => {
    const isWrite = step.kind !== 'model' && step.kind !== 'read';
    const due = isWrite ? [requestOf(step.request, { input: order.input, needs })] : undefined;
    return isDeepStrictEqual([outputs[step.id], writes.get(step.id)], [needs[step.id], due]);
  });
  const repeated = [...writes.values()].reduce((count, { length }) => count + Math.max(0, length - 1), 0);
  return { outcome: status === 'asked' ? status : isRight ? 'right' : 'wrong', repeated, calls, usd, reason };
}
