import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createRuntime } from '../../dist/library.js';

const STEPS = fileURLToPath(new URL('steps.mjs', import.meta.url));

/** A step that is not `idempotent` has its intent synced to disk before it runs. */
export async function open({ directory, nodes, warmUpNodes = [], input, warmUpInput, ...options }) {
  const { idempotent = true, step = 'nothing', node } = options;
  const write = (name, graph) => {
    const entries = graph.map(({ id, ...own }) => [id, { call: `${STEPS}#${step}`, idempotent, ...node, ...own }]);
    const concurrency = input ? graph[0].concurrency : graph.length;
    const workflow = { concurrency, nodes: Object.fromEntries(entries) };
    writeFileSync(join(directory, `workflows/${name}.json`), JSON.stringify(workflow));
  };
  mkdirSync(join(directory, 'workflows'));
  write('measured', nodes);
  if (warmUpNodes.length > 0) write('warm-up', warmUpNodes);
  const { runs, close } = await createRuntime({ directory });
  const run = async (name, input) => {
    const { status, escalations } = await runs.wait(await runs.start(name, { input }));
    if (status !== 'COMPLETED') throw new Error(`The run is ${status}. ${escalations[0]?.summary ?? ''}`);
  };
  return { run: () => run('measured', input), warmUp: () => run('warm-up', warmUpInput), close };
}
