import { readFile } from 'node:fs/promises';

export interface Incident {
  startMs: number;
  endMs: number;
  provider: string;
  /** The status page's own grade, from 0 (none) to 3 (critical). */
  impact: number;
}

export const PRIMARY = 'openai';
export const FALLBACK = 'anthropic';
/** The share of calls that fail, by impact. The status pages give no rates, so these are assumed. */
export const ERROR_RATES = [0.05, 0.25, 0.6, 1];
export const RUN_EVERY_MS = 30 * 60_000;

export async function readIncidents(csvFile: string): Promise<Incident[]> {
  const [, ...lines] = (await readFile(csvFile, 'utf8')).trim().split(/\r?\n/);
  return lines.map((line, index) => {
    const [start = '', end = '', provider = '', impact] = line.split(',');
    const incident = { startMs: Date.parse(start), endMs: Date.parse(end), provider, impact: Number(impact) };
    if (incident.startMs <= incident.endMs && incident.impact in ERROR_RATES) return incident;
    throw new Error(`Line ${index + 2} of ${csvFile} is not start,end,provider,impact with an impact from 0 to 3.`);
  });
}

export function openAt(incidents: Incident[], provider: string, atMs: number): Incident[] {
  return incidents.filter((one) => one.provider === provider && one.startMs <= atMs && atMs < one.endMs);
}

/** The runs of a steady schedule that start while the first provider has an incident. */
export function arrivalsDuring(incidents: Incident[]): number[] {
  const arrivals = new Set<number>();
  for (const { startMs, endMs } of incidents.filter(({ provider }) => provider === PRIMARY)) {
    for (let atMs = Math.ceil(startMs / RUN_EVERY_MS) * RUN_EVERY_MS; atMs < endMs; atMs += RUN_EVERY_MS)
      arrivals.add(atMs);
  }
  return [...arrivals].sort((a, b) => a - b);
}
