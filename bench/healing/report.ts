import { UNFIXABLE, UNNOTICEABLE } from './faults.ts';
import { type Tally, total } from './judge.ts';
import { markdownTable } from './table.ts';

type Result = Tally & { kind: string; fault: string; graph: string; policy: string; reason?: string };

export interface HealingReport {
  seed: string;
  /** One for each run. */
  results: Result[];
}

const isFixable = ({ kind }: Result): boolean => ![UNFIXABLE, UNNOTICEABLE, 'No fault'].includes(kind);

function groups(results: Result[], key: 'kind' | 'fault' | 'policy'): [string, Result[]][] {
  const names = new Set(results.map((result) => result[key]));
  return [...names].map((name) => [name, results.filter((result) => result[key] === name)]);
}

/** Each cell has one figure for each policy. */
function row(name: string, results: Result[], columns: (keyof Tally)[]): string[] {
  const tallies = groups(results, 'policy').map(([, runs]) => total(runs));
  const figure = (tally: Tally, column: keyof Tally): string =>
    column === 'usd' ? ((100 * tally.usd) / tally.runs).toFixed(2) : String(tally[column]);
  const cells = columns.map((column) => tallies.map((tally) => figure(tally, column)).join(' / '));
  return [name, String(tallies[0]?.runs ?? 0), ...cells];
}

function shortfalls(results: Result[]): string[] {
  const fellShort = (result: Result): boolean =>
    result.repeated > 0 || (result.kind === UNFIXABLE ? !result.asked : result.kind !== UNNOTICEABLE && !result.right);
  return results
    .filter((result) => result.policy === 'Reweave' && fellShort(result))
    .map(({ fault, graph, reason }) => `- Reweave fell short: ${fault}, on ${graph}. ${reason ?? 'It finished.'}`);
}

export function formatHealing({ seed, results }: HealingReport): string {
  const policies = groups(results, 'policy').map(([policy]) => policy);
  const kinds: [string, Result[]][] = [...groups(results, 'kind'), ['All fixable faults', results.filter(isFixable)]];
  const sections = [
    `Simulated models and faults, seed ${seed}. Each cell is ${policies.join(' / ')}.`,
    markdownTable(
      ['Kind of fault', 'Runs', 'Right', 'Wrong, let through', 'People asked', 'Effects repeated', 'Cents a run'],
      kinds.map(([kind, runs]) => row(kind, runs, ['right', 'wrong', 'asked', 'repeated', 'usd'])),
    ),
    markdownTable(
      ['Fault', 'Runs', 'Right', 'Model calls'],
      groups(results, 'fault').map(([fault, runs]) => row(fault, runs, ['right', 'calls'])),
    ),
    shortfalls(results).join('\n'),
  ];
  return sections.filter(Boolean).join('\n\n');
}
