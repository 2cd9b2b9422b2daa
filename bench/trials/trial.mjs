// One contender on one workload, in a process of its own. Trials are plain JavaScript, so no loader is in the figures.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { INPUTS, SHAPES } from './shapes.mjs';
import { tally } from './steps.mjs';

const WARM_UPS = 2;

const { contender, shape, size, runs = 1, atOnce = 1, warmUpSize, cold, ...options } = JSON.parse(process.argv[2]);
const nodes = SHAPES[shape](size);
// Only Reweave can be warmed up on another graph.
const warmUpNodes = warmUpSize && SHAPES[shape](warmUpSize);
const [input, warmUpInput] = [size, warmUpSize].map((count) => count && INPUTS[shape]?.(count));
const steps = runs * (input?.list ?? nodes).length;
const directory = mkdtempSync(join(tmpdir(), 'reweave-bench-'));
const { open } = await import(`./${contender}.mjs`);
const engine = await open({ directory, nodes, warmUpNodes, input, warmUpInput, shape, ...options });

async function workload(run) {
  let left = runs;
  const lane = async () => {
    while (left-- > 0) await run();
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
}

try {
  for (let left = cold ? 0 : WARM_UPS; left > 0; left -= 1) await workload(warmUpNodes ? engine.warmUp : engine.run);
  tally[0] = 0;
  const [start, cpuStart] = [performance.now(), process.cpuUsage()];
  await workload(engine.run);
  const [end, { user, system }] = [performance.now(), process.cpuUsage(cpuStart)];
  if (tally[0] !== steps) throw new Error(`${tally[0]} of ${steps} steps were run.`);
  console.log(JSON.stringify({ ms: end - start, processMs: end, cpuMs: (user + system) / 1000 }));
} finally {
  await engine.close();
  rmSync(directory, { recursive: true, force: true });
}
