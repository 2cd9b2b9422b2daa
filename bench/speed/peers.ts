import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { startPostgres } from '../../test/cluster/postgres.ts';
import { chartOf, type Panel } from './chart.ts';
import type { Finding, Options, Report } from './report.ts';
import { alternate, type Timing } from './trials.ts';
import { stepsPerSecond, WORKLOADS, type Workload } from './workloads.ts';

const REPEATS = 5;
const PEERS = [
  '@langchain/langgraph',
  '@langchain/langgraph-checkpoint-sqlite',
  '@dbos-inc/dbos-sdk',
  'better-sqlite3',
];

type Contender = 'reweave' | 'langgraph' | 'reweaveSynced' | 'dbos' | 'floor';
type Timings = Record<Contender, Timing>;

const TARGETS: [Workload, ours: Contender, peer: Contender, times: number][] = [
  ['A', 'reweave', 'langgraph', 6],
  ['B', 'reweave', 'langgraph', 5],
  ['C', 'reweave', 'langgraph', 6],
  ['A', 'reweaveSynced', 'dbos', 3],
  ['B', 'reweaveSynced', 'dbos', 1],
];

/** What only these two are raced on. */
const AGAINST_LANGGRAPH = [
  { title: '`each` or `Send` over 1,000 items', shape: 'each', size: 1000, atLeast: 5 },
  { title: 'Cold, a chain of 2,000', shape: 'chain', graphForm: 'loop', size: 2000, cold: true, atLeast: 3 },
  { title: 'Cold, a fan-out of 1,000', shape: 'fanOut', size: 1000, cold: true, atLeast: 5 },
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

async function raceLangGraph(repeats: number): Promise<Report> {
  const findings: Finding[] = [];
  const figures: Record<string, unknown> = {};
  for (const { title, atLeast, ...workload } of AGAINST_LANGGRAPH) {
    const { reweave, langgraph } = await alternate(
      { reweave: { ...workload, contender: 'reweave' }, langgraph: { ...workload, contender: 'langgraph' } },
      repeats,
    );
    const name = `${title}: Reweave against LangGraph`;
    findings.push({ name, value: langgraph.medianMs / reweave.medianMs, unit: '×', atLeast });
    if (workload.cold) {
      const value = langgraph.medianProcessMs / reweave.medianProcessMs;
      findings.push({ name: `${name}, from the start of the process`, value, unit: '×', atLeast });
    }
    figures[title] = { reweave, langgraph };
  }
  return { findings, figures };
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
    stepsPerSecond(workload, timings[workload][contender]);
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
  const more = await raceLangGraph(quick ? 1 : REPEATS);
  return {
    findings: [...findings, ...more.findings],
    figures: { versions, stepsPerSecond: panels, timings, againstLangGraph: more.figures },
  };
}
