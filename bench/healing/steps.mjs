// The work that every policy runs. Each value is a digest of the step's inputs, so one wrong value spoils all after it.
import { hash } from 'node:crypto';

/** What a model step works through. Its value is a sum over them, so it can be computed in parts. */
export const ITEMS = Array.from({ length: 16 }, (_, index) => index + 1);

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function digestOf(id, inputs, items = ITEMS) {
  const digest = hash('sha256', `${id} ${sum(inputs.map((input) => input?.value ?? 0))}`);
  return Number.parseInt(digest.slice(0, 6), 16) * sum(items);
}

export const compute = ({ nodeId, needs }) => ({ value: digestOf(nodeId, Object.values(needs)) });

export const merge = ({ parts }) => ({ value: sum(parts.map(({ value }) => value)), confidence: 0.95 });
