import { markdownTable } from '../healing/table.ts';
import { FALLBACK, type Incident, openAt, PRIMARY, readIncidents } from './incidents.ts';
import { openLangGraph } from './langgraph.ts';
import type { Policy } from './policy.ts';
import { type Replay, replay } from './replay.ts';
import { openReweave } from './reweave.ts';

interface Row {
  policy: string;
  runs: number;
  lost: number;
  /** Finished, but over five minutes after it started. */
  late: number;
  notifications: number;
  /** The first provider's incidents in which a run was lost: the fewest alerts that could tell of each. */
  incidentsWithLosses: number;
  calls: number;
}

export interface OutageReport {
  incidents: number;
  rows: Row[];
}

const TRIES = 3;
const TRIES_IN_A_DAY = 2880;
const LATE_MS = 5 * 60_000;

const POLICIES: Record<string, () => Policy | Promise<Policy>> = {
  Retries: () => openLangGraph([PRIMARY], 2 * TRIES),
  'Retries for a day': () => openLangGraph([PRIMARY], TRIES_IN_A_DAY),
  'Reweave, one provider': () => openReweave([PRIMARY]),
  Fallback: () => openLangGraph([PRIMARY, FALLBACK], TRIES),
  Reweave: () => openReweave([PRIMARY, FALLBACK]),
};

function rowOf(policy: string, { outcomes, calls, notifications }: Replay, incidents: Incident[]): Row {
  const lost = outcomes.filter(({ finishedMs }) => finishedMs === undefined);
  return {
    policy,
    runs: outcomes.length,
    lost: lost.length,
    late: outcomes.filter(({ startedMs, finishedMs = startedMs }) => finishedMs - startedMs > LATE_MS).length,
    // LangGraph notifies nobody, so it is taken to be wired to send one alert for each run that fails.
    notifications: policy.startsWith('Reweave') ? notifications : lost.length,
    incidentsWithLosses: new Set(lost.map(({ startedMs }) => openAt(incidents, PRIMARY, startedMs)[0])).size,
    calls,
  };
}

export async function measureOutages(csvFile: string): Promise<OutageReport> {
  const incidents = await readIncidents(csvFile);
  const rows: Row[] = [];
  for (const [policy, open] of Object.entries(POLICIES))
    rows.push(rowOf(policy, await replay(incidents, open), incidents));
  return { incidents: incidents.length, rows };
}

export function formatOutages({ incidents, rows }: OutageReport): string {
  const table = markdownTable(
    ['Policy', 'Runs', 'Lost', 'Over 5 minutes late', 'Notifications', 'Incidents with a loss', 'Model calls'],
    rows.map((row) => [
      row.policy,
      row.runs,
      row.lost,
      row.late,
      row.notifications,
      row.incidentsWithLosses,
      row.calls,
    ]),
  );
  return `${incidents} incidents in virtual time, with simulated providers and assumed error rates.\n\n${table}`;
}
