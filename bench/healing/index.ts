import { setMaxListeners } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { FAULTS } from './faults.ts';
import { judge } from './judge.ts';
import { runLangGraph } from './langgraph.ts';
import type { HealingReport } from './report.ts';
import { runReweave } from './reweave.ts';
import { type Ending, planTrial, type Task, type Trial } from './trial.ts';
import { openWorld, type World } from './world.ts';

export { formatHealing, type HealingReport } from './report.ts';

/** Every fault meets each graph up to this size, and one larger graph, in turn. */
const SMALL_GRAPH = 250;

const POLICIES: Record<string, (trial: Trial, world: World) => Promise<Ending>> = {
  Retries: (trial, world) => runLangGraph(trial, world, { fallback: false }),
  Fallback: (trial, world) => runLangGraph(trial, world, { fallback: true }),
  Reweave: runReweave,
};

async function readGraphs(folder: string): Promise<{ name: string; tasks: Task[] }[]> {
  const files = (await readdir(folder)).filter((file) => file.endsWith('.json')).sort();
  if (files.length === 0) throw new Error(`${folder} holds no graph: a JSON list of { id, parents }.`);
  const read = async (file: string): Promise<Task[]> => JSON.parse(await readFile(join(folder, file), 'utf8'));
  return Promise.all(files.map(async (file) => ({ name: basename(file, '.json'), tasks: await read(file) })));
}

/** `only` picks the faults whose name or kind holds that text. */
export async function measureHealing(graphsFolder: string, { seed = '1', only = '' } = {}): Promise<HealingReport> {
  // LangChain adds a listener to one signal for each call in flight, and Node warns of more than ten.
  setMaxListeners(0);
  const graphs = await readGraphs(graphsFolder);
  const small = graphs.filter(({ tasks }) => tasks.length <= SMALL_GRAPH);
  const large = graphs.filter((graph) => !small.includes(graph));
  const results: HealingReport['results'] = [];
  for (const [index, fault] of FAULTS.entries()) {
    if (!fault.name.includes(only) && !fault.kind.includes(only)) continue;
    for (const { name, tasks } of [...small, ...large.filter((_, turn) => turn === index % large.length)]) {
      const trial = planTrial(tasks, fault, `${seed} ${name} ${fault.name}`);
      for (const [policy, run] of Object.entries(POLICIES)) {
        const world = await openWorld(trial);
        const ending = await run(trial, world).finally(world.close);
        const { kind } = fault;
        results.push({
          kind,
          fault: fault.name,
          graph: name,
          policy,
          reason: ending.reason,
          ...judge(trial, ending, world),
        });
      }
    }
  }
  return { seed, results };
}
