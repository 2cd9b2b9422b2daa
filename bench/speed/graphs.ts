import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Options, passedOver, type Report } from './report.ts';
import { trial } from './trials.ts';

const CRITICAL_PATH_MS = 5000;

export async function measureGraphs({ graphs: folder, quick }: Options): Promise<Report> {
  if (!folder) return passedOver();
  const criticalPathMs = quick ? CRITICAL_PATH_MS / 10 : CRITICAL_PATH_MS;
  const figures = [];
  for (const name of readdirSync(folder).filter((name) => name.endsWith('.json'))) {
    const file = resolve(folder, name);
    const size = { file, criticalPathMs };
    const warmUpSize = { file, criticalPathMs: 50 };
    const { ms } = await trial({ contender: 'reweave', shape: 'recorded', step: 'rest', size, warmUpSize });
    const nodes = JSON.parse(readFileSync(file, 'utf8')).length;
    figures.push({ name, nodes, criticalPathMs, ms, overPercent: 100 * (ms / criticalPathMs - 1) });
  }
  const value = Math.max(...figures.map(({ overPercent }) => overPercent));
  const name = `Time over the critical path, worst of ${figures.length} real graphs`;
  return { findings: [{ name, value, unit: '%', atMost: 5 }], figures };
}
