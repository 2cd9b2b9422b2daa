// It needs Linux, and `temporal`, `initdb` and `postgres` on the PATH.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Services, startServices, startWorkers } from '../../test/cluster/services.ts';
import { call, STEPS, startWitness } from '../../test/cluster/witness.ts';
import { Project, type Running, type Served } from '../../test/support/index.ts';
import type { Report } from './report.ts';

const SLOTS = 8;
const STEP_MS = 200;
const CHAIN = 10;
/** Enough that the last round of runs, which leaves slots idle, is a small part of the time. */
const RUNS_PER_SLOT = 15;
const COSTED_RUNS = 240;
const TICK_MS = 10;

const WAIT = `import { setTimeout as sleep } from 'node:timers/promises';
export default async ({ input }) => (await sleep(input.waitMs), 'x'.repeat(100));`;

type Costs = Record<string, number>;

interface Rig extends Services {
  project: Project;
  api: Served;
  workers: Running[];
  sql(text: string): Promise<Record<string, number>>;
}

function chainOf(length: number): object {
  const step = (place: number): object => ({ call: './wait.mjs', needs: place > 0 ? [`step${place - 1}`] : [] });
  return { nodes: Object.fromEntries(Array.from({ length }, (_, place) => [`step${place}`, step(place)])) };
}

/** Keeps two runs a slot open through the API, and gives the seconds from the first start to the last finish. */
async function complete({ api, sql, workers }: Rig, workflow: string, runs: number, waitMs: number): Promise<number> {
  const since = Date.now();
  let started = 0;
  for (;;) {
    const { completed, finished, last } =
      await sql(`SELECT count(*) FILTER (WHERE "status" = 'COMPLETED')::int AS completed,
      count("finishedAt")::int AS finished, max("finishedAt") AS last FROM "Run" WHERE "startedAt" >= ${since}`);
    if (finished !== completed) throw new Error(`A run of ${workflow} failed.`);
    if (completed === runs) return (last - since) / 1000;
    const due = Math.min(runs, completed + 2 * SLOTS * workers.length) - started;
    started += due;
    await Promise.all([sleep(250), ...Array.from({ length: due }, () => api.startRun(workflow, { waitMs }))]);
  }
}

async function stepsPerSecond(rig: Rig, workers: number): Promise<number> {
  rig.workers.push(...(await startWorkers(rig.project, workers - rig.workers.length)));
  await complete(rig, 'long', 2 * workers * SLOTS, 20);
  const runs = workers * SLOTS * RUNS_PER_SLOT;
  return (runs * CHAIN) / (await complete(rig, 'long', runs, STEP_MS));
}

/** Of a process and its children, living and ended. */
function cpuMs(pid?: number): number {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return sum(ticks.map(Number)) * TICK_MS + sum(children.map(Number).map(cpuMs));
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

async function meters({ api, workers, postgres, temporal, sql }: Rig): Promise<Costs> {
  // Workflows end, and the charts are tallied, a moment after their runs.
  await sleep(1500);
  const metrics = (await (await fetch(temporal.metricsUrl)).text()).split('\n');
  const calls = metrics.filter((line) => /^(temporal_)?service_requests\{.*service_name="frontend"/.test(line));
  return {
    workerCpuMs: sum(workers.map(({ child }) => cpuMs(child.pid))),
    serverCpuMs: cpuMs(api.process.child.pid),
    postgresCpuMs: cpuMs(postgres.pid()),
    temporalCpuMs: cpuMs(temporal.pid()),
    temporalCalls: sum(calls.map((line) => Number(line.split(' ').at(-1)))),
    ...(await sql(`SELECT (pg_database_size(current_database()) - pg_total_relation_size('"Change"'))::float8 AS "databaseBytes",
      (pg_current_wal_lsn() - '0/0')::float8 AS "walBytes"`)),
  };
}

function combine(a: Costs, b: Costs, by: (a: number, b: number) => number): Costs {
  return Object.fromEntries(Object.keys(a).map((name) => [name, by(a[name], b[name])]));
}

/** Runs of two lengths tell what a step costs from what a run costs besides its steps. */
async function costs(rig: Rig): Promise<{ perStep: Costs; perRun: Costs }> {
  const readings = [await meters(rig)];
  for (const workflow of ['short', 'long']) {
    await complete(rig, workflow, COSTED_RUNS, 20);
    readings.push(await meters(rig));
  }
  const [short, long] = [1, 2].map((at) => combine(readings[at], readings[at - 1], (a, b) => (a - b) / COSTED_RUNS));
  const perStep = combine(long, short, (a, b) => (a - b) / (CHAIN - 1));
  return { perStep, perRun: combine(short, perStep, (a, b) => a - b) };
}

/** From `kill -9` of a worker until the last of its runs has its step running on another. The lease is the default. */
async function takeoverSeconds(
  { api, workers }: Rig,
  witness: Awaited<ReturnType<typeof startWitness>>,
): Promise<number> {
  await Promise.all(Array.from({ length: SLOTS }, () => api.startRun('held', { hold: 'work' })));
  while (witness.visits.length < SLOTS) await sleep(50);
  await sleep(2000);
  const { pid } = witness.visits[0];
  const orphans = witness.visits.filter((visit) => visit.pid === pid);
  const killedAt = performance.now();
  await workers.find(({ child }) => child.pid === pid)?.stop('SIGKILL');
  while (orphans.some(({ runId }) => witness.of(runId).length < 2)) await sleep(50);
  return (performance.now() - killedAt) / 1000;
}

export async function measureCluster(): Promise<Report> {
  const [services, witness, project] = [await startServices({ durable: true }), await startWitness(), new Project()];
  try {
    const settings = await services.settings();
    project.write('reweave.yaml', { ...settings, limits: { activeRuns: SLOTS } });
    project.write('workflows/wait.mjs', WAIT);
    project.write('workflows/steps.mjs', STEPS);
    project.workflow('short', chainOf(1));
    project.workflow('long', chainOf(CHAIN));
    project.workflow('held', { nodes: { work: { ...call(), idempotent: true } } });
    project.env.WITNESS = witness.url;
    const url = `${settings.database}?options=-csearch_path%3Dreweave_default`;
    const sql: Rig['sql'] = async (text) => (await services.postgres.query(text, url))[0];
    const rig: Rig = { ...services, project, sql, api: await project.serve(), workers: [] };
    const [oneWorker, threeWorkers] = [await stepsPerSecond(rig, 1), await stepsPerSecond(rig, 3)];
    const residentMb = ({ child }: Running): number =>
      Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) / 1024;
    const figures = {
      stepsPerSecond: { oneWorker, threeWorkers },
      ...(await costs(rig)),
      workerMb: Math.max(...rig.workers.map(residentMb)),
    };
    const findings = [
      { name: 'Throughput of three workers against one', value: threeWorkers / oneWorker, unit: '×', atLeast: 2.5 },
      { name: 'Takeover from a dead worker', value: await takeoverSeconds(rig, witness), unit: 's', atMost: 15 },
    ];
    return { findings, figures };
  } finally {
    await project.close();
    witness.close();
    await services.close();
  }
}
