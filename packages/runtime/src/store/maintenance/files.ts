import { setImmediate as nextTurn } from 'node:timers/promises';
import { ReweaveError } from '@reweave/engine';
import type { Database, Sql } from '../database.ts';
import { isUnavailable } from '../errors.ts';
import { chunksOf, lockFile, uploadsOf } from '../files.ts';

const UNHELD = 'NOT EXISTS (SELECT 1 FROM "FileHolder" WHERE "FileHolder"."hash" = "File"."hash")';

/** For a run that is past retention. The uploads that it took go with it, unless they have been made again since. */
export async function releaseFiles(sql: Sql, runId: string, before: number): Promise<void> {
  const released = await sql.query<{ hash: string }>(
    'DELETE FROM "FileHolder" WHERE "holder" = $1 RETURNING "hash"',
    runId,
  );
  const uploads = 'DELETE FROM "FileHolder" WHERE "hash" = $1 AND "at" < $2 AND "holder" LIKE $3';
  for (const { hash } of released) await sql.query(uploads, hash, before, uploadsOf('%'));
}

/** Ends the uploads from before this time, and the holds of runs that were never stored. Then removes what nobody holds. */
export async function sweepFiles(database: Database, before: number, signal?: AbortSignal): Promise<void> {
  await database.query(
    'DELETE FROM "FileHolder" WHERE "at" < $1 AND NOT EXISTS (SELECT 1 FROM "Run" WHERE "id" = "holder")',
    before,
  );
  for (const { hash } of await database.query<{ hash: string }>(`SELECT "hash" FROM "File" WHERE ${UNHELD}`)) {
    if (signal?.aborted) return;
    await database.writing(async (sql) => {
      // With the lock taken first, the next statement sees every holder that has come meanwhile.
      await lockFile(sql, hash);
      const removed = await sql.query(`DELETE FROM "File" WHERE "hash" = $1 AND ${UNHELD} RETURNING "hash"`, hash);
      if (removed.length > 0) await sql.query('DELETE FROM "FileChunk" WHERE "hash" = $1', hash);
    });
    await nextTurn();
  }
}

/** What is wrong with the content of a run's files, in sentences. `sound` has the hashes that need not be read again. */
export async function fileProblems(sql: Sql, runId: string, sound: Set<string>): Promise<string[]> {
  const held = await sql.query<{ hash: string; bytes: number | null }>(
    'SELECT DISTINCT "hash", "bytes" FROM "FileHolder" LEFT JOIN "File" USING ("hash") WHERE "holder" = $1',
    runId,
  );
  const problems: string[] = [];
  for (const { hash, bytes } of held.filter((file) => !sound.has(file.hash))) {
    try {
      for await (const _ of chunksOf(sql, { $file: hash, bytes: bytes ?? 0 }));
      sound.add(hash);
    } catch (error) {
      if (!(error instanceof ReweaveError) || isUnavailable(error)) throw error;
      problems.push(error.message);
    }
  }
  return problems;
}
