import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { startPostgres } from '../../test/cluster/postgres.ts';
import { chartOf, type Panel } from './chart.ts';
import type { Finding, Options, Report } from './report.ts';
import { alternate, type Timing } from './trials.ts';

const REPEATS = 5;
const PEERS = [
  '@langchain/langgraph',
  '@langchain/langgraph-checkpoint-sqlite',
  '@dbos-inc/dbos-sdk',
  'better-sqlite3',
];

const WORKLOADS = {
  A: { title: 'A: 200 runs of 10 steps, 32 at a time', shape: 'chain', size: 10, runs: 200, atOnce: 32 },
  B: { title: 'B: a chain of 200 steps', shape: 'chain', size: 200, runs: 3, atOnce: 1 },
  C: { title: 'C: a fan-out of 1,000 steps', shape: 'fanOut', size: 1000, runs: 1, atOnce: 1 },
};

type Workload = keyof typeof WORKLOADS;
type Contender = 'reweave' | 'langgraph' | 'reweaveSynced' | 'dbos' | 'floor';
type Timings = Record<Contender, Timing>;

const TARGETS: [Workload, ours: Contender, peer: Contender, times: number][] = [
  ['A', 'reweave', 'langgraph', 5],
  ['B', 'reweave', 'langgraph', 3],
  ['C', 'reweave', 'langgraph', 3],
  ['A', 'reweaveSynced', 'dbos', 3],
  ['B', 'reweaveSynced', 'dbos', 1],
];

const LABELS: Record<Contender, string> = {
  reweave: 'Reweave',
  langgraph: 'LangGraph',
  reweaveSynced: 'Reweave, synced',
  dbos: 'DBOS, synced',
  floor: 'Bare SQLite',
};

const manifestOf = (name: string): URL => new URL(`../node_modules/${name}/package.json`, import.meta.url);

function race(workload: object, databaseUrl: string, repeats: number): Promise<Timings> {
  const contenders = {
    reweave: { contender: 'reweave' },
    langgraph: { contender: 'langgraph' },
    reweaveSynced: { contender: 'reweave', idempotent: false },
    dbos: { contender: 'dbos', databaseUrl },
    floor: { contender: 'floor' },
  };
  const specs = Object.entries(contenders).map(([name, spec]) => [name, { ...workload, ...spec }]);
  return alternate(Object.fromEntries(specs), repeats) as Promise<Timings>;
}

function stepsPerSecond(workload: Workload, timings: Timings, contender: Contender): number {
  const { size, runs } = WORKLOADS[workload];
  return (1000 * size * runs) / timings[contender].medianMs;
}

export async function measurePeers({ quick }: Options): Promise<Report> {
  if (!PEERS.every((name) => existsSync(manifestOf(name)))) throw new Error('Run `npm ci --prefix bench` first.');
  const postgres = await startPostgres({ durable: true });
  const timings = {} as Record<Workload, Timings>;
  const versions = Object.fromEntries(
    PEERS.map((name) => [name, JSON.parse(readFileSync(manifestOf(name), 'utf8')).version]),
  );
  try {
    const [server] = await postgres.query(`SELECT version(), current_setting('fsync') AS fsync`);
    if (server.fsync !== 'on') throw new Error('PostgreSQL does not sync.');
    versions.postgresql = server.version;
    for (const [name, workload] of Object.entries(WORKLOADS)) {
      timings[name as Workload] = await race(workload, await postgres.createDatabase(), quick ? 1 : REPEATS);
    }
  } finally {
    await postgres.close();
  }
  const rate = (workload: Workload, contender: Contender): number =>
    stepsPerSecond(workload, timings[workload], contender);
  const panels = (Object.keys(WORKLOADS) as Workload[]).map(
    (workload): Panel => ({
      title: WORKLOADS[workload].title,
      floor: rate(workload, 'floor'),
      bars: (['reweave', 'langgraph', 'reweaveSynced', 'dbos'] as const).map((contender) => ({
        label: LABELS[contender],
        isOurs: contender.startsWith('reweave'),
        value: rate(workload, contender),
      })),
    }),
  );
  if (!quick) writeFileSync(new URL('../../docs/images/benchmark.svg', import.meta.url), chartOf(panels));
  const findings = TARGETS.map(
    ([workload, ours, peer, atLeast]): Finding => ({
      name: `${workload}: ${LABELS[ours]} against ${LABELS[peer]}`,
      value: rate(workload, ours) / rate(workload, peer),
      unit: '×',
      atLeast,
    }),
  );
  return { findings, figures: { versions, stepsPerSecond: panels, timings } };
}
