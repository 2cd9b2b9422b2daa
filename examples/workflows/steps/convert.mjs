import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';

export async function rates({ input }) {
  if (!existsSync(input.rates)) throw new Error("The day's exchange rates have not arrived.");
  return JSON.parse(await readFile(input.rates, 'utf8'));
}

export function convert({ input: { amount, currency }, needs: { rates } }) {
  if (!Object.hasOwn(rates, currency)) throw new Error(`There is no rate for ${currency}.`);
  return { amount: Number((amount * rates[currency]).toFixed(2)), currency };
}
