// A server that one workflow keeps as busy as it can, and short runs of another that are started after all of those.
import { countRuns, startRuns, until } from './load.ts';
import { chainOf, inProject, type Served, step, UNTHROTTLED } from './project.ts';
import { median, type Options, type Report, timed } from './report.ts';

const STEPS = 3;
const SAMPLES = 3;

interface Crowd {
  definition: object;
  runs: number;
}

function crowdsOf(size: number): Record<string, Crowd> {
  const paced = { send: { ...step('nothing'), rate: { requests: '2/s' } } };
  const items = Array.from({ length: 10 * size }, (_, item) => item);
  return {
    quick: { definition: { nodes: chainOf(Array(100).fill(step('nothing'))) }, runs: size },
    slow: { definition: { nodes: { nap: step('rest', { with: { ms: 60_000 } }) } }, runs: size },
    paced: { definition: { skills: paced, nodes: { send: { skill: 'send' } } }, runs: size },
    'fan-out': {
      definition: { concurrency: 1000, nodes: { nap: step('rest', { each: items, with: { ms: 500 } }) } },
      runs: 1,
    },
  };
}

async function runOther(served: Served, token: string): Promise<void> {
  const { id } = (await served.ask('mutation { startRun(input: { workflow: "other" }) { id } }', {}, token)).startRun;
  const isDone = async (): Promise<boolean> => {
    const { run } = await served.ask('query($id: ID!) { run(id: $id) { status } }', { id }, token);
    if (run.status === 'FAILED') throw new Error('The short run failed.');
    return run.status === 'COMPLETED';
  };
  await until('the short run', isDone, 20);
}

function sample({ definition, runs }: Crowd): Promise<Record<'workflow' | 'tenant', number>> {
  return inProject(async (project) => {
    project.write('reweave.yaml', UNTHROTTLED);
    project.workflow('busy', definition);
    project.workflow('other', { nodes: chainOf(Array(STEPS).fill(step('nothing'))) });
    const served = await project.serve();
    const tokens = { workflow: served.token, tenant: await project.token('admin', '--tenant', 'other') };
    for (const token of Object.values(tokens)) await runOther(served, token);
    if (runs > 1) await startRuns(served, runs, () => ({ workflow: 'busy' }));
    else await served.startRun('busy');
    const samples = { workflow: [] as number[], tenant: [] as number[] };
    for (let round = 0; round < SAMPLES; round++) {
      for (const other of ['workflow', 'tenant'] as const)
        samples[other].push(await timed(() => runOther(served, tokens[other])));
    }
    const unfinished = await countRuns(served, 'EXECUTING', 'WAITING');
    if (unfinished < runs / 4) throw new Error('The crowd was gone before the short runs had ended.');
    return { workflow: median(samples.workflow), tenant: median(samples.tenant) };
  });
}

export async function measureFairness({ quick }: Options): Promise<Report> {
  const figures: Record<string, Record<'workflow' | 'tenant', number>> = {};
  for (const [name, crowd] of Object.entries(crowdsOf(quick ? 1000 : 2000))) figures[name] = await sample(crowd);
  const findings = (['workflow', 'tenant'] as const).map((other) => ({
    name: `A short run of another ${other} behind the worst of four crowds`,
    value: Math.max(...Object.values(figures).map((figure) => figure[other])),
    unit: 'ms',
    atMost: 1000,
  }));
  return { findings, figures };
}
