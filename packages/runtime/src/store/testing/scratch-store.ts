import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openStore, type Store, type StoreSettings } from '../store.ts';

export function scratchDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'reweave-store-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Closed when the test ends. Two with one `dataDirectory` behave as two processes do. */
export async function scratchStore(settings: Partial<StoreSettings> = {}, tenant = 'default'): Promise<Store> {
  const store = await openStore({ ...settings, dataDirectory: settings.dataDirectory ?? scratchDirectory() }, tenant);
  onTestFinished(() => store.close());
  return store;
}

/** Lets a test edit or delete events, as someone with access to the database could. */
export async function allowTampering({ database }: Store): Promise<void> {
  const script =
    database.provider === 'sqlite'
      ? 'DROP TRIGGER IF EXISTS "Event_no_update"; DROP TRIGGER IF EXISTS "Event_no_delete"'
      : 'DROP TRIGGER IF EXISTS "Event_append_only" ON "Event"';
  await database.writing((sql) => sql.script(script));
}
