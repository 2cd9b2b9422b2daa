import { HANDOVER } from '../../packages/runtime/src/actions/performer.ts';
import { wakeRuns } from '../../packages/runtime/src/store/wake-runs.ts';
import type { Process } from './process.ts';
import { type Answer, CUT_SHORT, NEVER_STARTED } from './script.ts';
import type { World } from './world.ts';

interface Task {
  isClaimed?: boolean;
  answer?: Answer;
  waiters: (() => void)[];
}

/** External workers. A task outlives the process that queued it, and is done once however often it is dispatched. */
export class Workers {
  readonly #tasks = new Map<string, Task>();
  #areDismissed = false;

  constructor(private readonly world: World) {}

  /** They claim nothing more. */
  dismiss(): void {
    this.#areDismissed = true;
  }

  dispatch(process: Process, id: string, { runId, stop: { signal }, onQueued }, work: () => Answer): Promise<Answer> {
    const task = this.#tasks.get(id) ?? { waiters: [] };
    this.#tasks.set(id, task);
    if (!signal.aborted && this.world.witness.owns(process.id, runId)) this.#offer(task, runId, work);
    return new Promise((resolve) => {
      const look = () => {
        const withdrawn = task.isClaimed ? CUT_SHORT : NEVER_STARTED;
        if (signal.aborted && signal.reason !== HANDOVER) task.answer ??= withdrawn;
        if (task.answer || signal.aborted) resolve(task.answer ?? withdrawn);
        else onQueued?.();
      };
      const wake = () => process.after(1, look);
      task.waiters.push(wake);
      signal.addEventListener('abort', wake);
      wake();
    });
  }

  /** A task that only the run's earlier owner wanted is given to nobody. */
  #offer(task: Task, runId: string, work: () => Answer): void {
    const { random, store, timeline, witness } = this.world;
    const run = witness.runs.get(runId);
    const { fence } = run.owner;
    timeline.after(random.between(1, 200), () => {
      if (this.#areDismissed || task.answer || task.isClaimed || run.owner.fence !== fence) return;
      task.isClaimed = true;
      const answer = work();
      timeline.after(random.between(1, 400), () => {
        task.answer ??= answer;
        for (const wake of task.waiters) wake();
        if (!this.#areDismissed) void wakeRuns(store.database, [runId], timeline.now + this.world.clockErrorMs);
      });
    });
  }
}
