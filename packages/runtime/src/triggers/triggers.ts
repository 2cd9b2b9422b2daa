import { ReweaveError, type Schedule } from '@reweave/engine';
import type { Logger } from 'pino';
import { type Loop, startLoop } from '../loop.ts';
import { SYSTEM_CLOCK } from '../run/clock.ts';
import { audit } from '../store/audit.ts';
import { readTriggers, updateTrigger } from '../store/triggers.ts';
import { type TriggerView, triggerView } from '../views/trigger.ts';
import type { Catalog } from '../workflows/index.ts';
import { fireNow } from './fire.ts';
import { Receiver } from './receiver.ts';
import { Scheduler } from './scheduler.ts';
import { type Declared, type TriggerServices, triggersOf } from './services.ts';
import { UNUSED } from './state.ts';

const FLUSH_MS = 1000;

/** A tenant's schedules and webhooks. Refusals are `ReweaveError`s. */
export interface Triggers extends Pick<Receiver, 'receive' | 'refuse'> {
  /** Those of one workflow, or of all. */
  list(workflow?: string): Promise<TriggerView[]>;
  /** The times that pass while a schedule is paused never fire. */
  setPaused(workflow: string, name: string, paused: boolean, by: string): Promise<TriggerView>;
  /** Starts a run as the schedule would, and gives its id. */
  runNow(workflow: string, name: string, by: string): Promise<string>;
  /** Fires schedules, and stores what became of deliveries, until it is closed. */
  start(): Pick<Loop, 'close'>;
}

export function openTriggers(
  { tenant, store, settings, runs, log }: Omit<TriggerServices, 'catalog' | 'clock'> & { log: Logger },
  catalog: Catalog,
  clock: TriggerServices['clock'] = SYSTEM_CLOCK,
): Triggers {
  const services = { tenant, store, settings, runs, catalog, clock };
  const receiver = new Receiver(services);

  const scheduleOf = (workflow: string, name: string): Declared<Schedule> => {
    const schedules = triggersOf(services, 'schedule').filter((one) => one.workflow.name === workflow);
    const found = schedules.find(({ trigger }) => trigger.name === name);
    if (found) return found;
    const others = schedules.length > 0 ? ` It has: ${schedules.map(({ trigger }) => trigger.name).join(', ')}.` : '';
    throw new ReweaveError(
      'NOT_FOUND',
      `The workflow "${workflow}" has no schedule "${name}" for this tenant.${others}`,
    );
  };

  const list: Triggers['list'] = async (workflow) => {
    // A store that takes no writes can still be read.
    await receiver.flush().catch(() => {});
    const stored = await readTriggers(store.database);
    return triggersOf(services)
      .filter((one) => one.workflow.name === (workflow ?? one.workflow.name))
      .map((one) => triggerView(one, stored.get(one.id)?.state ?? UNUSED, settings, clock.now()));
  };

  return {
    list,
    receive: (workflow, delivery) => receiver.receive(workflow, delivery),
    refuse: (workflow, headers, message) => receiver.refuse(workflow, headers, message),
    async setPaused(workflow, name, paused, by) {
      const schedule = scheduleOf(workflow, name);
      const {
        id,
        trigger: { cron, timezone },
      } = schedule;
      const now = clock.now();
      await updateTrigger(store.database, id, now, (state) => {
        if (paused === (state.paused !== undefined)) return undefined;
        if (paused) return { ...state, paused: { at: now, by } };
        return {
          ...state,
          paused: undefined,
          cursor: { cron, timezone, through: Math.max(now, state.cursor?.through ?? 0) },
        };
      });
      await audit(store, {
        by,
        action: paused ? 'pauseSchedule' : 'resumeSchedule',
        subject: id,
        details: { workflow },
      });
      return triggerView(schedule, (await readTriggers(store.database)).get(id)?.state ?? UNUSED, settings, now);
    },
    async runNow(workflow, name, by) {
      const runId = await fireNow(services, scheduleOf(workflow, name), by);
      await audit(store, { by, action: 'startRun', subject: runId, details: { workflow, schedule: name } });
      return runId;
    },
    start() {
      const scheduler = new Scheduler(services);
      const loops = [
        startLoop('Firing schedules', log, () => scheduler.pass()),
        startLoop('Recording deliveries', log, () => receiver.flush().then(() => FLUSH_MS)),
      ];
      return {
        async close() {
          await Promise.all(loops.map((loop) => loop.close()));
          await receiver.flush().catch((error) => log.warn(`The last deliveries were not counted: ${error.message}`));
        },
      };
    },
  };
}
