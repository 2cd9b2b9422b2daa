// A server that is asked small questions all the while that a dense workflow appears in its folder, and then changes.
import { readFileSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DENSE_FILES, type DenseFile, textOf } from './dense-files.ts';
import { inProject, type Project, type Served, UNTHROTTLED } from './project.ts';
import type { Options, Report } from './report.ts';

const PING_MS = 20;
const LISTING = '{ workflows { name description } workflowErrors { name message } }';

interface Sample {
  /** For each version of the file, until it was listed. */
  seconds: number[];
  stallMs: number;
  peakMb: number;
}

export function peakMb(pid: number | undefined): number {
  return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6;
}

/** Gives the slowest answer until the version is listed. */
async function listed(served: Served, { fault }: DenseFile, version: string): Promise<number> {
  for (let slowestMs = 0; ; await sleep(PING_MS)) {
    const start = performance.now();
    const { workflows, workflowErrors } = await served.ask(LISTING);
    slowestMs = Math.max(slowestMs, performance.now() - start);
    const [error] = workflowErrors;
    if (error && !fault?.test(error.message)) throw new Error(error.message);
    if (fault && workflows.length > 0) throw new Error('A file that is not valid was accepted.');
    if (error || workflows[0]?.description === version) return slowestMs;
  }
}

async function sample(project: Project, file: DenseFile, bytes: number, versions: string[]): Promise<Sample> {
  project.write('reweave.yaml', UNTHROTTLED);
  project.write('workflows/.keep', '');
  const served = await project.serve();
  await served.ask(LISTING);
  const found = { seconds: [] as number[], stallMs: 0 };
  for (const version of versions) {
    project.write('next', textOf(file, bytes, version));
    renameSync(project.path('next'), project.path(`workflows/dense.${file.extension}`));
    const start = performance.now();
    found.stallMs = Math.max(found.stallMs, await listed(served, file, version));
    found.seconds.push((performance.now() - start) / 1000);
  }
  return { ...found, peakMb: peakMb(served.process.child.pid) };
}

export async function measureLoading({ quick }: Options, files = DENSE_FILES): Promise<Report> {
  const samples: Record<string, Sample> = {};
  for (const [name, file] of Object.entries(files)) {
    const versions = file.fault ? ['first'] : ['first', 'second'];
    samples[name] = await inProject((project) => sample(project, file, (quick ? 1 : 16) * 2 ** 20, versions));
  }
  const worst = (field: 'peakMb' | 'stallMs'): number => Math.max(...Object.values(samples).map((one) => one[field]));
  return {
    findings: [
      {
        name: 'Peak memory of a server that loads a dense 16 MiB workflow',
        value: worst('peakMb'),
        unit: 'MB',
        atMost: 600,
      },
      { name: 'The slowest answer of its API meanwhile', value: worst('stallMs'), unit: 'ms', atMost: 200 },
    ],
    figures: samples,
  };
}
