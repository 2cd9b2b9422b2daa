// One server that is filled with real runs through its API: its memory on the way, and its queries at the end.
import { setTimeout as sleep } from 'node:timers/promises';
import { countRows } from './database.ts';
import { countRuns, residentMb, rested, startRuns, until } from './load.ts';
import { chainOf, inProject, type Project, type Served, step, UNTHROTTLED } from './project.ts';
import { timeQueries } from './queries.ts';
import { median, type Options, type Report } from './report.ts';

const WORKFLOWS = 7;
const ROUNDS = 20;
const CITIES = ['Zürich', 'Lisboa', 'Kraków', 'Oslo', 'Αθήνα', '東京', 'Lagos', 'Québec', 'Lima'];

function serve(project: Project): Promise<Served> {
  project.write('reweave.yaml', { ...UNTHROTTLED, retry: { delay: '1ms' } });
  const nodes = chainOf([...Array(3).fill(step('nothing')), step('asTold', { schema: { type: 'number' } })]);
  const title = 'Order {{ input.order }}';
  const escalation = { timeout: '1ms', onTimeout: 'fail' };
  for (let number = 0; number < WORKFLOWS; number += 1) project.workflow(`flow${number}`, { title, nodes, escalation });
  project.workflow('gated', { nodes: chainOf([step('nothing'), step('nothing', { approve: true })]) });
  return project.serve();
}

/** Of each hundred runs, 2 fail for good and 15 are repaired. */
function runOf(number: number): object {
  const fate = number % 50 === 0 ? 'fail' : number % 20 > 16 ? 'wrongOnce' : 'nothing';
  const customer = { email: `customer${number % 5000}@example.com`, city: CITIES[number % CITIES.length] };
  const lines = [7, 11].map((factor) => ({ sku: `SKU-${(number * factor) % 900}`, quantity: 1 + (number % 4) }));
  const input = { fate, order: `A-${1_000_000 + number}`, customer, lines };
  return { workflow: `flow${number % WORKFLOWS}`, input, idempotencyKey: `shop:${number}` };
}

/** Gives the server's memory after each round. */
async function fill(served: Served, rounds: number, runsEach: number, next: () => object): Promise<number[]> {
  const samplesMb: number[] = [];
  while (samplesMb.length < rounds) {
    await startRuns(served, runsEach, next);
    await rested(served);
    samplesMb.push(residentMb(served));
  }
  return samplesMb;
}

export function measureVolume({ quick }: Options): Promise<Report> {
  return inProject(async (project) => {
    const [runs, paused] = quick ? [2000, 500] : [100_000, 10_000];
    const served = await serve(project);
    await rested(served);
    const idleMb = await sleep(3000).then(() => residentMb(served));
    let started = 0;
    const runningMb = await fill(served, ROUNDS, runs / ROUNDS, () => runOf(started++));
    const pausingMb = await fill(served, 5, paused / 5, () => ({ workflow: 'gated' }));
    await until('the charts to catch up', () => countRows(project, 'Run WHERE tallied = 0') === 0, 500);
    if ((await countRuns(served, 'PAUSED')) !== paused) throw new Error('The wrong number of runs is paused.');
    const tables = ['Run', 'Event', 'GraphMutation', 'Escalation', 'DeadLetter'];
    const rows = Object.fromEntries(tables.map((table) => [table, countRows(project, table)]));
    const queries = await timeQueries(served, quick ? 2 : 40);
    await served.stop();
    const restarted = await project.serve();
    await rested(restarted);
    const restartedMb = await sleep(3000).then(() => residentMb(restarted));

    // The first quarter is the heap and the caches growing to their working size.
    const [earlyMb, lateMb] = [median(runningMb.slice(5, 10)), median(runningMb.slice(-5))];
    const [allRuns, allPaused, allEvents] = [runs, paused, rows.Event].map((count) => count?.toLocaleString('en'));
    const growth = { unit: '%', atMost: 10 };
    return {
      findings: [
        { name: 'Memory of an idle server', value: idleMb, unit: 'MB', atMost: 200 },
        { name: `Growth of memory over ${allRuns} runs`, value: 100 * (lateMb / earlyMb - 1), ...growth },
        {
          name: `Growth of memory as ${allPaused} more pause`,
          value: 100 * (median(pausingMb.slice(-3)) / lateMb - 1),
          ...growth,
        },
        { name: 'Memory of a server restarted on all those', value: restartedMb, unit: 'MB', atMost: 200 },
        {
          name: `Slowest of ${queries.length} console queries at ${allEvents} events, p95`,
          value: queries[0]?.p95Ms ?? Number.NaN,
          unit: 'ms',
          atMost: 50,
        },
      ],
      figures: { rows, runningMb, pausingMb, queries },
    };
  });
}
