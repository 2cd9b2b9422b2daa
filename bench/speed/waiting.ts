// A server whose runs all wait: its memory once it has gone idle, and that of a server restarted on them.
import { setTimeout as sleep } from 'node:timers/promises';
import { countRuns, residentMb, rested, startRuns, until } from './load.ts';
import { inProject, type Served, UNTHROTTLED } from './project.ts';
import type { Options, Report } from './report.ts';

const ROUNDS = 20;
/** V8 gives memory back only after a spell with little to do. */
const IDLE_SECONDS = 60;

const WAITS = {
  event: { wait: { event: 'paid', key: '{{ input.order }}' }, timeout: '3d', default: null },
  timer: { sleep: '3d' },
};

/** The server's memory in each second, while nothing is asked of it. */
async function idle(served: Served, seconds: number): Promise<number[]> {
  const samplesMb: number[] = [];
  while (samplesMb.length < seconds) samplesMb.push(await sleep(1000).then(() => residentMb(served)));
  return samplesMb;
}

export function measureWaiting({ quick }: Options): Promise<Report> {
  return inProject(async (project) => {
    const [runs, seconds] = quick ? [2000, 3] : [100_000, IDLE_SECONDS];
    project.write('reweave.yaml', UNTHROTTLED);
    for (const [name, hold] of Object.entries(WAITS)) project.workflow(name, { nodes: { hold } });
    const served = await project.serve();
    let started = 0;
    const next = (): object => ({ workflow: started % 2 ? 'timer' : 'event', input: { order: `A-${started++}` } });
    for (let round = 0; round < ROUNDS; round += 1) {
      await startRuns(served, runs / ROUNDS, next);
      await rested(served);
    }
    if ((await countRuns(served, 'WAITING')) !== runs) throw new Error('The wrong number of runs is waiting.');
    const filledMb = await idle(served, seconds);
    await served.stop();
    const restarted = await project.serve();
    const restartedMb = await idle(restarted, seconds);
    await restarted.ask('mutation { sendEvent(input: { name: "paid", key: "A-0" }) }');
    await until('the event to wake its run', async () => (await countRuns(restarted, 'COMPLETED')) === 1);

    const memory = (name: string, samplesMb: number[]) =>
      ({ name, value: samplesMb.at(-1) ?? Number.NaN, unit: 'MB', atMost: 200 }) as const;
    return {
      findings: [
        memory(`Memory of an idle server that has started ${runs.toLocaleString('en')} waiting runs`, filledMb),
        memory('Memory of a server restarted on those', restartedMb),
      ],
      figures: { filledMb, restartedMb },
    };
  });
}
