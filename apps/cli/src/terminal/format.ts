import { type Json, stringifyJson } from '@reweave/engine';
import { oneLine } from './printable.ts';

const EXCERPT = 120;

export function formatCount(amount: number, noun: string): string {
  return `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 120_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  if (milliseconds < 7_200_000) return `${Math.round(milliseconds / 60_000)} min`;
  return `${(milliseconds / 3_600_000).toFixed(1)} h`;
}

function dollars(usd: number): string {
  return `$${usd >= 0.1 ? usd.toFixed(2) : Number(usd.toPrecision(2))}`;
}

/** A model with no price adds nothing to `usd`, so that is then only a part of the cost. */
export function formatCost(usd: number, isKnown: boolean): string {
  if (isKnown) return dollars(usd);
  return usd > 0 ? `${dollars(usd)} and an unknown cost` : 'cost unknown';
}

/** Lines up the cells of each column. */
export function table(rows: string[][]): string[] {
  const widthOf = (column: number): number => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0);
  const widths = (rows[0] ?? []).map((_, column) => widthOf(column));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** The start of a value, on one line. */
export function formatExcerpt(value: Json): string {
  const line = oneLine(typeof value === 'string' ? value : stringifyJson(value));
  return line.length > EXCERPT ? `${line.slice(0, EXCERPT)}…` : line;
}
