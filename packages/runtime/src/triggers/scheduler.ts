import { basename } from 'node:path';
import type { Schedule } from '@reweave/engine';
import { readTrigger, readTriggers, replaceTrigger, type StoredTrigger, updateTrigger } from '../store/triggers.ts';
import { DAY_MS, MINUTE_MS } from '../timers.ts';
import { timeView } from '../views/time.ts';
import { lastTimeBefore, nextTime, type Timing } from './cron.ts';
import { fire, overlapOf } from './fire.ts';
import { causeOf, type Declared, type TriggerServices, triggersOf } from './services.ts';
import { afterFiring, type Firing, type TriggerState } from './state.ts';

/** Files, pauses and other processes' unfinished starts are looked at this often. */
const LOOK_MS = 500;
/** A process that has not looked for this long was as good as down. */
const ABSENCE_MS = MINUTE_MS;
/** A time this shortly before a process came up may be in the hands of another. */
const HANDOVER_MS = 250;
/** So that one schedule's backlog holds up no other. */
const STEPS_A_PASS = 20;

const isSame = (a: Timing | undefined, b: Timing): boolean => a?.cron === b.cron && a.timezone === b.timezone;

const cursorAt = ({ cron, timezone }: Timing, through: number): TriggerState['cursor'] => ({ cron, timezone, through });

/**
 * Fires one tenant's schedules. Any number of processes may: what becomes of a time is decided by one compare-and-set,
 * and its run is started afterwards, by whoever finds it pending.
 */
export class Scheduler {
  /** The timing that this process has of each schedule, and since when. Another process may have another for a while. */
  #known?: Map<string, Timing & { since: number }>;
  #upSince = 0;
  #lookedAt = -Infinity;
  /** When the pass before this one began, or this one after an absence. */
  #lookedBefore = 0;

  constructor(private readonly services: TriggerServices) {}

