import { TABLES } from '../../packages/runtime/src/store/commit-rules.ts';
import { holdRestored } from '../../packages/runtime/src/store/maintenance/hold-restored.ts';
import { Workers } from './workers.ts';
import type { World } from './world.ts';

const ALL_TABLES = ['Run', 'RunRequest', 'SentEvent', 'Listener', 'Place', ...TABLES];

export const WIPE = ALL_TABLES.map((table) => `DELETE FROM "${table}"`).join('; ');

/** Gives the function that ends every process, and puts the store and the witness back as they are now. */
export async function backUp(world: World): Promise<() => Promise<void>> {
  const { store, witness } = world;
  const { database, ledger } = store;
  witness.note('a backup is made');
  const rows = await Promise.all(ALL_TABLES.map((table) => database.query(`SELECT * FROM "${table}"`)));
  const records = [...witness.runs].map(([id, run]) => [id, run.copy()] as const);

  const claim = async (runId, ownerId, from) => {
    const fence = await ledger.claim(runId, ownerId, from);
    witness.claimed(runId, { ownerId: 'restore', fence, from });
    return fence;
  };
  const commit = async (take) => {
    const taken = take();
    await database.commit([taken]);
    witness.stored('restore', taken);
  };
  return async () => {
    for (const process of world.living) process.kill();
    world.workers.dismiss();
    world.workers = new Workers(world);
    await database.writing(async (sql) => {
      await sql.script(WIPE);
      for (const [place, table] of ALL_TABLES.entries()) await sql.insert(table, rows[place]);
    });
    witness.restored(records);
    await holdRestored({ ...store, ledger: { ...ledger, claim }, journal: { commit } });
  };
}
