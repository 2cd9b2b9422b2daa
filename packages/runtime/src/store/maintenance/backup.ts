import { existsSync, statSync } from 'node:fs';
import { chmod, copyFile, mkdir, mkdtemp, open, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { ReweaveError } from '@reweave/engine';
import type { Database } from '../database.ts';
import type { Store, StoreSettings } from '../index.ts';
import { explainSqliteError } from '../sqlite/errors.ts';
import { withStore } from '../store.ts';
import { databaseFile } from '../tenants.ts';
import { copyTables } from './copy-tables.ts';
import { holdRestored } from './hold-restored.ts';
import { verifyRuns } from './verify.ts';

export interface Copied {
  runs: number;
  /** The runs that do not verify in their new place. Damage is copied as it is. */
  damaged: string[];
}

/** The scratch directory is beside the file, as it needs as much room, and a rename does not cross file systems. */
async function withScratch<T>(file: string, work: (directory: string) => Promise<T>): Promise<T> {
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    const directory = await mkdtemp(`${file}.partial-`);
    return await work(directory).finally(() => rm(directory, { recursive: true, force: true }));
  } catch (error) {
    throw explainSqliteError(error, file);
  }
}

async function sync(path: string): Promise<void> {
  const handle = await open(path, 'r+');
  await handle.sync().finally(() => handle.close());
}

async function countRuns(database: Database): Promise<number> {
  return (await database.query<{ count: number }>('SELECT count(*) AS "count" FROM "Run"'))[0]?.count ?? 0;
}

async function writeCopy({ database, tenant }: Store, file: string): Promise<number> {
  if (database.provider === 'sqlite') {
    await database.query('VACUUM INTO $1', file);
    return countRuns(database);
  }
  return withStore({ dataDirectory: dirname(file) }, tenant, async (copy) => {
    await copyTables(database, copy.database);
    return writeCopy(copy, file);
  });
}

/** Writes the tenant as of one moment to `<directory>/<tenant>/reweave.db`, while others go on writing. */
export async function backup(store: Store, directory: string): Promise<{ file: string; runs: number }> {
  const file = databaseFile(resolve(directory), store.tenant);
  if (existsSync(file)) throw new ReweaveError('CONFLICT', `${file} is already there. Back up to a new directory.`);
  return withScratch(file, async (scratch) => {
    const partial = join(scratch, 'backup.db');
    const runs = await writeCopy(store, partial);
    await sync(partial);
    await rename(partial, file);
    return { file, runs };
  });
}

function copyInto(settings: StoreSettings, source: Store): Promise<Copied> {
  return withStore(settings, source.tenant, async (target) => {
    await copyTables(source.database, target.database);
    const damaged: string[] = [];
    for await (const { runId, intact } of verifyRuns(target)) if (!intact) damaged.push(runId);
    return { runs: await countRuns(target.database), damaged };
  });
}

function existingFile(directory: string, tenant: string): string {
  const file = databaseFile(resolve(directory), tenant);
  if (existsSync(file)) return file;
  throw new ReweaveError('NOT_FOUND', `There is no database at ${file}. Check the directory and the tenant.`);
}

/** Fills an empty tenant, on SQLite or PostgreSQL, from a backup, which is only read. Its unfinished runs wait for a person. */
export async function restoreBackup(settings: StoreSettings, tenant: string, directory: string): Promise<Copied> {
  const file = existingFile(directory, tenant);
  if (statSync(`${file}-wal`, { throwIfNoEntry: false })?.size) {
    throw new ReweaveError('BAD_USER_INPUT', `${file} is in use, or was not closed. Back it up, and restore that.`);
  }
  // A backup from an older release has to be migrated, so the work is done on a copy.
  return withScratch(databaseFile(settings.dataDirectory, tenant), async (dataDirectory) => {
    const copy = databaseFile(dataDirectory, tenant);
    await mkdir(dirname(copy));
    await copyFile(file, copy);
    await chmod(copy, 0o600);
    const restore = (source: Store): Promise<Copied> => holdRestored(source).then(() => copyInto(settings, source));
    return withStore({ ...settings, database: undefined, dataDirectory }, tenant, restore).catch((error) => {
      throw error instanceof ReweaveError ? new ReweaveError(error.code, error.message.replace(copy, file)) : error;
    });
  });
}

/** Copies the tenant's SQLite database into the PostgreSQL of the settings, and leaves the file where it is. */
export async function moveTenant(settings: StoreSettings, tenant: string): Promise<Copied> {
  if (!settings.database) {
    throw new ReweaveError('BAD_USER_INPUT', 'There is nowhere to move to. Set `database` to a PostgreSQL URL first.');
  }
  existingFile(settings.dataDirectory, tenant);
  return withStore({ ...settings, database: undefined }, tenant, async (source) => {
    const [owned] = await source.database.query<{ id: string }>(
      'SELECT "id" FROM "Run" WHERE "ownerId" IS NOT NULL LIMIT 1',
    );
    if (!owned) return copyInto(settings, source);
    throw new ReweaveError(
      'CONFLICT',
      `Run ${owned.id} has an owner, and would go on in both databases. Stop its process, or run \`reweave recover\` without the \`database\` setting, and try again.`,
    );
  });
}