  /** Deals with all that is due, and gives the time until it should be called again. */
  async pass(): Promise<number> {
    const { store, clock, catalog } = this.services;
    const schedules = triggersOf(this.services, 'schedule');
    const isIdle =
      schedules.length === 0 && this.#known?.size === 0 && catalog.list().every(({ workflow }) => workflow);
    const stored = isIdle ? new Map<string, StoredTrigger>() : await readTriggers(store.database);
    const now = clock.now();
    if (now - this.#lookedAt > ABSENCE_MS) this.#upSince = now;
    this.#lookedBefore = Math.max(this.#lookedAt, this.#upSince);
    this.#lookedAt = now;
    for (const row of stored.values())
      if (!schedules.some(({ id }) => id === row.id)) await this.#handleAbsent(row, now);
    await this.#takeNote(schedules, now);
    for (const schedule of schedules) if (!stored.get(schedule.id)?.state.cursor) await this.#restore(schedule, now);
    let dueAt = now + LOOK_MS;
    for (const schedule of schedules) dueAt = Math.min(dueAt, await this.#advance(schedule, stored.get(schedule.id)));
    return Math.max(0, dueAt - clock.now());
  }

  /** A schedule that is new, or whose timing is, has missed nothing. */
  async #takeNote(schedules: Declared<Schedule>[], now: number): Promise<void> {
    const known = new Map<string, Timing & { since: number }>();
    for (const { id, trigger, file } of schedules) {
      const before = this.#known?.get(id);
      known.set(id, before && isSame(before, trigger) ? before : { ...trigger, since: now });
      if (isSame(before, trigger)) continue;
      await updateTrigger(this.services.store.database, id, now, (state) =>
        isSame(state.cursor, trigger)
          ? undefined
          : { ...state, file, cursor: cursorAt(trigger, Math.max(now, state.cursor?.through ?? 0)) },
      );
    }
    this.#known = known;
  }

  /** A process that lacks the schedule's file takes it for gone, and clears its cursor. */
  #restore(schedule: Declared<Schedule>, now: number): Promise<void> {
    const { id, trigger, file } = schedule;
    return updateTrigger(this.services.store.database, id, now, (state) =>
      state.cursor ? undefined : { ...state, file, cursor: cursorAt(trigger, this.#through(schedule, state, now)) },
    );
  }

  /** A schedule that is gone misses nothing. One whose file does not load misses its times, and says so. */
  async #handleAbsent(row: StoredTrigger, now: number): Promise<void> {
    const { state } = row;
    const { catalog, store } = this.services;
    // One with no file is a program's, of which other processes know nothing.
    if (!state.cursor || state.file === '') return;
    const name = row.id.slice(0, row.id.lastIndexOf('/'));
    const entries = catalog
      .list()
      .filter((entry) => entry.name === name || (!entry.workflow && basename(entry.file) === state.file));
    if (entries.length === 0 || entries.some(({ workflow }) => workflow)) {
      // Only when it goes, as another process may have a newer file that has it.
      if (this.#known?.has(row.id) ?? true)
        await replaceTrigger(store.database, row, { ...state, cursor: undefined, pending: undefined }, now);
      return;
    }
    const at = nextTime(state.cursor, state.cursor.through);
    if (at > now || state.paused || state.firings[0]?.at === at) return;
    const message = `Its file does not load. ${causeOf(this.services, undefined, entries[0]?.error)}`;
    await replaceTrigger(
      store.database,
      row,
      afterFiring(state, { at, outcome: 'FAILED', count: 1, message }, now),
      now,
    );
  }

  /** Gives the time at which it is next due. */
  async #advance(schedule: Declared<Schedule>, read?: StoredTrigger): Promise<number> {
    const { store, clock } = this.services;
    let started: number | undefined;
    for (let steps = 0; steps < STEPS_A_PASS; steps++) {
      const row = (steps === 0 && read) || (await readTrigger(store.database, schedule.id));
      const { pending, paused } = row.state;
      if (pending) {
        if (pending.at === started) return Infinity;
        started = pending.at;
        await fire(this.services, schedule, pending);
        continue;
      }
      const now = clock.now();
      const at = paused ? Infinity : nextTime(schedule.trigger, this.#through(schedule, row.state, now));
      if (at > now) return at;
      const next = await this.#decide(schedule, row.state, at, now);
      if (!next) return Infinity;
      await replaceTrigger(store.database, row, next, now);
    }
    return 0;
  }

  #through({ id, trigger }: Declared<Schedule>, { cursor, firings }: TriggerState, now: number): number {
    const since = this.#known?.get(id)?.since ?? now;
    if (!cursor) return Math.min(Math.max(since, this.#lookedBefore, firings[0]?.at ?? 0), now);
    // A clock that was set back a little repeats nothing. One that was far ahead must not silence the schedule until then.
    if (cursor.through > now + DAY_MS) return Math.min(Math.max(since, this.#upSince), now);
    return isSame(cursor, trigger) ? cursor.through : Math.max(cursor.through, since);
  }

  /** The times before this one count as missed. */
  #downUntil({ id, trigger }: Declared<Schedule>, at: number, now: number): number {
    // Whatever held it up, such as a full queue, is no reason for a burst that was not asked for.
    if (trigger.missed !== 'all' && at < now - ABSENCE_MS) return now;
    return Math.max(this.#upSince, this.#known?.get(id)?.since ?? now) - HANDOVER_MS;
  }

  /** The state once the time has been dealt with, or nothing if it has to wait. */
  async #decide(
    declared: Declared<Schedule>,
    state: TriggerState,
    at: number,
    now: number,
  ): Promise<TriggerState | undefined> {
    const { trigger: schedule } = declared;
    const passOver = (through: number, firing: Omit<Firing, 'count'>): TriggerState => ({
      ...afterFiring(state, { ...firing, count: 1 }, now),
      cursor: cursorAt(schedule, through),
    });
    const downUntil = this.#downUntil(declared, at, now);
    const wasMissed = at < downUntil;
    if (wasMissed && schedule.missed !== 'all') {
      const last = lastTimeBefore(schedule, at, downUntil);
      const end = schedule.missed === 'none' ? downUntil : last;
      if (at < end) {
        const through = lastTimeBefore(schedule, at, end);
        const times = through === at ? 'this time' : `the times from ${timeView(at)} to this one`;
        return passOver(through, { at: through, outcome: 'MISSED', message: `No server could fire ${times}.` });
      }
    }
    const runId = await overlapOf(this.services, schedule, state);
    if (!runId) return { ...state, cursor: cursorAt(schedule, at), pending: { at } };
    // Missed times come all at once, so skipping them would leave only the first.
    if (wasMissed && schedule.missed === 'all') return undefined;
    return passOver(at, { at, outcome: 'SKIPPED', runId, message: 'Its last run was unfinished.' });
  }
}
