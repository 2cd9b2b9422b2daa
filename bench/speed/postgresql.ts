import { type Postgres, startPostgres } from '../../test/cluster/postgres.ts';
import type { Finding, Options, Report } from './report.ts';
import { alternate, type Timing } from './trials.ts';
import { stepsPerSecond, WORKLOADS, type Workload } from './workloads.ts';

const REPEATS = 3;

const SERVER = `SELECT version(), current_setting('fsync') = 'on' AND current_setting('synchronous_commit') = 'on' AS "syncs"`;
/** Each contender's own record of its runs. */
const RUNS = {
  reweave: `SELECT "status" = 'COMPLETED' AS "isDone" FROM reweave_default."Run"`,
  dbos: `SELECT status = 'SUCCESS' AS "isDone" FROM dbos.workflow_status`,
};

type Timings = Record<keyof typeof RUNS, Timing>;

async function race(postgres: Postgres, workload: Workload, repeats: number): Promise<Timings> {
  const databaseUrl = await postgres.createDatabase();
  const spec = { ...WORKLOADS[workload], databaseUrl };
  const timings = await alternate(
    { reweave: { ...spec, contender: 'reweave-postgresql', idempotent: false }, dbos: { ...spec, contender: 'dbos' } },
    repeats,
  );
  for (const [contender, select] of Object.entries(RUNS)) {
    const runs = await postgres.query(select, databaseUrl);
    if (runs.length < repeats * spec.runs || !runs.every(({ isDone }) => isDone))
      throw new Error(`PostgreSQL does not hold all the runs of ${contender} on ${workload} as completed.`);
  }
  return timings;
}

/** Reweave and DBOS, each as a library in one process, on one server that syncs every commit. */
export async function measurePostgresql({ quick }: Options): Promise<Report> {
  const postgres = await startPostgres({ durable: true });
  try {
    const [{ version, syncs }] = await postgres.query(SERVER);
    if (!syncs) throw new Error('PostgreSQL does not sync.');
    const findings: Finding[] = [];
    const figures: Record<string, unknown> = { version };
    for (const workload of ['A', 'B', 'C'] as const) {
      const timings = await race(postgres, workload, quick ? 1 : REPEATS);
      const [reweave, dbos] = [stepsPerSecond(workload, timings.reweave), stepsPerSecond(workload, timings.dbos)];
      figures[workload] = { stepsPerSecond: { reweave, dbos }, timings };
      const name = `${workload}: Reweave on PostgreSQL against DBOS`;
      findings.push({ name, value: reweave / dbos, unit: '×', atLeast: 1 });
    }
    return { findings, figures };
  } finally {
    await postgres.close();
  }
}
