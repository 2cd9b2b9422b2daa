// One case of the benchmark of large values, in a fresh process on a fresh database.
import { deepStrictEqual } from 'node:assert';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { randomValue } from '../trials/value-steps.mjs';
import { countRows, peek } from './database.ts';
import { countRuns, until } from './load.ts';
import { inProject, type Project } from './project.ts';
import type { Case, Surroundings } from './value-cases.ts';

const TRIAL = fileURLToPath(new URL('../trials/values.mjs', import.meta.url));
const TICKS_A_SECOND = 100;

export type Door = 'library' | 'server';

interface Costs {
  cpuSeconds: number;
  peakMb: number;
}

export interface Sample extends Costs {
  name: string;
  storedMb: number;
}

type Trial = (project: Project, measured: Case) => Promise<Costs & { results: { result: unknown }[] }>;

const serveValues: RequestListener = async (request, response) => {
  const [, shape, bytes] = String(request.url).split('/');
  const value = shape && randomValue(shape, Number(bytes));
  if (!value) response.end(Buffer.concat(await request.toArray()));
  else response.end(shape === 'text' ? value : JSON.stringify(value));
};

const throughLibrary: Trial = async ({ directory }, { runs, input }) => {
  const { stdout } = await promisify(execFile)(process.execPath, [TRIAL, JSON.stringify({ directory, runs, input })], {
    maxBuffer: 2 ** 24,
  });
  return JSON.parse(stdout);
};

const throughServer: Trial = async (project, { runs, input }) => {
  const served = await project.serve();
  const proc = (file: string): string => readFileSync(`/proc/${served.process.child.pid}/${file}`, 'utf8');
  const cpuSeconds = (): number => {
    const [user, system] = proc('stat').split(') ')[1].split(' ').slice(11, 13);
    return (Number(user) + Number(system)) / TICKS_A_SECOND;
  };
  const inputs = Array.from({ length: runs }, () => input && { data: randomValue(input.shape, input.bytes) });
  const before = cpuSeconds();
  const ids = await Promise.all(inputs.map((given) => served.startRun('measured', given)));
  await until('the runs to end', async () => (await countRuns(served, 'COMPLETED', 'FAILED', 'PAUSED')) === runs, 250);
  await until('the runs to be indexed and counted', () => countRows(project, '"Run" WHERE NOT "tallied"') === 0);
  const spent = cpuSeconds() - before;
  const results = [];
  for (const id of ids)
    results.push((await served.ask('query($id: ID!) { run(id: $id) { output } }', { id })).run.output);
  const peakMb = (Number(/VmHWM:\s*(\d+)/.exec(proc('status'))?.[1]) * 1024) / 1e6;
  await served.stop();
  return { results, cpuSeconds: spent, peakMb };
};

export function tryCase(door: Door, caseIn: (at: Surroundings) => Case): Promise<Sample> {
  return inProject(async (project) => {
    const service = createServer(serveValues).listen(0, '127.0.0.1');
    try {
      await once(service, 'listening');
      const directory = project.path('met');
      mkdirSync(directory);
      const measured = caseIn({ url: `http://127.0.0.1:${(service.address() as AddressInfo).port}`, directory });
      project.workflow('measured', measured.workflow);
      const { results, ...costs } = await (door === 'library' ? throughLibrary : throughServer)(project, measured);
      for (const output of results) deepStrictEqual(output?.result ?? output, measured.expected);
      peek(project, 'PRAGMA wal_checkpoint(TRUNCATE)');
      const storedMb = statSync(project.path('.reweave/default/reweave.db')).size / 1e6;
      return { name: `${measured.name}, in ${door === 'library' ? 'the library' : 'a server'}`, storedMb, ...costs };
    } finally {
      service.close();
    }
  });
}
