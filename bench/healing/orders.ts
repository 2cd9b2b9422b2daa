// The input of each run, and what is true of it.
import { chance } from './chance.ts';

export const COUNTRIES = [
  { name: 'Sweden', code: 'SE', zone: 2 },
  { name: 'Portugal', code: 'PT', zone: 3 },
  { name: 'Canada', code: 'CA', zone: 5 },
  { name: 'Japan', code: 'JP', zone: 7 },
  { name: 'Kenya', code: 'KE', zone: 6 },
];
export const MONTHS = ['March', 'April', 'May', 'June', 'July', 'August'];
export const YEAR = 2031;
const PLACES = ['side gate', 'front desk', 'loading dock'];
const LINES = 16;

export interface Line {
  sku: string;
  quantity: number;
}

export interface Order {
  input: { id: string; customer: string; day: number; letter: string; lines: string[]; units: number };
  country: (typeof COUNTRIES)[number];
  dueDate: string;
  note: string;
  lines: Line[];
}

export const isoDate = (year: number, month: string, day: number | string): string =>
  `${year}-0${MONTHS.indexOf(month) + 3}-${day}`;
export const unitsOf = (lines: Line[]): number => lines.reduce((sum, { quantity }) => sum + Number(quantity), 0);
export const rateOn = (day: number): number => 100 + day;
export const subtotalOf = (lines: Line[], rate: number): number =>
  lines.reduce((sum, { sku, quantity }) => sum + Number(sku.slice(3)) * quantity * rate, 0);
export const discountOn = (subtotal: number): number => Math.floor(subtotal / 10);

export function orderOf(seed: string, number: number): Order {
  const below = (limit: number, ...what: unknown[]): number => Math.floor(chance(seed, number, ...what) * limit);
  const one = <Item>(items: Item[], what: string): Item => items[below(items.length, what)] as Item;
  const [country, month, day] = [one(COUNTRIES, 'country'), one(MONTHS, 'month'), 10 + below(18, 'day')];
  const place = one(PLACES, 'place');
  const lines = Array.from({ length: LINES }, (_, at) => ({ sku: `AB-${10 + at}`, quantity: 1 + below(9, at) }));
  return {
    input: {
      id: `N${1000 + number}`,
      customer: `C${100 + below(900, 'customer')}`,
      day: number,
      letter: `Please send the goods to our depot in ${country.name} by ${day} ${month} ${YEAR}. Leave them at the ${place}.`,
      lines: lines.map(({ sku, quantity }) => `${quantity} x ${sku.toLowerCase()}`),
      units: unitsOf(lines),
    },
    country,
    dueDate: isoDate(YEAR, month, day),
    note: `Leave at the ${place}`,
    lines,
  };
}
