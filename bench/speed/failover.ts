import { type Fault, type Simulator, startSimulator } from '../../packages/simulator/src/index.ts';
import { until } from './load.ts';
import { inProject, type Project, type Served, UNTHROTTLED } from './project.ts';
import { median, type Options, type Report } from './report.ts';

const PROVIDERS = ['first', 'second'];
const WARM_UPS = 5;
const RUN = 'query($id: ID!) { run(id: $id) { status startedAt finishedAt output } }';

function serve(project: Project, simulator: Simulator): Promise<Served> {
  const each = (entry: (name: string) => [string, object]): object => Object.fromEntries(PROVIDERS.map(entry));
  project.write('reweave.yaml', {
    ...UNTHROTTLED,
    providers: each((name) => [name, { type: 'openai-compatible', baseUrl: simulator.baseUrl(name) }]),
    models: each((name) => [`${name}/model`, { family: name, tier: 1, usdPerMillion: { input: 0, output: 0 } }]),
    fallback: PROVIDERS.map((name) => `${name}/model`),
  });
  project.workflow('ask', { nodes: { ask: { llm: { prompt: 'Who are you?' } } } });
  return project.serve();
}

/** How long a run takes while the first provider has this fault. */
async function runMs(served: Served, simulator: Simulator, fault?: Fault): Promise<number> {
  if (fault) simulator.break('first', fault);
  else simulator.mend('first');
  const id = await served.startRun('ask');
  await until('the run to end', async () => (await served.ask(RUN, { id })).run.status === 'COMPLETED', 25);
  const { startedAt, finishedAt, output } = (await served.ask(RUN, { id })).run;
  if (output.ask !== (fault ? 'second' : 'first')) throw new Error(`The answer came from the ${output.ask} provider.`);
  return Date.parse(finishedAt) - Date.parse(startedAt);
}

/** The longest time in which a provider that fails every call, under steady demand, is left alone. */
async function cooldownMs(served: Served, simulator: Simulator): Promise<number> {
  const gapMs = (): number => {
    const [before, last] = simulator.calls.filter(({ provider }) => provider === 'first').slice(-2);
    return (last?.at ?? 0) - (before?.at ?? 0);
  };
  await until('the breaker to let a probe through', async () => {
    await runMs(served, simulator, 'server-error');
    return gapMs() > 5000;
  });
  return gapMs();
}

export async function measureFailover({ quick }: Options): Promise<Report> {
  const simulator = await startSimulator({ script: ({ provider }) => provider });
  return inProject(async (project): Promise<Report> => {
    const served = await serve(project, simulator);
    const [healthyMs, failingMs]: [number[], number[]] = [[], []];
    // The successes in between keep the breaker closed, so each failover pays for a failed call.
    for (let round = 0; round < WARM_UPS + (quick ? 3 : 41); round += 1) {
      failingMs.push(await runMs(served, simulator, 'server-error'));
      healthyMs.push(await runMs(served, simulator));
    }
    const addedMs = median(failingMs.slice(WARM_UPS)) - median(healthyMs.slice(WARM_UPS));
    const hangMs = await runMs(served, simulator, 'hang');
    await runMs(served, simulator);
    const restMs = await cooldownMs(served, simulator);
    return {
      findings: [
        { name: 'Time that failover from a failing provider adds', value: addedMs, unit: 'ms', atMost: 50 },
        { name: 'Failover from a provider that hangs', value: hangMs / 1000, unit: 's', atMost: 10 },
        { name: 'Breaker cooldown', value: restMs / 1000, unit: 's', atLeast: 30, atMost: 31 },
      ],
      figures: { healthyMs, failingMs },
    };
  }).finally(() => simulator.close());
}
