import { ReweaveError, type Schedule } from '@reweave/engine';
import { QueueFull } from '../run/runs.ts';
import { isUnavailable } from '../store/index.ts';
import { isUnfinished } from '../store/runs.ts';
import { updateTrigger } from '../store/triggers.ts';
import { renderJson } from '../templates/render.ts';
import { timeView } from '../views/time.ts';
import { causeOf, type Declared, scopeFor, startOnce, type TriggerServices } from './services.ts';
import { afterFiring, type Firing, type TriggerState } from './state.ts';

type Pending = NonNullable<TriggerState['pending']>;

/** The schedule's last run, if that keeps another from starting. */
export async function overlapOf(
  { store }: TriggerServices,
  { overlap }: Schedule,
  { lastRunId }: TriggerState,
): Promise<string | undefined> {
  return overlap === 'skip' && lastRunId && (await isUnfinished(store.database, lastRunId)) ? lastRunId : undefined;
}

function start(
  services: TriggerServices,
  { workflow, trigger }: Declared<Schedule>,
  { at, by }: Pending,
): Promise<string> {
  const scheduledAt = timeView(at);
  return startOnce(services, workflow, {
    input: renderJson(trigger.input ?? {}, { ...scopeFor(services, workflow, { scheduledAt }), now: at }),
    idempotencyKey: `${trigger.name}:${by ? 'now:' : ''}${scheduledAt}`,
    startedBy: by ?? 'schedule',
  });
}

/**
 * Starts the run of a pending time, and records how that went. Any number of processes may, as the run has the time as
 * its key. While the store is away or the queue is full, the time stays pending.
 */
export async function fire(services: TriggerServices, schedule: Declared<Schedule>, pending: Pending): Promise<Firing> {
  let firing: Firing;
  let mustWait = false;
  try {
    firing = { ...pending, count: 1, outcome: 'STARTED', runId: await start(services, schedule, pending) };
  } catch (error) {
    if (isUnavailable(error)) throw error;
    firing = { ...pending, count: 1, outcome: 'FAILED', message: causeOf(services, schedule.workflow, error) };
    mustWait = error instanceof QueueFull && !pending.by;
  }
  const now = services.clock.now();
  await updateTrigger(services.store.database, schedule.id, now, (state) => {
    if (state.pending?.at !== pending.at || (mustWait && state.firings[0]?.at === pending.at)) return undefined;
    const lastRunId = firing.runId ?? state.lastRunId;
    return { ...afterFiring(state, firing, now), lastRunId, pending: mustWait ? pending : undefined };
  });
  return firing;
}

/** Starts a run as the schedule would, with the present as its time. A pause does not prevent that, and `overlap` does. */
export async function fireNow(services: TriggerServices, schedule: Declared<Schedule>, by: string): Promise<string> {
  const pending = { at: services.clock.now(), by };
  await updateTrigger(services.store.database, schedule.id, pending.at, async (state) => {
    if (state.pending) throw new ReweaveError('CONFLICT', 'This schedule is starting a run right now. Try again.');
    const runId = await overlapOf(services, schedule.trigger, state);
    if (!runId) return { ...state, pending };
    const message = `This schedule's last run, ${runId}, is unfinished, and its overlap is skip. Let that run end, or cancel it.`;
    throw new ReweaveError('CONFLICT', message);
  });
  const { runId, message = '' } = await fire(services, schedule, pending);
  if (runId) return runId;
  throw new ReweaveError('BAD_USER_INPUT', message);
}
