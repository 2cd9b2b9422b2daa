import { recordsOf } from '@reweave/engine';
import { sleep } from '../../packages/runtime/src/run/clock.ts';
import { unavailable } from '../../packages/runtime/src/store/errors.ts';
import type { Process } from './process.ts';

/** The real store as one process reaches it: late, and with a chance of any fault before and after each write. */
export function faultyStore(process: Process) {
  const { world } = process;
  const { random, store, witness } = world;

  async function travel(): Promise<void> {
    await sleep(process, random.between(0, 6));
    if (world.strikes('store')) throw unavailable('The store is away.');
  }

  function imperil(): void {
    if (world.strikes('crash')) process.kill();
    else if (world.strikes('freeze')) process.freeze();
    else if (world.strikes('silence')) process.silence();
    else if (world.strikes('clock')) world.jumpClock();
  }

  async function write<T>(work: () => Promise<T>): Promise<T> {
    imperil();
    await travel();
    const result = await work();
    imperil();
    await travel();
    return result;
  }

  async function read<T>(work: () => Promise<T>): Promise<T> {
    const result = await work();
    await travel();
    return result;
  }

  const liveStates = new WeakMap<object, string | undefined>();

  async function commit(take) {
    await sleep(process, random.between(0, 3));
    const taken = take();
    if (!liveStates.has(taken)) {
      const { state } = process.drivers.driverOf(taken.run.id) ?? {};
      const isSampled = state && (taken.releases || random.chance(0.1));
      liveStates.set(taken, isSampled ? JSON.stringify(recordsOf(state)) : undefined);
    }
    return write(async () => {
      const [result] = await store.database.commit([taken]);
      if (result === 'stored') witness.stored(process.id, taken, liveStates.get(taken));
      else witness.tally(`commit: ${result}`);
      return result;
    });
  }

  const claim = (runId, ownerId, from) =>
    write(async () => {
      const fence = await store.ledger.claim(runId, ownerId, from);
      if (fence !== undefined) witness.claimed(runId, { ownerId, fence, from });
      return fence;
    });

  function publish(change): void {
    for (const hearer of world.living) {
      if (world.strikes('store')) continue;
      hearer.after(random.between(0, 50), () => {
        for (const listener of hearer.listeners) listener(change);
      });
    }
  }

  return {
    journal: { commit },
    ledger: {
      claim,
      load: (runId) => read(() => store.ledger.load(runId)),
      read: (runId) => read(() => store.ledger.read(runId)),
      findByKey: (workflow, key) => read(() => store.ledger.findByKey(workflow, key)),
      inputOf: (runId) => read(() => store.ledger.inputOf(runId)),
    },
    database: {
      query: (text, ...values) =>
        (text.startsWith('SELECT') ? read : write)(() => store.database.query(text, ...values)),
      writing: (work) => write(() => store.database.writing(work)),
    },
    changes: { publish, subscribe: (listener) => process.listeners.add(listener) },
  };
}
