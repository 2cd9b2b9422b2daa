import { BASELINES, runBaseline } from './baselines.ts';
import { type Ending, judge, type Verdict } from './judge.ts';
import type { Models } from './models.ts';
import { openProject } from './reweave.ts';
import type { Task } from './tasks.ts';
import { type Account, openWorld } from './world.ts';

export const REWEAVE = 'Reweave';
export const SYSTEMS = [...Object.keys(BASELINES), REWEAVE];

export interface Outcome extends Account {
  verdict: Verdict;
  ending: Ending;
}

export interface Result {
  task: Task;
  /** By the system's name. */
  outcomes: Record<string, Outcome>;
}

/** Gives each task to every system in turn. A system gets only the task's kind and material. */
export async function* play(tasks: Task[], models: Models): AsyncGenerator<Result> {
  const world = await openWorld(models);
  const project = await openProject(world.url);
  try {
    for (const task of tasks) {
      const { kind, material } = task;
      const outcomes: Result['outcomes'] = {};
      for (const system of SYSTEMS) {
        const account = world.open(task);
        const ending = await (system === REWEAVE
          ? project.run(kind, material)
          : runBaseline(BASELINES[system], world.url, kind, material));
        world.assertSound();
        outcomes[system] = { verdict: judge(task, ending, account), ending, ...account };
      }
      yield { task, outcomes };
    }
  } finally {
    await project.close();
    await world.close();
  }
}
