export interface Options {
  graphs?: string;
  /** Small sizes and no repeats, to see that the benchmark works. */
  quick: boolean;
}

/** A figure, and the bounds that it should lie within. */
export interface Finding {
  name: string;
  value: number;
  unit: string;
  atLeast?: number;
  atMost?: number;
}

export interface Report {
  findings: Finding[];
  /** What the findings were drawn from. */
  figures: unknown;
}

export type Part = (options: Options) => Promise<Report>;

/** The report of a part that needs the graphs, when there are none. */
export function passedOver(): Report {
  console.error('Passed over, as there is no --graphs <folder>.');
  return { findings: [], figures: null };
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}

export function median(values: number[]): number {
  return percentile(values, 0.5);
}

export function written(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function rowOf({ name, value, unit, atLeast, atMost }: Finding): string {
  const amount = (number: number): string => `${written(number)}${/^[×%]$/.test(unit) ? '' : ' '}${unit}`;
  const bounds = [atLeast !== undefined && `≥ ${amount(atLeast)}`, atMost !== undefined && `≤ ${amount(atMost)}`];
  const isMet = value >= (atLeast ?? value) && value <= (atMost ?? value);
  return `| ${name} | ${bounds.filter(Boolean).join(', ')} | ${amount(value)} | ${isMet ? 'met' : '**missed**'} |`;
}

export function tableOf(findings: Finding[]): string {
  return ['| Measure | Target | Figure | |', '|---|---|---|---|', ...findings.map(rowOf)].join('\n');
}
